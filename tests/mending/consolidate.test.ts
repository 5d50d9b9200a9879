import { projectOn } from '../helpers/files.js';

const TABLES = {
  'a.csv': 'id,name,price,stock\n1,Bolt,,5\n2,,9.00,1\n',
  'b.csv': 'id,name,price,stock\n1,BOLT,1.10,2.5\n2,Nut,2.20,\n3,Washer,,4\n',
  'd.csv': 'id,price\n2,2.00\n4,4.00\n',
};
const RECONCILE = {
  same: {
    kind: 'reconcile',
    with: [
      { name: 'b', table: 'b.csv' },
      { name: 'd', table: 'd.csv' },
    ],
  },
};

async function consolidated(files, task, consolidate, more?) {
  const project = projectOn(files, { key: 'id', ...task, consolidate: { to: 'out/best.csv', ...consolidate } }, more);
  const { stderr } = await project.cli(['consolidate', 't']);
  expect(Object.keys(files).map((name) => project.read(name))).toEqual(Object.values(files));
  return stderr || project.lines('out/best.csv');
}

test('a less trusted table fills gaps, a field may have its own ranking, and only trusted tables add records', async () => {
  expect(
    await consolidated(
      TABLES,
      { rules: RECONCILE },
      { rule: 'same', trust: ['t', 'b'], fields: { price: ['d', 'b'], stock: 'sum' } },
    ),
  ).toEqual([
    'id,name,price,stock,_origin_name,_origin_price,_origin_stock',
    '1,Bolt,1.10,7.5,t,b,"sum of t, b"',
    '2,Nut,2.00,1,b,d,sum of t',
    '3,Washer,,4,b,,sum of b',
  ]);
});

test('by record, the most trusted table gives the whole of it', async () => {
  expect((await consolidated(TABLES, { rules: RECONCILE }, { rule: 'same', by: 'record' })).slice(1)).toEqual([
    '1,Bolt,,5,t,,t',
    '2,,9.00,1,,t,t',
    '3,Washer,,4,b,,b',
    '4,,4.00,,,d,',
  ]);
});

test('prefer picks the survivor of a cluster, and the others fill its gaps', async () => {
  const files = { 'a.csv': 'id,name,mail,visits\n1,Jon Smith,jon@example.com,9\n2,John Smith,,10\n3,Eva Novak,,1\n' };
  const rules = { twins: { kind: 'duplicates', match: [{ field: 'name', as: 'name' }] } };
  expect((await consolidated(files, { rules }, { rule: 'twins', prefer: ['visits desc'] })).slice(1)).toEqual([
    '2,John Smith,jon@example.com,10,2,2,1,2',
    '3,Eva Novak,,1,3,3,,3',
  ]);
});

test.each([
  [{ to: 'b.csv' }, {}, /which is source data/],
  [{ to: { source: 'data', table: 'best' } }, {}, /type files, which Assay cannot write tables to/],
  [{ to: { table: 'best' } }, {}, /needs either a file, or a "source" and a "table"/],
  [{ trust: ['t', 'c'] }, {}, /ranks "c", which is not one of the rule's tables/],
  [{}, { fields: { name: { sensitive: true } } }, /"name" is sensitive/],
])('%j is refused', async (options, more, message) => {
  expect(await consolidated(TABLES, { rules: RECONCILE }, { rule: 'same', ...options }, more)).toMatch(message);
});

test('a cluster found by parts keeps whole values, and a reconciled part is a column of its own', async () => {
  const bind = { domain: { part: 'domain', of: 'mail', as: 'email' } };
  const files = { 'a.csv': 'id,mail\n1,a@x.cz\n2,b@x.cz\n3,nonsense\n', 'b.csv': 'id,mail\n3,c@y.cz\n' };
  const rules = {
    twins: { kind: 'duplicates', match: [{ field: 'domain' }] },
    same: { kind: 'reconcile', with: [{ name: 'b', table: 'b.csv', bind }], fields: ['domain'] },
  };
  const by = async (rule) => String(await consolidated(files, { bind, rules }, { rule })).replaceAll('\r', '');
  expect(await by('twins')).toBe('id,mail,_origin_id,_origin_mail,1,a@x.cz,1,1,3,nonsense,3,3');
  expect(await by('same')).toBe('id,domain,_origin_domain,1,x.cz,t,2,x.cz,t,3,y.cz,b');
});
