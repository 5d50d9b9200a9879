import { literalOf, type FieldSql } from '../../fields/field-sql.js';
import { normalForm } from '../../fields/own-types.js';
import { Flag, oneOf, Text } from '../../options/decorators.js';
import type { RowAccess } from '../../metrics/row-access.js';
import type { RowSet } from '../../metrics/row-set.js';
import { Scratch } from '../../sources/duckdb/scratch.js';
import type { Source } from '../../sources/source.js';
import type { Column } from '../../sql/column.js';
import { isIn, NEVER, not, or } from '../../sql/predicate.js';
import { escapeRegex } from '../../sql/regex.js';
import type { Predicate } from '../../sql/sql.js';
import { UserError } from '../../support/errors.js';
import { NUMBER } from '../../support/exact.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { rowPlan } from '../row-rule.js';

class ValuesOptions extends FieldOptions {
  @Text('The only good values.', { list: true }) allowed?: string[];
  @Text('Values that must not occur.', { list: true }) forbidden?: string[];
  @Flag('Whether letter case is ignored.') ignoreCase = false;

  conflicts(): string[] {
    return (this.allowed ?? this.forbidden)?.length === 0
      ? ['has an empty list of values.']
      : oneOf(this, 'allowed', 'forbidden');
  }
}

const listOf = ({ allowed, forbidden = [] }: ValuesOptions): string[] => allowed ?? forbidden;

export const values: RuleKind<ValuesOptions, { value: FieldSql; column: Column; respelled: string[] }> = {
  name: 'values',
  summary: 'A row fails when the value is not allowed, or is forbidden.',
  family: 'row',
  dimension: 'validity',
  Options: ValuesOptions,
  async prepare(options, rows, access) {
    const { table } = rows;
    const column = await table.columnOf(options.field);
    const isAmount = column.ownType === 'money' && listOf(options).every((text) => NUMBER.test(text));
    const value = await table.value(options.field, isAmount ? 'number' : undefined);
    return { column, value, respelled: await respelledIn(rows, value, listOf(options), access) };
  },
  plan(options, { value, column, respelled }, rows) {
    const { field, allowed, ignoreCase } = options;
    const list = listOf(options);
    const isListed = or(
      isAmong(rows.source, value, [...list, ...respelled], ignoreCase),
      inOwnType(rows.source, value, column, list),
    );
    return rowPlan(options, rows, {
      values: [value],
      fails: allowed ? not(isListed) : isListed,
      passes: allowed && isListed,
      rejectsBlanks: allowed?.every((text) => text.trim()),
      wording: `have a value in ${field} that is ${allowed ? 'not allowed' : 'forbidden'}`,
    });
  },
};

function isAmong({ dialect, settings }: Source, value: FieldSql, list: string[], ignoreCase: boolean): Predicate {
  const { present, type, name } = value;
  // What lower() does with accents depends on the database's locale; a regular expression is spelled out.
  if (ignoreCase && type === 'text') return dialect.matches(present, `(?i)^(?:${list.map(escapeRegex).join('|')})$`);
  const literals = list.map((text, index) => {
    const literal = literalOf(dialect, text, type, settings.timezone);
    if (!literal)
      throw new UserError(`Value ${index + 1} of the list does not fit "${name}", which is of type ${type}.`);
    return literal;
  });
  return isIn(present, literals);
}

/** `A0EE…` is the uuid `a0ee…`, and `8:00` the time `08:00:00`. */
function inOwnType({ dialect }: Source, { ownType, identity }: FieldSql, column: Column, list: string[]): Predicate {
  const literals = list.flatMap((text) => {
    const normal = ownType && normalForm(ownType, text);
    if (normal === undefined || ownType === 'binary' || ownType === 'list') return [];
    const spelled = ownType === 'uuid' ? normal : text;
    return dialect.ownLiteral?.(spelled, column) ?? dialect.text(spelled);
  });
  return identity ? isIn(identity, literals) : NEVER;
}

/** DuckDB holds some types as mere text. Its rows are at hand, so their ways of spelling the listed values are looked up. */
async function respelledIn(
  rows: RowSet,
  { ownType, identity, present }: FieldSql,
  list: string[],
  access: RowAccess,
): Promise<string[]> {
  if (!(rows.source instanceof Scratch) || identity || !(ownType === 'time' || ownType === 'ip' || ownType === 'json'))
    return [];
  const wanted = new Set(list.flatMap((text) => normalForm(ownType, text) ?? []));
  const found = new Set<string>();
  for await (const batch of rows.source.query(access.selectToCopy(rows, [present])))
    for (const [text] of batch) if (text && wanted.has(normalForm(ownType, text) ?? '')) found.add(text);
  return [...found];
}
