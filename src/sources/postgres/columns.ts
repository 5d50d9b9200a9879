import type { Client, FieldDef } from 'pg';
import type { Column, OwnType } from '../../sql/column.js';
import { predicate, type Predicate, type Sql } from '../../sql/sql.js';

type Traits = Omit<Column, 'name'>;

/** What the catalogue adds to a field's description. */
interface TypeFacts {
  name: string;
  category: string;
  /** The type of an array's elements. */
  element: string | null;
  declared: string;
  required: string;
}

// NaN and the infinities give NaN when taken from themselves.
const isFiniteNumber = (value: Sql): Predicate => predicate`${value} - ${value} = 0`;
const INFINITE_TIMES = { isOrdinary: (value: Sql): Predicate => predicate`isfinite(${value})`, hasInfinity: true };

const TYPES: Record<number, Traits> = {
  16: { type: 'boolean', nativeType: 'boolean' },
  20: { type: 'integer', nativeType: 'bigint' },
  21: { type: 'integer', nativeType: 'smallint' },
  23: { type: 'integer', nativeType: 'integer' },
  25: { type: 'text', nativeType: 'text' },
  114: { type: 'text', nativeType: 'json' },
  700: { type: 'number', nativeType: 'real', float: 'single', isOrdinary: isFiniteNumber },
  701: { type: 'number', nativeType: 'double precision', float: 'double', isOrdinary: isFiniteNumber },
  790: { type: 'text', nativeType: 'money', needsCast: true },
  1042: { type: 'text', nativeType: 'char' },
  1043: { type: 'text', nativeType: 'varchar' },
  1082: { type: 'date', nativeType: 'date', ...INFINITE_TIMES },
  1083: { type: 'text', nativeType: 'time' },
  1114: { type: 'timestamp', nativeType: 'timestamp', ...INFINITE_TIMES },
  1184: { type: 'timestamp', nativeType: 'timestamptz', ...INFINITE_TIMES },
  1700: { type: 'number', nativeType: 'numeric', isOrdinary: isFiniteNumber },
  2950: { type: 'text', nativeType: 'uuid' },
  3802: { type: 'text', nativeType: 'jsonb' },
};

const PLAIN_TEXT = ['text', 'varchar', 'bpchar', 'name'];
const OWN_TYPES = new Map<string, OwnType>([
  ['uuid', 'uuid'],
  ['time', 'time'],
  ['interval', 'time'],
  ['inet', 'ip'],
  ['cidr', 'ip'],
  ['json', 'json'],
  ['jsonb', 'json'],
  ['bytea', 'binary'],
  ['money', 'money'],
]);
// Some types, such as json and point, cannot be grouped by. Those go by their text, and so does any unknown one.
const HAS_EQUALITY = /^(uuid|time|interval|inet|cidr|jsonb|bytea|money|numeric|float[48]|num(multi)?range)$/;

const TYPE_FACTS = `select t.typname as name, t.typcategory as category, e.typname as element,
    format_type(t.oid, f.modifier) as declared, coalesce(a.attnotnull or d.typnotnull, false) as required
  from unnest($1::oid[], $2::int[], $3::oid[], $4::int[]) with ordinality f (type, modifier, relation, number, place)
  join pg_type t on t.oid = f.type left join pg_type e on e.oid = t.typelem and t.typcategory = 'A'
  left join pg_attribute a on (a.attrelid, a.attnum) = (f.relation, f.number) left join pg_type d on d.oid = a.atttypid
  order by f.place`;

export async function columnsOf(fields: FieldDef[], client: Client): Promise<Column[]> {
  const parts = ['dataTypeID', 'dataTypeModifier', 'tableID', 'columnID'] as const;
  const { rows } = await client.query<TypeFacts>(
    TYPE_FACTS,
    parts.map((part) => fields.map((field) => field[part])),
  );
  return fields.map((field, index) => columnOf(field, rows[index] as TypeFacts));
}

function columnOf({ name, dataTypeID, dataTypeModifier }: FieldDef, facts: TypeFacts): Column {
  const traits = TYPES[dataTypeID] ?? { type: 'text', nativeType: 'other' };
  const column: Column = { name, ...traits, fullType: facts.declared, notNull: facts.required === 'true' };
  // A numeric with a stated precision cannot be infinite, which makes the test cheaper.
  if (column.nativeType === 'numeric' && dataTypeModifier >= 0)
    return { ...column, isOrdinary: (value) => predicate`${value} <> 'NaN'` };
  if (column.type !== 'text' || PLAIN_TEXT.includes(facts.name)) return column;
  const ownType = facts.category === 'A' ? 'list' : (OWN_TYPES.get(facts.name) ?? 'other');
  const hasEquality = HAS_EQUALITY.test(facts.element ?? facts.name);
  return { ...column, ownType, hasEquality, isComposite: facts.category === 'C' };
}
