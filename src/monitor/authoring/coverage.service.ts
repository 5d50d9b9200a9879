import { Injectable } from '@nestjs/common';
import { listTables } from '../../definitions/bind/tables.js';
import { chooseTables, tablesAmong } from '../../profiling/database/choose-tables.js';
import { bareTasks, propose, type Proposal } from '../../profiling/database/watch-tables.js';
import { attempt, messageOf, NotFound, UserError } from '../../support/errors.js';
import { Clock, SECOND } from '../../support/time.js';
import { ConfigService } from '../config/config.service.js';
import { Shutdown } from '../config/shutdown.js';
import type { ConfigSnapshot } from '../config/snapshot.js';

/** Someone is waiting for a page. */
const PATIENCE = { listing: 5 * SECOND, table: 8 * SECOND };

interface SourceCoverage {
  source: string;
  tables: number;
  unwatched: string[];
  /** Why its tables are not known. */
  fault?: string;
}

/** Asks the sources what they hold that no task reads. */
@Injectable()
export class CoverageService {
  constructor(
    private readonly shutdown: Shutdown,
    private readonly clock: Clock,
    private readonly configs: ConfigService,
  ) {}

  ofSources(snapshot: ConfigSnapshot): Promise<SourceCoverage[]> {
    return Promise.all([...snapshot.config.sources.keys()].map((source) => this.ofSource(source, snapshot)));
  }

  /** What `init` would write for the table. It is read as a task of the dashboard may read it. */
  async proposalFor(source: string, table: string, snapshot: ConfigSnapshot): Promise<Proposal> {
    const { access, config: seen } = snapshot;
    // A field that is hidden is sensitive all the same.
    const root = { ...seen.root, fields: this.configs.current.config.root.fields };
    const own = [...seen.tasks].filter(([name]) => access.ofTask(snapshot.tasks.get(name)?.id ?? 0) === 'full');
    const config = { ...seen, root, tasks: new Map(own) };
    const { unwatched = [], fault } = config.sources.has(source) ? await this.ofSource(source, snapshot) : {};
    if (fault) throw new UserError(fault);
    if (!unwatched.includes(table)) throw new NotFound('There is no such table, or a task watches it already.');
    const tasks = bareTasks(source, [table], config).map((task) => ({
      ...task,
      origin: 'dashboard' as const,
      fence: access.fence,
    }));
    const watching = {
      signal: this.shutdown.signal,
      now: this.clock.now(),
      budget: PATIENCE.table,
      onProgress: () => undefined,
    };
    const { proposals, leftOut } = await propose(tasks, config, watching);
    if (!proposals[0]) throw new UserError(`${table} cannot be read. ${leftOut.get(table)}`);
    return proposals[0];
  }

  private async ofSource(source: string, { config, access }: ConfigSnapshot): Promise<SourceCoverage> {
    const signal = AbortSignal.timeout(PATIENCE.listing);
    const listed = await attempt(() => listTables(source, config, signal));
    if (!listed.ok) {
      const fault = signal.aborted ? `Source "${source}" did not list its tables in time.` : messageOf(listed.error);
      return { source, tables: 0, unwatched: [], fault };
    }
    const hasSchemas = !!config.sources.get(source)?.type.schemes;
    const named = [...config.tasks.values()].flatMap(
      ({ options }) => (options.source === source && options.table) || [],
    );
    const [all, watched] = [
      chooseTables([], listed.value, hasSchemas).filter((table) => access.mayRead(source, table)),
      new Set(tablesAmong(named, listed.value, hasSchemas)),
    ];
    return { source, tables: all.length, unwatched: all.filter((table) => !watched.has(table)) };
  }
}
