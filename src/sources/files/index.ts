import { Text } from '../../options/decorators.js';
import type { Column } from '../../sql/column.js';
import { doubleQuoted, singleQuoted } from '../../sql/dialect.js';
import { joined, relation, sql, statement, userSql, type Relation, type Statement } from '../../sql/sql.js';
import { cached, distinct, inTurn } from '../../support/collections.js';
import { codeOf, UserError } from '../../support/errors.js';
import { startEngine, type Engine } from '../duckdb/engine.js';
import { Scratch } from '../duckdb/scratch.js';
import {
  type LocatedFile,
  requireWellFormed,
  SourceOptions,
  type Row,
  type SourceSettings,
  type SourceType,
  type Table,
  type TableRequest,
} from '../source.js';
import { combine, plainNamesOf, type Part } from './formats/combine.js';
import type { DataFile } from './formats/format.js';
import { extensionOf, EXTENSIONS, formatOf } from './formats/formats.js';
import { totalOf } from './formats/lines.js';
import { readOptionsOf, TakesReadOptions, type ReadOptions } from './read-options.js';
import { dataFilesIn, findAnyFiles, findFiles, requireInside } from './storage/find.js';
import { LocalStorage, unreadable } from './storage/local.js';
import { addressFault, isRemote } from './storage/remote/address.js';
import { storageConflicts, TakesStorageOptions } from './storage/remote/options.js';
import { readWhenStill, type Sighting } from './storage/stillness.js';
import { FileChanged, type Storage, type StoredFile } from './storage/storage.js';

/** A reader of DuckDB's, with the path or the list of paths that it is given. */
const READER_CALL = /((?:read_\w+|parquet_scan)\s*\(\s*)('[^']*'|\[(?:\s*'[^']*'\s*,?)+\s*\])/gi;

@TakesReadOptions
@TakesStorageOptions
class FilesOptions extends SourceOptions {
  @Text('The folder that holds the files: a path, s3://bucket/prefix or sftp://user@host/folder.', {
    required: true,
    check: addressFault,
  })
  path!: string;

  conflicts(): string[] {
    return storageConflicts(this);
  }
}

class FilesSource extends Scratch {
  private readonly tables = new Map<string, Promise<Table>>();
  /** The first reading of each name, which is what SQL gets by that name. */
  private readonly views = new Map<string, Promise<Table>>();
  /** The names that were opened as a table, whose opener answers for their malformed lines. */
  private readonly opened = new Set<string>();
  /** The files that each statement reads afresh, by what SQL calls them. */
  private readonly inPlace = new Map<string, { name: string; sighting: Sighting }>();
  /** What DuckDB's own readers get for each path that SQL gives them. */
  private readonly sqlPaths = new Map<string, Promise<{ path: string; files: string[] }>>();
  /** What SQL on twins is in terms of the files themselves. */
  private readonly plainNames = new Map<string, string>();
  private guard?: (files: string[]) => Promise<void>;

  constructor(
    settings: SourceSettings,
    engine: Engine,
    private readonly storage: Storage,
    private readonly defaults: ReadOptions,
  ) {
    super(settings, engine);
  }

  override table({ table = '', query, read }: TableRequest): Promise<Table> {
    const options = { ...this.defaults, ...read };
    return query ? this.queried(query, options) : this.open(table, options);
  }

  override columns(select: Statement): Promise<Column[]> {
    return super.columns(select).finally(() => this.requireUnchanged(select));
  }

  override async *query(select: Statement, signal?: AbortSignal): AsyncIterable<Row[]> {
    try {
      yield* super.query(select, signal);
    } finally {
      await this.requireUnchanged(select);
    }
  }

  override keep(select: Statement): Promise<Relation> {
    return super.keep(select).finally(() => this.requireUnchanged(select));
  }

  shown(select: Statement): string {
    return [...this.plainNames].reduce<string>((text, [own, plain]) => text.replaceAll(own, () => plain), select);
  }

  override tableNames(): Promise<string[]> {
    return dataFilesIn(this.storage);
  }

  async locateFiles(table: string): Promise<LocatedFile[]> {
    const { files } = await findAnyFiles(this.storage, table);
    return Promise.all(files.map(async ({ name }) => ({ name, path: await this.storage.realPath(name) })));
  }

  realPath(file: string): Promise<string> {
    return this.storage.realPath(file);
  }

  get root(): string {
    return this.storage.root;
  }

  guardFiles(guard: (files: string[]) => Promise<void>): void {
    this.guard = guard;
  }

  override async close(): Promise<void> {
    await this.storage.close?.();
    await super.close();
  }

  /** Files that SQL names go through Assay's reader too: DuckDB's own guesses would misread some in silence. */
  protected override async admit(select: Statement): Promise<Statement> {
    const { tables, paths } = await this.parse(select);
    const located = new Map<string, string>();
    for (const path of paths) {
      requireInside(this.storage, path);
      if (!EXTENSIONS.includes(extensionOf(path)))
        throw new UserError(`SQL may read only data files, and "${path}" is not one.`);
      located.set(path, (await this.locate(path)).path);
    }
    for (const name of tables.filter((table) => !this.isOwnTable(table))) {
      const known = this.views.get(name.toLowerCase());
      const table = await (known ?? this.named(name, this.defaults));
      if (!this.opened.has(name.toLowerCase())) requireWellFormed(table, `${name} is not well formed`);
    }
    // DuckDB would take a relative path from the working directory.
    const absolute = (literal: string, path: string): string =>
      located.has(path) ? singleQuoted(located.get(path) as string) : literal;
    return select.replace(
      READER_CALL,
      (_, call: string, given: string) => call + given.replace(/'([^']*)'/g, absolute),
    ) as Statement;
  }

  private async queried(query: string, options: ReadOptions): Promise<Table> {
    const { tables: names, paths } = await this.parse(statement`select * from ${userSql(query)} _t`);
    const parts = await Promise.all(distinct(names).map((name) => this.open(name, options)));
    const { from, columns } = await super.table({ query });
    const byReaders = await Promise.all(paths.map((path) => this.locate(path)));
    return {
      from,
      columns: columns.map((column) => ({ ...column, untyped: column.nativeType === 'varchar' })),
      files: [...parts, ...byReaders].flatMap(({ files = [] }) => files),
      ...totalOf(parts.map((part) => ({ ...part, label: part.files?.length === 1 ? part.files[0] : undefined }))),
      decimal: options.decimal,
      dotMayGroup: parts.some(({ dotMayGroup }) => dotMayGroup),
    };
  }

  private open(pattern: string, options: ReadOptions): Promise<Table> {
    this.opened.add(pattern.toLowerCase());
    return this.named(pattern, options);
  }

  private named(pattern: string, options: ReadOptions): Promise<Table> {
    return cached(this.tables, JSON.stringify([pattern, options]), () => {
      const name = pattern.toLowerCase();
      return this.views.has(name)
        ? this.read(pattern, options, this.newTableName())
        : cached(this.views, name, () => this.read(pattern, options, relation`${doubleQuoted(pattern)}`));
    });
  }

  private async read(pattern: string, options: ReadOptions, view: Relation): Promise<Table> {
    const read = (found: DataFile[]): Promise<Part[]> => inTurn(found, (file) => this.readFile(file, options));
    const { value: parts, sighting } = await this.whenStill(pattern, options, read);
    const { select, ...table } = combine(parts, sighting.found.isFolder);
    const twins = table.columns.flatMap(({ twin }) => twin ?? []).map(doubleQuoted);
    const withTwins = twins.length ? this.newTableName() : undefined;
    const plain = withTwins
      ? sql`; create view ${view} as select * exclude (${joined(twins)}) from ${withTwins}`
      : sql``;
    if (!table.isSnapshot && this.storage.isLocal) this.inPlace.set(view.toLowerCase(), { name: pattern, sighting });
    await this.execute(statement`create view ${withTwins ?? view} as ${select}${plain}`).catch(
      async (error: unknown) => {
        throw (await sighting.isCurrent()) ? error : new FileChanged(pattern);
      },
    );
    if (withTwins)
      for (const [own, plain] of plainNamesOf(withTwins, view, table.columns)) this.plainNames.set(own, plain);
    const [{ file } = {}, another] = parts;
    const original = file && !another ? { file, options, isIntact: () => sighting.isIntact() } : undefined;
    return { ...table, from: view, withTwins, stored: {}, decimal: options.decimal, original };
  }

  private async readFile(file: DataFile, options: ReadOptions): Promise<Part> {
    try {
      return { file, ...(await (await formatOf(file, options)).read(file, options, this)) };
    } catch (error) {
      throw codeOf(error) === 'EACCES' ? unreadable(file.name) : error;
    }
  }

  /** For a file that SQL gives to one of DuckDB's own readers. */
  private locate(path: string): Promise<{ path: string; files: string[] }> {
    return cached(this.sqlPaths, path, async () => {
      const { value, sighting } = await this.whenStill(path, {}, (found) => this.storage.pathForSql(path, found));
      if (this.storage.isLocal) this.inPlace.set(path.toLowerCase(), { name: path, sighting });
      return { path: value, files: sighting.found.files.map(({ name }) => name) };
    });
  }

  private whenStill<T>(
    name: string,
    options: ReadOptions,
    use: (files: DataFile[]) => Promise<T>,
  ): Promise<{ value: T; sighting: Sighting }> {
    const { storage, settings } = this;
    const fetched = async (file: StoredFile): Promise<DataFile> => ({ ...file, path: await storage.fetch(file) });
    const read = async (found: StoredFile[]): Promise<T> => {
      // What is wrong with a file may be told by quoting it.
      await this.guard?.(found.map((file) => file.name));
      return use(await Promise.all(found.map(fetched)));
    };
    return readWhenStill({ name, storage, find: () => findFiles(storage, name, options), read }, settings);
  }

  private async requireUnchanged(select: Statement): Promise<void> {
    if (!this.inPlace.size) return;
    const { tables, paths } = await this.parse(select);
    const views = tables.map((name) => (this.isOwnTable(name) ? name : doubleQuoted(name)));
    for (const key of distinct([...views, ...paths])) {
      const read = this.inPlace.get(key.toLowerCase());
      if (read && !(await read.sighting.isIntact())) throw new FileChanged(read.name);
    }
  }
}

export const files: SourceType<FilesOptions> = {
  name: 'files',
  summary: 'A folder of data files, on this machine, in S3-compatible storage or on SFTP.',
  Options: FilesOptions,
  async open(options, settings) {
    const defaults = readOptionsOf(options);
    if (!isRemote(options.path)) {
      const storage = await LocalStorage.open(options.path, settings);
      return new FilesSource(settings, await startEngine(settings, storage.place), storage, defaults);
    }
    const { RemoteStorage } = await import('./storage/remote/remote-storage.js');
    const engine = await startEngine(settings);
    try {
      const storage = await RemoteStorage.open(options, settings, (name) => engine.pathFor(name));
      return new FilesSource(settings, engine, storage, defaults);
    } catch (error) {
      await engine.close();
      throw error;
    }
  },
};
