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

export const added = (terms: Sql[]): Sql => joined(terms, sql` + `);
