import { spaced } from '../profile/meaning.js';

const IDENTIFIER = /(^| )(id|key|code|cd|no|nr|num|nbr|number|sku|uuid|guid|index|ref|sk|fk)$|^id /;
const TABLE_PREFIX = /^(dim|fct|fact|stg|raw|tbl|ref|d|f|t) (?=.)/;

export const isIdentifier = (column: string): boolean => IDENTIFIER.test(spaced(column));

const singular = (words: string): string =>
  words.replace(/(ss|us|x|ch|sh)es$|(ie)s$|(?<!s|u)s$/, (_, stem?: string, ie?: string) => stem ?? (ie ? 'y' : ''));

/** What one row of a table is: `sales.dim_categories` and `data/Categories.csv` both hold a "category". */
export function thingIn(table: string): string {
  const name = table.replace(/\.(csv|tsv|txt|parquet|jsonl?|ndjson|xlsx)(\.gz)?$/i, '').replace(/^.*[./]/, '');
  return singular(spaced(name).replace(TABLE_PREFIX, ''));
}

/** What a column identifies: "customer" for `customer_id` and `CustomerID`, and nothing for `id`. */
export const thingNamedBy = (column: string): string =>
  singular(
    spaced(column)
      .replace(IDENTIFIER, '')
      .replace(/(?<=...)id$/, (end) => (isIdentifier(column) ? end : ''))
      .trim(),
  );

/** Whether it is named as the table's own key: `id`, `order_id` in `orders`, or `line_id` in `order_lines`. */
export function isOwnKeyName(column: string, table: string): boolean {
  const [named, thing] = [thingNamedBy(column), thingIn(table)];
  if (!named) return /^(id|uuid|guid|key|index)$/.test(spaced(column));
  const isNamedAsKey = isIdentifier(column) || spaced(column).endsWith('id');
  return isNamedAsKey && (named.replaceAll(' ', '') === thing.replaceAll(' ', '') || thing.endsWith(` ${named}`));
}

/** Whether it can stand between braces in a rule's SQL. */
export const fitsInSql = (column: string): boolean => !/[{}'":,]/.test(column);

export const taskNameFor = (table: string): string =>
  table.replace(/\.(csv|tsv|txt|parquet|jsonl?|xlsx)(\.gz)?$/i, '').replace(/[^\p{L}\p{N}]+/gu, '_');
