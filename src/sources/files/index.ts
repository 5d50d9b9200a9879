import { realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { Text } from '../../options/decorators.js';
import type { Column } from '../../sql/column.js';
import { doubleQuoted, singleQuoted } from '../../sql/dialect.js';
import { joined, relation, sql, statement, userSql, type Relation, type Statement } from '../../sql/sql.js';
import { cached, distinct, inTurn } from '../../support/collections.js';
import { codeOf, UserError } from '../../support/errors.js';
import { startEngine, type Engine } from '../duckdb/engine.js';
import { Scratch } from '../duckdb/scratch.js';
import { Unreachable } from '../faults.js';
import {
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
import { dataFilesIn, findFiles, isFolder, requireInside } from './storage/find.js';
import { FileChanged, readWhenStill, type Sighting } from './storage/stillness.js';

@TakesReadOptions
class FilesOptions extends SourceOptions {
  @Text('The folder that holds the files.', { required: true }) path!: string;
}

class FilesSource extends Scratch {
  private readonly tables = new Map<string, Promise<Table>>();
  /** The first reading of each name, which is what SQL gets by that name. */
  private readonly views = new Map<string, Promise<Table>>();
  /** The names that were opened as a table, whose opener answers for their malformed lines. */
  private readonly opened = new Set<string>();
  /** The files that each statement reads afresh, by what SQL calls them. */
  private readonly inPlace = new Map<string, { name: string; sighting: Sighting }>();
  /** What SQL on twins is in terms of the files themselves. */
  private readonly plainNames = new Map<string, string>();

  constructor(
    settings: SourceSettings,
    engine: Engine,
    private readonly folder: string,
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
    return dataFilesIn(this.folder);
  }

  async realPaths(table: string): Promise<string[]> {
    const found = await findFiles(this.folder, table, {});
    return Promise.all(found.map(({ path }) => realpath(path).catch(() => path)));
  }

  /** Files that SQL names go through Assay's reader too: DuckDB's own guesses would misread some in silence. */
  protected override async admit(select: Statement): Promise<Statement> {
    const { tables, paths } = await this.parse(select);
    for (const path of paths) {
      requireInside(this.folder, path);
      if (!EXTENSIONS.includes(extensionOf(path)))
        throw new UserError(`SQL may read only data files, and "${path}" is not one.`);
      if (!this.inPlace.has(path.toLowerCase())) await this.awaitStill(path);
    }
    for (const name of tables.filter((table) => !this.isOwnTable(table))) {
      const known = this.views.get(name.toLowerCase());
      const table = await (known ?? this.named(name, this.defaults));
      if (!this.opened.has(name.toLowerCase())) requireWellFormed(table, `${name} is not well formed`);
    }
    // DuckDB would take a relative path from the working directory.
    const absolute = (whole: string, call: string, path: string): string =>
      paths.includes(path) ? call + singleQuoted(resolve(this.folder, path)) : whole;
    return select.replace(/((?:read_\w+|parquet_scan)\s*\(\s*)'([^']*)'/gi, absolute) as Statement;
  }

  private async queried(query: string, options: ReadOptions): Promise<Table> {
    const { tables: names } = await this.parse(statement`select * from ${userSql(query)} _t`);
    const parts = await Promise.all(distinct(names).map((name) => this.open(name, options)));
    const { from, columns } = await super.table({ query });
    return {
      from,
      columns: columns.map((column) => ({ ...column, untyped: column.nativeType === 'varchar' })),
      files: parts.flatMap(({ files = [] }) => files),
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
    const find = (): Promise<DataFile[]> => findFiles(this.folder, pattern, options);
    const read = (found: DataFile[]): Promise<Part[]> => inTurn(found, (file) => this.readFile(file, options));
    const { value: parts, sighting } = await readWhenStill({ name: pattern, find, read }, this.settings);
    const { select, ...table } = combine(parts, await isFolder(this.folder, pattern));
    const twins = table.columns.flatMap(({ twin }) => twin ?? []).map(doubleQuoted);
    const withTwins = twins.length ? this.newTableName() : undefined;
    const plain = withTwins
      ? sql`; create view ${view} as select * exclude (${joined(twins)}) from ${withTwins}`
      : sql``;
    if (!table.isSnapshot) this.inPlace.set(view.toLowerCase(), { name: pattern, sighting });
    await this.execute(statement`create view ${withTwins ?? view} as ${select}${plain}`).catch(
      async (error: unknown) => {
        throw (await sighting.isCurrent()) ? error : new FileChanged(pattern);
      },
    );
    if (withTwins)
      for (const [own, plain] of plainNamesOf(withTwins, view, table.columns)) this.plainNames.set(own, plain);
    return { ...table, from: view, withTwins, stored: {}, decimal: options.decimal };
  }

  private async readFile(file: DataFile, options: ReadOptions): Promise<Part> {
    try {
      return { file, ...(await (await formatOf(file, options)).read(file, options, this)) };
    } catch (error) {
      if (codeOf(error) === 'EACCES')
        throw new UserError(`Assay's user may not read ${file.name}. Check its permissions.`);
      throw error;
    }
  }

  /** For a file that SQL gives to one of DuckDB's own readers. */
  private async awaitStill(path: string): Promise<void> {
    const find = (): Promise<DataFile[]> => findFiles(this.folder, path, {});
    const { sighting } = await readWhenStill({ name: path, find, read: async () => undefined }, this.settings);
    this.inPlace.set(path.toLowerCase(), { name: path, sighting });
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
  summary: 'A folder of data files.',
  Options: FilesOptions,
  async open(options, settings) {
    const path = resolve(settings.baseDir, options.path);
    const found = await stat(path).catch(() => undefined);
    if (!found?.isDirectory()) {
      const mend = found ? `Set "path" to ${dirname(path)}, and name the file in "table".` : 'Check "path".';
      throw new Unreachable(settings.name, `${path} is not a folder. ${mend}`, false);
    }
    const folder = await realpath(path);
    return new FilesSource(settings, await startEngine(settings, folder), folder, readOptionsOf(options));
  },
};
