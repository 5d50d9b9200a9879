import type { DateTime } from 'luxon';
import { Duration, Text, TimeZone } from '../options/decorators.js';
import type { OptionsClass } from '../options/registry.js';
import type { MergeSql } from '../sql/changes.js';
import type { Column, FieldType } from '../sql/column.js';
import type { Dialect } from '../sql/dialect.js';
import type { Syntax } from '../sql/lexer.js';
import type { Relation, Sql, Statement } from '../sql/sql.js';
import { UserError } from '../support/errors.js';
import { listed } from '../support/wording.js';
import type { Malformed, PassedOver } from './files/formats/lines.js';
import type { ReadOptions } from './files/read-options.js';

/** Values leave a source as text, so that no digit is lost on the way. */
export type Row = (string | null)[];

export interface TableRequest {
  table?: string;
  query?: string;
  read?: ReadOptions;
  /** For a source that fetches: names among which are the columns to be read. Without them, all may be. */
  needs?: string[];
}

/** From a time or number on, and up to but without `end`. */
export interface Stretch {
  start: DateTime | string;
  end?: DateTime;
}

/** Some rows of a table: by the values of one column, or the first in descending order. */
export type Slice = { column: string; stretches: Stretch[] } | { count: number; descending: string[] };

export interface Table {
  /** What follows FROM, without an alias. */
  from: Relation;
  /** The same with the `twin` of each column that has one, which is quicker to read. */
  withTwins?: Relation;
  columns: Column[];
  files?: string[];
  /** Present if its rows are those of one file, in their order. */
  original?: Original;
  /** Whether it has no rows and not even a header, so that any column may be asked of it. */
  isShapeless?: boolean;
  /** Whether it has further columns, which the account may not read. */
  hasDeniedColumns?: boolean;
  /** Whether it is a copy that cannot change during the run. */
  isSnapshot?: boolean;
  /** Present if its rows lie ready and stand still, so that a second scan costs little and sees the same. A view's may not. */
  stored?: Stored;
  /** Present where rows are fetched: what stands for `from` with at least these rows, if they can be fetched alone. */
  slice?(part: Slice): Relation | undefined;
  /** Rows of a file that could not be split into the header's cells. They are not in the table. */
  malformed?: Malformed;
  /** Lines of a file that are not data, such as its title. */
  passedOver?: PassedOver;
  /** Spellings that count as NULL, in place of the source's. */
  missing?: string[];
  /** The decimal mark, if the user has stated it. */
  decimal?: '.' | ',';
  /** Whether `1.234` might be a thousand and more, as in a file with semicolons. */
  dotMayGroup?: boolean;
}

/** The file behind a table, and how it was read. */
export interface Original {
  file: { path: string; name: string; partitions?: [key: string, value: string | null][] };
  options: ReadOptions;
  /** Whether it is still as it was read. */
  isIntact(): Promise<boolean>;
}

/** What the source itself enforces of a table, and has indexed. Columns go by their names. */
export interface Stored {
  /** What the foreign keys of other tables call it. */
  id?: string;
  notNull?: string[];
  /** The primary key is the first. */
  keys?: string[][];
  /** A primary key that the source states, and may not enforce. */
  statedKey?: string[];
  /** `pairs` has each of its columns with the other table's. */
  foreignKeys?: { table: string; pairs: [own: string, other: string][] }[];
  /** Columns under a unique or a foreign key that the source keeps to, unless a load has switched that off. */
  declared?: { unique: string[]; referring: string[] };
  /** Those that lead an ordered index of all rows. */
  indexed?: string[];
}

/** A table as a source lists it. */
export interface ListedTable {
  /** With its schema, where the source has schemas. */
  qualified: string;
  /** What a pattern without a schema calls it. Undefined if only one with a schema can reach it. */
  plain?: string;
  /** Where the source cannot ask which of several namesakes the bare name finds: whether it is this one. */
  byBareName?: 'surely' | 'perhaps';
  /** Whether it is known to be no view. */
  isBaseTable?: boolean;
}

/** A file by its name in a source, and by where it really lies. */
export interface LocatedFile {
  name: string;
  path: string;
}

/** The kinds of value that came through a driver unchanged, those that the server could not make, and what went wrong. */
export type Exactness = Record<'exact' | 'untried' | 'faults', string[]>;

/** One run's access to one source. */
export interface Source {
  readonly settings: SourceSettings;
  readonly dialect: Dialect;
  table(request: TableRequest): Promise<Table>;
  columns(select: Statement): Promise<Column[]>;
  /** Runs one read-only statement under the time limit, and yields its rows in batches. `signal` cancels it alone. */
  query(select: Statement, signal?: AbortSignal): AsyncIterable<Row[]>;
  /** Whether its statements share one transaction, which keeps the tables that any has named from being replaced. */
  readonly holdsTables?: boolean;
  /** The tables that this source offers, by their shortest names. */
  tableNames(): Promise<string[]>;
  /** Present where tables have schemas: those of every schema. */
  listTables?(): Promise<ListedTable[]>;
  /** Present where tables are files, as the next three are: where those of a name or pattern really lie. */
  locateFiles?(table: string): Promise<LocatedFile[]>;
  realPath?(file: string): Promise<string>;
  /** What the real paths of its files start with. */
  readonly root?: string;
  /** From now on, the files of each table and statement are read only if `guard` does not throw for them. */
  guardFiles?(guard: (files: string[]) => Promise<void>): void;
  /**
   * The SQL behind the views and generated columns of these lower-case table names, or null where it is hidden. They were
   * found on the way down from `table`, and so have the names of their schemas among them.
   */
  derivations?(names: string[], table: string): Promise<(string | null)[]>;
  /** A statement as a person can read and run it, where Assay has names of its own in it. */
  shown?(select: Statement): string;
  /** Matches the server's own tables, by their lower-case names. Their statistics and logs quote any table's values. */
  readonly systemTables?: RegExp;
  /** What the account may do beyond reading, in words. */
  excessRights?(): Promise<string | undefined>;
  /** Present where values pass through a driver that Assay may never have met. */
  exactness?(): Promise<Exactness>;
  close?(): Promise<void>;
}

export interface SourceSettings {
  name: string;
  timezone: string;
  missing: string[];
  /** The time limit of one statement, in milliseconds. */
  timeout: number;
  /** The folder that relative paths start from. */
  baseDir: string;
  signal: AbortSignal;
  /** Whether all statements should see one state of the data, where the source can offer that. */
  snapshot: boolean;
}

/** The settings for one statement, which may have a signal of its own beside the run's. */
export const withSignal = (settings: SourceSettings, own?: AbortSignal): SourceSettings =>
  own ? { ...settings, signal: AbortSignal.any([settings.signal, own]) } : settings;

export class SourceOptions {
  @TimeZone('The zone of timestamps that carry none.') timezone?: string;
  @Text('Spellings that count as NULL.', { list: true }) missing: string[] = [];
  @Duration('The time limit of one statement.') timeout = '10m';
}

export interface SourceType<O extends SourceOptions = SourceOptions> {
  name: string;
  summary: string;
  /** The URL schemes that lead to a source of this type. */
  schemes?: string[];
  /** How its servers read SQL by default, for when none is asked. */
  syntax?: Syntax;
  Options: OptionsClass<O>;
  open(options: O, settings: SourceSettings): Promise<Source>;
  /** Present where a `table` action can write. */
  openWriter?(options: O, settings: SourceSettings): Promise<Writer>;
}

export interface SourceDefinition {
  name: string;
  type: SourceType;
  options: SourceOptions;
  timezone: string;
  baseDir: string;
}

/** The one connection that may change a database. */
export interface Writer {
  readonly dialect: Dialect;
  /** The column types of the tables that Assay creates. */
  readonly types: Record<FieldType, Sql>;
  readonly merging: MergeSql;
  /** Undefined if there is no such table. */
  describe(table: string): Promise<{ columns: string[]; comment: string } | undefined>;
  create(table: string, columnDefinitions: Sql, comment: string): Promise<void>;
  /** Adds an index on a text column. */
  index(table: string, column: string): Promise<unknown>;
  /** A value in its canonical spelling, as this database takes it. */
  parameter(value: string | null, type: FieldType): string | null;
  /** Takes `?` for each parameter. */
  execute(statement: Statement, parameters?: Row): Promise<Row[]>;
  close(): Promise<void>;
}

/** For work that would go wrong in silence without the rows that could not be read. */
export function requireWellFormed({ malformed }: Table, fault: string): void {
  if (malformed?.count) throw new UserError(`${fault}: ${listed(malformed.places, 3, malformed.count)}.`);
}
