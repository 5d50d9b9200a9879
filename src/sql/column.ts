import type { Predicate, Sql } from './sql.js';

export const FIELD_TYPES = ['text', 'integer', 'number', 'boolean', 'date', 'timestamp'] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

/** Types that no field can be declared as. Rules that need text see their text, and all else keeps the type. */
export type OwnType = 'uuid' | 'time' | 'ip' | 'json' | 'list' | 'binary' | 'money' | 'other';

/** What every value of a text column has been seen to be, which spares it a survey. */
export interface PlainSpelling {
  /** Numbers such as -12.5, with no zero before them, or ISO dates and times. */
  type: 'number' | 'date' | 'timestamp';
  /** The most digits that a number has before its point, and after it. */
  whole: number;
  scale: number;
  /** Whether each is just as the source would print it, so that the text can be made again from the value. */
  isCanonical: boolean;
}

/** Whether a plain select may round its values or pad them, so that only `asText` gives them as they are meant. */
export const isAlteredInPrint = ({ float, fullType = '' }: Column): boolean =>
  float === 'single' || /^character\(\d+\)$/.test(fullType);

export interface Column {
  name: string;
  /** Text, for a column of an own type. */
  type: FieldType;
  ownType?: OwnType;
  /** The type that the source sends it as. */
  nativeType: string;
  /** The type as it is declared, with its size, where that says more. */
  fullType?: string;
  notNull?: boolean;
  /** The members of a struct. */
  members?: Column[];
  /** Whether the source can tell equal values better than their text, or their converted form, would. */
  hasEquality?: boolean;
  /** Whether it mixes with other types only in the form that `Dialect.native` gives it. */
  needsCast?: boolean;
  /** Binary floating point, whose arithmetic is not exact. */
  float?: 'single' | 'double';
  /** Text from a file that carries no types. */
  untyped?: boolean;
  /** Whether its name is taken for a cell, since the file seems to have lost its header. */
  isNamedByCell?: boolean;
  /** Whether blank text has already been made NULL. */
  blankIsNull?: boolean;
  spelling?: PlainSpelling;
  /** The name of a further column in `Table.withTwins`, which holds a canonical spelling's values in their own type. */
  twin?: string;
  /** Whether it is plain text that already compares exactly. */
  comparesExactly?: boolean;
  /** Whether it is text that can be indexed whole, so that `Dialect.textKey` is not needed. */
  isShort?: boolean;
  /** Whether it is a row of PostgreSQL's, which may be neither NULL nor NOT NULL. */
  isComposite?: boolean;
  /** Why no rule can use this column. */
  fault?: string;
  /** The SQL condition for an ordinary value, where the type also holds such things as NaN. */
  isOrdinary?: (value: Sql) => Predicate;
  /** Whether those are only infinities, which are fit for comparing. */
  hasInfinity?: boolean;
  /** The SQL condition for a value that the source stores in place of NULL. */
  isStandIn?: (value: Sql) => Predicate;
}

export const typeOf = ({ nativeType, fullType = nativeType }: Column): string => fullType;
