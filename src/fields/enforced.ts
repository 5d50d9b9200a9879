import type { Stored } from '../sources/source.js';
import type { Column } from '../sql/column.js';
import { isNull, NEVER } from '../sql/predicate.js';
import { BoundTable } from './bound-table.js';
import type { FieldSql } from './field-sql.js';

/** Tells what a database enforces of the fields of one table, where that is just what a rule would test. */
export class Enforced {
  private readonly stored: Stored;

  constructor(private readonly table: BoundTable) {
    this.stored = table.table.stored ?? {};
  }

  isNeverMissing(value: FieldSql): boolean {
    return value.missing === isNull(value.raw) && this.isAmong(this.stored.notNull, value);
  }

  /** Missing parts of several fields count as equal, which they do not in an index. */
  areUnique(values: FieldSql[]): boolean {
    const fit = values.filter((value) => isUnconverted(value) && (values.length === 1 || this.isNeverMissing(value)));
    const columns = fit.map((value) => this.columnOf(value)?.name);
    const allConvert = values.every(({ invalid }) => invalid === NEVER);
    return allConvert && !!this.stored.keys?.some((key) => key.every((column) => columns.includes(column)));
  }

  /** Whether each row's values are in the whole of another table, or missing. */
  areFoundIn(other: BoundTable, values: FieldSql[], listed: FieldSql[]): boolean {
    const there = new Enforced(other);
    const pairs = values.map((value, index) => {
      const known = listed[index] as FieldSql;
      const isMissingAlike = known.missing.replaceAll(known.raw, () => value.raw) === value.missing;
      const isExact = this.comparesExactly(value) && there.comparesExactly(known);
      return isMissingAlike && isExact ? JSON.stringify([this.columnOf(value)?.name, there.columnOf(known)?.name]) : '';
    });
    const isTheSame = (key: [string, string][]): boolean =>
      String(key.map((pair) => JSON.stringify(pair)).sort()) === String(pairs.toSorted());
    return (
      other.source === this.table.source &&
      !!this.stored.foreignKeys?.some((key) => key.table === there.stored.id && isTheSame(key.pairs))
    );
  }

  isIndexed(value: FieldSql): boolean {
    return value.present === value.raw && this.isAmong(this.stored.indexed, value);
  }

  /** Whether the database finds two values equal just when Assay does. It may not heed case, or trailing spaces. */
  private comparesExactly(value: FieldSql): boolean {
    const { type, ownType, comparesExactly } = this.columnOf(value) ?? {};
    return (
      isUnconverted(value) && value.invalid === NEVER && (type === 'integer' || ownType === 'uuid' || !!comparesExactly)
    );
  }

  private isAmong(columns: string[] = [], value: FieldSql): boolean {
    const column = this.columnOf(value);
    return !!column && columns.includes(column.name);
  }

  /** Undefined for a field that SQL makes. */
  private columnOf({ raw }: FieldSql): Column | undefined {
    return this.table.table.columns.find((column) => this.table.columnSql(column) === raw);
  }
}

/** A conversion may make different values equal, and so may printing a binary fraction. */
const isUnconverted = ({ type, rawType, present, raw }: FieldSql): boolean =>
  present === raw || (type === 'text' && rawType === 'text');
