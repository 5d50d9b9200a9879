import { BoundTable, expectedColumns } from '../../../fields/bound-table.js';
import { shownName } from '../../../fields/columns.js';
import type { FieldSql } from '../../../fields/field-sql.js';
import { judgedByNames } from '../../../fields/lost-header.js';
import { countIn, sharedQuery } from '../../../metrics/row-set.js';
import { Flag, Text } from '../../../options/decorators.js';
import { FIELD_TYPES } from '../../../sql/column.js';
import { not } from '../../../sql/predicate.js';
import type { Named } from '../../../sql/select.js';
import { listed, plural } from '../../../support/wording.js';
import type { RuleKind, Verdict } from '../../kind.js';
import { RuleOptions } from '../../options.js';
import { differencesFromBaseline, remembered, type Differences, type KnownColumn } from './baseline.js';
import { columnNamed, differencesFromStated, familyOf } from './stated.js';

class SchemaOptions extends RuleOptions {
  @Text('Each column with its type, or "any". Without this, the columns of the last good run.', {
    map: true,
    check: (type) =>
      type === 'any' || familyOf(type)
        ? undefined
        : `has the unknown type "${type}". Choose from: any, ${FIELD_TYPES.join(', ')}.`,
  })
  columns?: Record<string, string>;
  @Flag('Whether new columns are fine.') allowExtra = false;
}

export const schema: RuleKind<SchemaOptions, { bound: BoundTable; conversions: [string, FieldSql][] }> = {
  name: 'schema',
  summary: 'Fails when a column is missing, has another type or size, has lost its NOT NULL, or is new.',
  family: 'set',
  dimension: 'stability',
  Options: SchemaOptions,
  ignoresRows: true,
  remembers: 1,
  prepare: async ({ columns = {} }, { table }) => ({ bound: table, conversions: await conversionsOf(columns, table) }),
  plan({ columns: stated, allowExtra }, { bound: { table, naming }, conversions }, rows) {
    const counts: Named = {};
    for (const [name, { missing, invalid }] of conversions) {
      counts[`present ${name}`] = countIn(rows, not(missing));
      counts[`invalid ${name}`] = countIn(rows, invalid);
    }
    return {
      query: sharedQuery(rows, counts),
      columns: [],
      judge(measured, { history, mask }): Verdict {
        if (table.isShapeless) return { status: 'skip', message: 'The file is empty, and names no columns' };
        const baseline = history.findLast(({ good }) => good)?.state as KnownColumn[] | undefined;
        const names = stated
          ? Object.keys(stated)
          : (baseline ?? []).flatMap(({ name, masked }) => (masked ? [] : name));
        const columns = judgedByNames(
          table,
          names.length ? [...names, ...expectedColumns(naming)] : (naming.expected ?? []),
        );
        const found = { state: columns.map((column) => remembered(column, mask)), value: String(columns.length) };
        const converts = (name: string): boolean =>
          !(Number(measured[`invalid ${name}`]) > Number(measured[`present ${name}`]) / 2);
        const differences = stated
          ? differencesFromStated(stated, columns, converts)
          : baseline && differencesFromBaseline(baseline, columns, mask);
        if (!differences)
          return { ...found, status: 'skip', message: 'There is no earlier run to compare the columns with' };
        return { ...found, ...verdictOn(allowExtra ? { ...differences, added: [] } : differences, columns.length) };
      },
    };
  },
};

/** Each column of a text file that has a stated type, in that type. */
async function conversionsOf(stated: Record<string, string>, table: BoundTable): Promise<[string, FieldSql][]> {
  const conversions = Object.entries(stated).map(async ([name, type]): Promise<[string, FieldSql][]> => {
    const [column, family] = [columnNamed(name, table.table.columns), familyOf(type)];
    if (!column?.untyped || column.fault || !family) return [];
    return [[name, await table.unbound(column.name).value(column.name, family)]];
  });
  return (await Promise.all(conversions)).flat();
}

function verdictOn({ missing, retyped, added }: Differences, count: number): Verdict {
  const findings = {
    Missing: missing,
    Retyped: retyped.map(({ name, is, was }) => `${name} is ${is}, not ${was}`),
    New: added.map(shownName),
  };
  const faults = Object.entries(findings).flatMap(([what, items]) =>
    items.length ? `${what}: ${listed(items, 10)}` : [],
  );
  return {
    status: faults.length ? 'fail' : 'pass',
    columns: [...missing, ...retyped.map(({ name }) => name), ...findings.New],
    message: faults.join('. ') || `The table has the expected ${plural(count, 'column')}`,
  };
}
