import { Injectable } from '@nestjs/common';
import { FENCED } from '../../definitions/fence/fence.js';
import { openBehind } from '../../engine/prepare/fence.js';
import { knownAs } from '../../engine/prepare/same-table.js';
import { namesOf } from '../../fields/columns.js';
import { withSources } from '../../sources/open-sources.js';
import { Store } from '../../store/store.js';
import { attempt, Forbidden, messageOf } from '../../support/errors.js';
import { ConfigService } from '../config/config.service.js';
import { Shutdown } from '../config/shutdown.js';
import type { ConfigSnapshot } from '../config/snapshot.js';
import { CatalogueRepository } from '../tasks/catalogue.repository.js';
import { CatalogueEntry } from '../tasks/entities.js';

const MOST_TABLES = 5000;

/** Asks sources for the tables and columns that forms offer. */
@Injectable()
export class CatalogueService {
  constructor(
    private readonly store: Store,
    private readonly shutdown: Shutdown,
    private readonly configs: ConfigService,
    private readonly catalogue: CatalogueRepository,
  ) {}

  /** The tables that Assay knows of, but for those that are kept to another team. */
  async known({ config, access }: ConfigSnapshot): Promise<CatalogueEntry[]> {
    const all = await this.catalogue.ofSources(config.sources.keys());
    return all.filter(({ source, name }) => access.mayRead(source, name));
  }

  /** Asks every source for its tables. Returns what went wrong with those that did not answer. */
  async askForTables(): Promise<string[]> {
    const { sources, tasks } = this.configs.current.config;
    const inUse = [...tasks.values()].flatMap(({ options }) => options.table ?? []);
    const limits = { timeout: '1m', signal: this.shutdown.signal };
    const ask = async (source: string): Promise<void> => {
      const all = await withSources(sources, limits, async (opened) => (await opened.get(source)).tableNames());
      const names = all.slice(0, MOST_TABLES);
      await this.store.transaction((db) => new CatalogueRepository(db).replaceTables(source, names, inUse));
    };
    const outcomes = await Promise.all([...sources.keys()].map((source) => attempt(() => ask(source))));
    return outcomes.flatMap((outcome) => (outcome.ok ? [] : messageOf(outcome.error)));
  }

  async askForColumns({ config, access }: ConfigSnapshot, source: string, table: string): Promise<void> {
    if (!access.mayRead(source, table)) throw new Forbidden(FENCED);
    const { columns } = await withSources(config.sources, { timeout: '1m' }, async (sources) => {
      const opened = await sources.get(source);
      // The first line of any other file would pass for its column names.
      if (opened.locateFiles && !(await opened.tableNames()).includes(table)) return { columns: [] };
      const found = await openBehind(access.fence, { source: opened, request: { table } }, sources);
      // So would the first row of a file that a task knows to have no header.
      const headless = config.knownTables.filter(({ read }) => read.headerRow === 0);
      const [known] = await knownAs({ source: opened, request: { table }, table: found }, headless, sources);
      return known ? opened.table({ table, read: known.read }) : found;
    });
    await this.catalogue.rememberColumns(source, table, namesOf(columns));
  }
}
