import { joined, predicate, sql, type Predicate, type Sql } from './sql.js';

export const ALWAYS = predicate`true`;
export const NEVER = predicate`false`;

export const isNull = (value: Sql): Predicate => predicate`${value} is null`;
export const isNotNull = (value: Sql): Predicate => predicate`${value} is not null`;
export const isIn = (value: Sql, list: Sql[]): Predicate =>
  list.length ? predicate`${value} in (${joined(list)})` : NEVER;
export const bracketed = (condition: Predicate): Predicate => predicate`(${condition})`;

const without = (neutral: Predicate, conditions: (Predicate | undefined)[]): Predicate[] =>
  [...new Set(conditions)].filter((one): one is Predicate => !!one && one !== neutral);

export function and(...conditions: (Predicate | undefined)[]): Predicate {
  const parts = without(ALWAYS, conditions);
  if (parts.includes(NEVER)) return NEVER;
  return parts.length ? predicate`${joined(parts, sql` and `)}` : ALWAYS;
}

export function or(...conditions: (Predicate | undefined)[]): Predicate {
  const parts = without(NEVER, conditions);
  return parts.length > 1 ? predicate`(${joined(parts, sql` or `)})` : (parts[0] ?? NEVER);
}

export function not(condition: Predicate): Predicate {
  if (condition === ALWAYS || condition === NEVER) return condition === NEVER ? ALWAYS : NEVER;
  const value = /^(\S+) is null$/.exec(condition)?.[1];
  return value ? isNotNull(value as Sql) : predicate`not (${condition})`;
}

/** The value where the condition holds, and NULL elsewhere. */
export const when = (condition: Predicate, value: Sql | number): Sql =>
  condition === ALWAYS ? sql`${value}` : sql`case when ${condition} then ${value} end`;

export const oneOrZero = (condition: Predicate): Sql => sql`case when ${condition} then 1 else 0 end`;
