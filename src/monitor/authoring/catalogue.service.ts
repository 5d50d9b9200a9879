import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { knownAs } from '../../engine/prepare/same-table.js';
import { withSources } from '../../sources/open-sources.js';
import { Store } from '../../store/store.js';
import { messageOf } from '../../support/errors.js';
import { ConfigService } from '../config/config.service.js';
import { CatalogueRepository } from '../tasks/catalogue.repository.js';
import type { CatalogueEntry } from '../tasks/entities.js';

const MOST_TABLES = 5000;

/** The tables and columns that forms offer. Only the methods that say so ask a source. */
@Injectable()
export class CatalogueService implements OnModuleDestroy {
  private readonly stopping = new AbortController();

  constructor(
    private readonly store: Store,
    private readonly catalogue: CatalogueRepository,
    private readonly live: ConfigService,
  ) {}

  onModuleDestroy(): void {
    this.stopping.abort(new Error('Assay was stopped'));
  }

  entries(): Promise<CatalogueEntry[]> {
    return this.catalogue.ofSources(this.live.config.sources.keys());
  }

  async columnsOf(source: unknown, table: unknown): Promise<string[]> {
    return (await this.catalogue.findOneBy({ source: String(source), name: String(table) }))?.columns ?? [];
  }

  /** Asks every source for its tables. Returns what went wrong with those that did not answer. */
  async askForTables(): Promise<string[]> {
    const { sources, tasks } = this.live.config;
    const inUse = [...tasks.values()].map(({ options }) => options.table ?? '');
    const faults: string[] = [];
    const ask = async (source: string): Promise<void> => {
      try {
        const names = (
          await withSources(sources, { timeout: '1m', signal: this.stopping.signal }, async (opened) =>
            (await opened.get(source)).tableNames(),
          )
        ).slice(0, MOST_TABLES);
        await this.store.transaction((db) => new CatalogueRepository(db).replaceTables(source, names, inUse));
      } catch (error) {
        faults.push(messageOf(error));
      }
    };
    await Promise.all([...sources.keys()].map(ask));
    return faults;
  }

  async askForColumns(source: string, table: string): Promise<void> {
    const { columns } = await withSources(this.live.config.sources, { timeout: '1m' }, async (sources) => {
      const opened = await sources.get(source);
      // The first line of any other file would pass for its column names.
      if (opened.realPaths && !(await opened.tableNames()).includes(table)) return { columns: [] };
      const found = await opened.table({ table });
      // So would the first row of a file that a task knows to have no header.
      const headless = this.live.config.knownTables.filter(({ read }) => read.headerRow === 0);
      const [known] = await knownAs({ source: opened, request: { table }, table: found }, headless, sources);
      return known ? opened.table({ table, read: known.read }) : found;
    });
    await this.catalogue.rememberColumns(
      source,
      table,
      columns.map(({ name }) => name),
    );
  }
}
