import { parse } from 'csv-parse/sync';
import { failedRowsSink } from '../../src/outputs/failed-rows.js';
import { column, onEveryBackend } from '../helpers/backends.js';
import { byRule, verdicts } from '../helpers/project.js';

const PEOPLE = {
  columns: ['id:integer', 'given', 'family', 'born:date', 'shop'],
  rows: [
    [1, 'Jonathan', 'Whitfield', '1959-04-12', 'a'],
    [2, 'Olga', 'Petrova', '1971-03-02', 'a'],
    [3, 'JONATHAN', 'Whitfeild', '1959-04-12', 'a'],
    [4, 'Whitfield', 'Jonathan', '1959-04-12', 'b'],
    [5, 'Ravi', 'Kumar', '1988-11-23', 'b'],
    [6, null, null, null, 'b'],
    [7, 'Bill', 'Moreno', '1980-09-09', 'b'],
    [8, 'Luis', 'Okafor', null, null],
    [9, 'William', 'Moreno', null, 'b'],
  ],
};
const proposals = ({ sample }) =>
  Object.fromEntries(sample.rows.map(({ fields, proposed }) => [fields.join(), proposed]));

onEveryBackend((check, prepare) => {
  test('similar finds clusters within each group, and writes them with their reasons', async () => {
    const rule = { kind: 'duplicates', similar: ['given', 'family', 'born'], where: '{id} < 9' };
    const project = await prepare(PEOPLE, { all: rule, each: { ...rule, groupBy: 'shop' } }, { task: { key: 'id' } });
    const evaluation = await project.evaluate({ wholeRows: true, rowSink: failedRowsSink(project.path('out'), false) });
    expect(verdicts(evaluation)).toEqual({
      all: 'fail 3/7',
      'each[a]': 'fail 2/3',
      'each[b]': 'pass 0/3',
      'each[(missing)]': 'pass 0/1',
    });
    const listed = parse(project.read('out/t.all.csv'), { columns: true });
    expect(listed.map(({ id, _cluster, _why }) => `${id} ${_cluster} ${_why}`).sort()).toEqual([
      '1 1 same given, born; nearly the same family',
      '3 1 same given, born; nearly the same family',
      '4 1 same born; swapped given, family',
    ]);
  });

  test('a scheme gives nicknames to either way of matching, from a list or a table', async () => {
    const nicknames = { columns: ['variant', 'standard'], rows: [['bill', 'William']] };
    const evaluation = await check(
      PEOPLE,
      ({ nicknames: table }) => ({
        without: { kind: 'duplicates', match: ['given', 'family'] },
        codes: { kind: 'duplicates', any: [[{ field: 'given', scheme: { William: ['Bill'] } }, 'family']] },
        weights: { kind: 'duplicates', similar: [{ field: 'given', scheme: { table } }, 'family'], where: '{id} > 4' },
      }),
      { others: { nicknames } },
    );
    const { without, codes, weights } = byRule(evaluation);
    expect([codes.failed - without.failed, weights.failed]).toEqual([2, 2]);
  });

  test('a reference can ignore case, or propose the nearest value', async () => {
    const towns = column('town', 'Ústí nad Labem', 'Brno', 'BRNO', 'Ostrava', 'Praha 4', null);
    const evaluation = await check(
      column('town', 'Ostrava', 'ÚSTÍ NAD LABEM', 'Usti nad Labm', 'ostrava', 'brno', 'Praha 5', null),
      ({ towns: table }) =>
        Object.fromEntries(
          ['exact', 'ignoreCase', 'similar'].map((match) => [
            match,
            { kind: 'reference', field: 'town', in: { table }, match },
          ]),
        ),
      { others: { towns } },
    );
    expect(verdicts(evaluation)).toEqual({ exact: 'fail 5/6', ignoreCase: 'fail 2/6', similar: 'fail 5/6' });
    expect(proposals(byRule(evaluation).similar)).toEqual({
      'ÚSTÍ NAD LABEM': 'Ústí nad Labem',
      'Usti nad Labm': 'Ústí nad Labem',
      ostrava: 'Ostrava',
      brno: null,
      'Praha 5': null,
    });
  });

  test('to ignore case is also to take SS for ß', async () => {
    const evaluation = await check(
      column('street', 'HAUPTSTRASSE', 'Hauptstrase'),
      ({ streets: table }) => ({ r: { kind: 'reference', field: 'street', in: { table }, match: 'ignoreCase' } }),
      { others: { streets: column('street', 'Hauptstraße') } },
    );
    expect(verdicts(evaluation)).toEqual({ r: 'fail 1/2' });
  });

  test('with several fields, the first is proposed from the entries that agree in the others', async () => {
    const table = (...rows) => ({ columns: ['street', 'zip:integer'], rows });
    const { r } = byRule(
      await check(
        table(['Mill Road', 1], ['Mil Rd', 1], ['Mil Rd', 2], ['Mil Rd', 3]),
        ({ register }) => ({
          r: { kind: 'reference', fields: ['street', 'zip'], in: { table: register }, match: 'similar' },
        }),
        { others: { register: table(['Mill Road', 1], ['Mile Road', 2]) } },
      ),
    );
    expect(proposals(r)).toEqual({ 'Mil Rd,1': 'Mill Road', 'Mil Rd,2': 'Mile Road', 'Mil Rd,3': null });
  });
});
