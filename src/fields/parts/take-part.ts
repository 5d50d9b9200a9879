import type { Column } from '../../sql/column.js';
import type { Dialect } from '../../sql/dialect.js';
import { and, bracketed, isNull, not, or, when } from '../../sql/predicate.js';
import { predicate, sql, type Sql } from '../../sql/sql.js';
import { distinct } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import type { Converted } from '../convert.js';
import type { FieldSql, Unfit } from '../field-sql.js';
import type { Taken } from './grammar.js';
import { jsonAt, stepsOf } from './json.js';
import { WHOLES, type PartBinding } from './wholes.js';

/** Makes the rows that cannot be taken apart invalid, where they would seem to be missing. */
export function withUnfit(value: Converted, unfit: Unfit): Converted & { unfit: Unfit } {
  const { missing, invalid, advice, type } = value;
  return {
    ...value,
    unfit,
    missing: bracketed(and(missing, not(unfit.condition))),
    invalid: or(invalid, unfit.condition),
    advice: advice ?? (type === 'text' ? unfit.fault : `or ${unfit.fault}`),
  };
}

/** For SQL on parts: the rows in which it has no value, and one of them could not be taken. */
export function unfitBehind(value: Sql, fields: FieldSql[]): Unfit | undefined {
  const all = fields.flatMap(({ unfit }) => unfit ?? []);
  if (!all.length) return undefined;
  return {
    condition: bracketed(and(or(...all.map(({ condition }) => condition)), isNull(value))),
    fault: distinct(all.map(({ fault }) => fault)).join(', or '),
  };
}

/** Each link repeats the SQL of the one before it several times. */
const LONGEST_CHAIN = 3;

export const partColumn = (name: string): Column => ({
  name,
  type: 'text',
  nativeType: 'varchar',
  blankIsNull: true,
  comparesExactly: true,
});

/** Throws for a part of a part of a part, and so on. */
export function refuseLongChain(name: string, wholeOf: (field: string) => string | undefined): void {
  const chain = [name];
  for (let next = wholeOf(name); next && !chain.includes(next); next = wholeOf(next)) {
    if (chain.push(next) > LONGEST_CHAIN + 1)
      throw new UserError(`"${name}" is a part of a part, more than ${LONGEST_CHAIN} times over. Use one JSON path.`);
  }
}

/** A JSON file's objects have been spread into columns, such as `size.width`. This takes up a path where those leave off. */
export function inSpreadColumn(
  binding: PartBinding,
  hasColumn: (name: string) => boolean,
): PartBinding | string | undefined {
  const steps = (binding.as === 'json' && stepsOf(binding.part)) || [];
  const columnAt = (count: number): string => [binding.of, ...steps.slice(0, count)].join('.');
  const count = 1 + steps.findIndex((_, index) => hasColumn(columnAt(index + 1)));
  if (!count) return undefined;
  const rest = steps.slice(count).map((step) => (typeof step === 'number' ? `[${step}]` : `."${step}"`));
  return rest.length ? { ...binding, of: columnAt(count), part: `$${rest.join('')}` } : columnAt(count);
}

/** The part, which is NULL where there is none, and the rows in which that is because the whole cannot be read. */
export async function takePart(
  dialect: Dialect,
  binding: PartBinding,
  whole: FieldSql,
  column: Column,
): Promise<{ value: Sql; unfit: Unfit }> {
  const { part, isUnfit } = await taken(dialect, binding, whole, column);
  const { of, as, country } = binding;
  const fault = `${of} cannot be read as ${WHOLES[as].noun}${as === 'phone' && !country ? ' with a calling code' : ''}`;
  return {
    value: sql`nullif(${part}, '')`,
    unfit: {
      condition: or(whole.unfit?.condition, predicate`coalesce(${isUnfit}, false)`),
      fault: whole.unfit ? `${whole.unfit.fault}, or ${fault}` : fault,
      whole: whole.unfit?.whole ?? whole.present,
    },
  };
}

/** A source prints its own lists and structs in a way of its own, so they are read as JSON. */
function taken(dialect: Dialect, binding: PartBinding, whole: FieldSql, column: Column): Taken | Promise<Taken> {
  const { as, part } = binding;
  const isNested = column.ownType === 'list' || !!column.isComposite || !!column.members?.length;
  const json =
    isNested && dialect.asJson ? when(predicate`${whole.sql} is not null`, dialect.asJson(whole.raw)) : whole.sql;
  if (as === 'list' && (isNested || column.ownType === 'json'))
    return jsonAt(dialect, json, [Number(part) - Number(Number(part) > 0)]);
  return WHOLES[as].grammar(dialect, as === 'json' ? json : whole.sql, binding);
}
