import { importOf } from '../../helpers/import.js';

const contract = (objects, version = 'v3.1.0') => `apiVersion: ${version}\nkind: DataContract\nschema: [${objects}]\n`;
const keyed = (name) => `{ name: ${name}, properties: [{ name: id, unique: true }] }`;
const ofProperty = (keys) =>
  importOf('odcs', { 'a.yaml': contract(`{ name: t, properties: [{ name: c, ${keys} }] }`) });

test('every contract of a file is read, and every other document is passed over', () => {
  const { tables, passedOver } = importOf('odcs', {
    'all.yaml': [contract(keyed('a')), 'apiVersion: apps/v1\nkind: Deployment\n', contract(keyed('b')), ''].join(
      '---\n',
    ),
    'broken.yaml': 'schema: [',
    'empty.yaml': '# nothing\n',
    'nameless.yaml': contract('{ properties: [{ name: id, unique: true }] }'),
    'old.yaml': contract(keyed('c'), 'v2.2.2'),
    'twice.yaml': `${contract(keyed('d'))}schema: []`,
  });
  expect(tables).toEqual({ a: 'a', b: 'b' });
  expect(passedOver).toEqual({
    'all.yaml, document 2': 'Its kind is not DataContract.',
    'broken.yaml': expect.stringContaining('not valid YAML'),
    'empty.yaml': 'It is empty.',
    'nameless.yaml': expect.stringContaining('has no name'),
    'old.yaml': expect.stringContaining('v2.2.2'),
    'twice.yaml': expect.stringContaining('must be unique'),
  });
});

test('a flag that says no makes no rule', () => {
  expect(ofProperty("required: no, primaryKey: 'false', unique: yes").report).toEqual(['t: c unique: imported']);
});

test('valid values keep their spelling', () => {
  const { rules } = ofProperty(
    'quality: [{ metric: invalidValues, arguments: { validValues: [007, 1.10, NO] }, mustBe: 0 }]',
  );
  expect(rules.t[0].allowed).toEqual(['007', '1.10', 'NO']);
});

test('a limit that is no whole number allows the counts below it', () => {
  const { rules } = ofProperty('quality: [{ metric: missingValues, mustBeLessThan: 2.5, dimension: cp }]');
  expect(rules.t[0]).toMatchObject({ failAbove: '2', dimension: 'completeness' });
});

test.each([
  ['required: maybe', 'maybe is neither true nor false'],
  ['quality: [{ metric: missingValues, mustBeLessThan: 5% }]', 'Its limit is not a number'],
  ['quality: [{ metric: missingValues, mustBeLessThan: 0 }]', 'No number of faults meets its limit'],
  ["quality: [{ metric: missingValues, mustBeLessThan: 5, unit: '%' }]", 'Its unit, %, is neither rows nor percent'],
  ['quality: [{ type: sql, mustBe: 0 }]', 'It has no query'],
])('%s is skipped', (keys, reason) => {
  expect(ofProperty(keys).report).toEqual([expect.stringContaining(`skipped. ${reason}`)]);
});

test('a relationship from another table is not checked on this one', () => {
  const { report } = importOf('odcs', {
    'a.yaml': contract('{ name: a, relationships: [{ from: b.id, to: a.id }, { from: a.id, to: b.id }] }, { name: b }'),
  });
  expect(report).toEqual(['a: id relationship: skipped. b.id is not in this table.', 'a: id relationship: imported']);
});
