declare const brand: unique symbol;
type Branded<Role extends string> = string & { readonly [brand]: Record<Role | 'sql', true> };

/** A piece of SQL. It is a string at run time, so equal pieces are equal keys, but plain text is not one. */
export type Sql = Branded<'sql'>;
export type Predicate = Branded<'predicate'>;
/** What follows FROM. */
export type Relation = Branded<'relation'>;
export type Statement = Branded<'statement'>;

function tag<T extends Sql>(): (texts: TemplateStringsArray, ...parts: (Sql | number)[]) => T {
  return (texts, ...parts) => String.raw({ raw: texts }, ...parts) as T;
}

export const sql = tag<Sql>();
export const predicate = tag<Predicate>();
export const relation = tag<Relation>();
/** For what a `Select` cannot say. Only a source writes these, in its own folder. */
export const statement = tag<Statement>();

/** SQL that a user wrote, in brackets. The line break ends any comment that it closes with. */
export function userSql(text: string): Predicate & Relation {
  const body = text.trim().replace(/;+$/, '');
  return (/--|#/.test(body) ? `(${body}\n)` : `(${body})`) as Predicate & Relation;
}

/** One word, or a number with all its digits, which needs no quotes. */
export function bare(text: string): Sql {
  if (!/^[-+]?[\w.]+([-+]\d+)?$/.test(text)) throw new Error(`"${text}" is neither a word nor a number.`);
  return text as Sql;
}

export const joined = (parts: (Sql | number)[], separator = sql`, `): Sql => parts.join(separator) as Sql;

export const NULL = sql`null`;
export const ROW_COUNT = sql`count(*)`;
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

export const added = (terms: Sql[]): Sql => joined(terms, sql` + `);
