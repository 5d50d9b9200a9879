import { looseName, shownName, type BoundTable } from '../../metrics/bound-table.js';
import { countIn, sharedNeed } from '../../metrics/scope.js';
import { Flag, Text } from '../../options/decorators.js';
import { not } from '../../sources/dialect.js';
import { FIELD_TYPES, type Column, type FieldType } from '../../sources/source.js';
import { listed, plural } from '../../support/wording.js';
import type { RuleKind, Verdict } from '../kind.js';
import { RuleOptions } from '../options.js';

const SPELLINGS: Record<FieldType, RegExp> = {
  text: /^(text|string|n?(var)?char(acter( varying)?)?|uuid|jsonb?)$/,
  integer: /^(tiny|small|medium|big)?int(eger|[248])?$/,
  number: /^(number|numeric|decimal|float[48]?|real|double( precision)?)$/,
  boolean: /^bool(ean)?$/,
  date: /^date$/,
  timestamp: /^(timestamp.*|datetime)$/,
};

const familyOf = (type: string): FieldType | undefined =>
  FIELD_TYPES.find((family) => SPELLINGS[family].test(type.toLowerCase().replace(/\(.*\)/, '')));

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

export const schema: RuleKind<SchemaOptions> = {
  name: 'schema',
  summary: 'Fails when a column is missing, has another type, or is new.',
  family: 'set',
  dimension: 'stability',
  Options: SchemaOptions,
  remembers: 1,
  async plan({ columns: stated, allowExtra }, scope) {
    const { table } = scope;
    const { columns } = table.table;
    const find = (name: string): Column | undefined =>
      columns.find((column) => looseName(column.name) === looseName(name));
    // A text file has no types, so there a column is of the type that most of its values convert to.
    const counts = await Promise.all(
      Object.entries(stated ?? {}).map(async ([name, type]) => {
        const [column, family] = [find(name), familyOf(type)];
        if (!column?.untyped || column.fault || !family) return [];
        const { missing, invalid } = await unbound(table, column).value(column.name, family);
        return [
          [`present ${name}`, countIn(scope, not(missing))],
          [`invalid ${name}`, countIn(scope, invalid)],
        ];
      }),
    );
    const state = Object.fromEntries(
      columns.map(({ name, nativeType }) => [shownName(name) === '(a value)' ? '(a value)' : name, nativeType]),
    );

    return {
      need: sharedNeed(scope, Object.fromEntries(counts.flat()) as Record<string, string>),
      columns: [],
      judge(measured, { history }): Verdict {
        if (table.table.isShapeless) return { status: 'skip', message: 'The file is empty, and names no columns' };
        const expected = stated ?? (history.findLast(({ good }) => good)?.state as Record<string, string> | undefined);
        if (!expected)
          return {
            status: 'skip',
            state,
            value: String(columns.length),
            message: 'There is no earlier run to compare the columns with',
          };
        const isRetyped = (name: string, type: string, column: Column): boolean => {
          if (!stated) return column.nativeType !== type;
          return column.untyped
            ? Number(measured[`invalid ${name}`]) > Number(measured[`present ${name}`]) / 2
            : !fits(column, familyOf(type));
        };
        const pairs = Object.entries(expected).map(([name, type]) => ({
          name,
          type,
          column: stated ? find(name) : (find(name) ?? columns.find((column) => shownName(column.name) === name)),
        }));
        const missing = pairs.filter(({ column }) => !column || column.fault).map(({ name }) => name);
        const retyped = pairs.filter(({ name, type, column }) => column && isRetyped(name, type, column));
        const added = allowExtra
          ? []
          : columns
              .filter((column) => !pairs.some((pair) => pair.column === column || pair.name === shownName(column.name)))
              .map(({ name }) => shownName(name));
        const faults = [
          missing.length && `Missing: ${listed(missing, 10)}`,
          retyped.length &&
            `Retyped: ${listed(
              retyped.map(
                ({ name, type, column }) => `${name} is ${column?.untyped ? 'text' : column?.nativeType}, not ${type}`,
              ),
              10,
            )}`,
          added.length && `New: ${listed(added, 10)}`,
        ].filter(Boolean);
        return {
          status: faults.length ? 'fail' : 'pass',
          state,
          value: String(columns.length),
          columns: [...missing, ...retyped.map(({ name }) => name), ...added],
          message: faults.join('. ') || `The table has the expected ${plural(columns.length, 'column')}`,
        };
      },
    };
  },
};

const unbound = (table: BoundTable, { name }: Column): BoundTable => table.rebound({ [name]: { column: name } });

function fits({ type, nativeType }: Column, wanted?: FieldType): boolean {
  return (
    !wanted ||
    type === wanted ||
    (wanted === 'number' && type === 'integer') ||
    (wanted === 'boolean' && /^(tinyint|bit)$/.test(nativeType))
  );
}
