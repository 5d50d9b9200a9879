import type { Column, FieldType } from '../sql/column.js';
import { isAmong, type Token } from '../sql/lexer.js';
import type { Placeholder } from '../sql/placeholders.js';
import { NEVER } from '../sql/predicate.js';
import type { FieldSql } from './field-sql.js';

/** The part of a bound table that placeholders are looked up in. */
interface Fields {
  declaredType(name: string): FieldType | undefined;
  likelyType(name: string): Promise<FieldType>;
  value(name: string, type: FieldType, exact?: boolean): Promise<FieldSql>;
  unconverted(name: string, isComputed: boolean): Promise<FieldSql>;
  columnOf(name: string): Promise<Column>;
  columnAt(token: Token): Column | undefined;
}

/** What `{name}` stands for: the field in its declared type, or else in its column's own. */
export async function valueInSql(table: Fields, placeholder: Placeholder): Promise<FieldSql> {
  const { name, use } = placeholder;
  const declared = table.declaredType(name);
  if (declared) return table.value(name, declared, true);
  const column = await table.columnOf(name);
  const { type, ownType, hasInfinity, needsCast } = column;
  const staysAsItIs = needsCast ? isAmongItsLike(table, placeholder, column) : ownType || hasInfinity;
  if (staysAsItIs) return table.unconverted(name, use === 'computing');
  return table.value(name, type === 'text' ? await typeOfText(table, placeholder, column) : type, true);
}

/** Whether the SQL around a field of a type that mixes with no other, such as money, is written for that very type. */
function isAmongItsLike(table: Fields, { use, neighbours }: Placeholder, { nativeType }: Column): boolean {
  const isAlike = (token: Token): boolean =>
    isAmong(token, nativeType) || table.columnAt(token)?.nativeType === nativeType;
  const isNeutral = (token: Token): boolean =>
    token.kind === 'symbol' || token.kind === 'string' || isAmong(token, 'is', 'not', 'distinct', 'from');
  return (
    use === 'text' ||
    neighbours.some((token) => token.kind !== 'field' && isAlike(token)) ||
    (neighbours.length > 0 && neighbours.every((token) => isAlike(token) || isNeutral(token)))
  );
}

/** Text that SQL computes with is read as what it looks like; otherwise "10" would be less than "9". */
async function typeOfText(table: Fields, { name, use }: Placeholder, column: Column): Promise<FieldType> {
  if (use === 'computing' || column.needsCast) return table.likelyType(name);
  const likely = use === 'equality' && column.untyped ? await table.likelyType(name) : 'text';
  return (await table.value(name, likely)).invalid === NEVER ? likely : 'text';
}
