import { realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { Text } from '../../options/decorators.js';
import { cached } from '../../support/collections.js';
import { codeOf, UserError } from '../../support/errors.js';
import { doubleQuoted } from '../dialect.js';
import { Scratch, startEngine, type Engine } from '../duckdb/scratch.js';
import { Unreachable } from '../faults.js';
import { SourceOptions, type SourceSettings, type SourceType, type Table, type TableRequest } from '../source.js';
import { combine, type Part } from './combine.js';
import { dataFilesIn, findFiles } from './find.js';
import { formatOf } from './formats.js';
import { readOptionsOf, TakesReadOptions, type ReadOptions } from './read-options.js';

@TakesReadOptions
class FilesOptions extends SourceOptions {
  @Text('The folder that holds the files.', { required: true }) path!: string;
}

class FilesSource extends Scratch {
  private readonly tables = new Map<string, Promise<Table>>();

  constructor(
    settings: SourceSettings,
    engine: Engine,
    private readonly folder: string,
    private readonly defaults: ReadOptions,
  ) {
    super(settings, engine);
  }

  override table({ table = '', query, read }: TableRequest): Promise<Table> {
    if (query) return super.table({ query });
    const options = { ...this.defaults, ...read };
    return cached(this.tables, JSON.stringify([table, options]), () => this.read(table, options));
  }

  override tableNames(): Promise<string[]> {
    return dataFilesIn(this.folder);
  }

  private async read(pattern: string, options: ReadOptions): Promise<Table> {
    const parts: Part[] = [];
    for (const file of await findFiles(this.folder, pattern, options)) {
      try {
        parts.push({ file, ...(await formatOf(file).read(file, options, this)) });
      } catch (error) {
        if (codeOf(error) === 'EACCES')
          throw new UserError(`Assay's user may not read ${file.name}. Check its permissions.`);
        throw error;
      }
    }
    const { select, ...table } = combine(parts);
    const isRead = [...this.tables.keys()].filter((key) => key.startsWith(`[${JSON.stringify(pattern)},`)).length > 1;
    const from = isRead ? this.newTableName() : doubleQuoted(pattern);
    await this.execute(`create view ${from} as ${select}`);
    return { ...table, from, decimal: options.decimal };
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
