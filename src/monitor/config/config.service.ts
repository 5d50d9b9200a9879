import { randomBytes } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Mutex } from 'async-mutex';
import { expandTables, type Listings } from '../../definitions/bind/tables.js';
import type { Config, Task } from '../../definitions/config.js';
import { buildFiles, buildWithWhatFits, isInFiles, type BuiltFiles } from '../../definitions/edit/with-dashboard.js';
import { readConfigFiles } from '../../definitions/load/config-files.js';
import { SettingRepository } from '../../store/setting.repository.js';
import { Store } from '../../store/store.js';
import { messageOf, UserError } from '../../support/errors.js';
import { Log } from '../../support/log.js';
import { maskWith } from '../../support/mask.js';
import { Clock, MINUTE } from '../../support/time.js';
import { LedgerChanges } from '../violations/ledger-changes.js';
import { Access } from './access/access.js';
import { withFences } from './access/fences.js';
import { guardsOf, lastOwnersOf, NO_GUARDS, withStoredTasks } from './access/guards.js';
import { surveySources } from './access/known-sources.js';
import { seenBy, type Viewer } from './access/view.js';
import { DaemonConfig, FirstReading } from './daemon-config.js';
import { DefinitionVersionRepository } from './definition-version.repository.js';
import { Identities } from './identities.js';
import { register } from './register.js';
import { Replicas } from './replicas.js';
import { rememberBindings } from './scrub/readings.js';
import { scrubNewlySensitive } from './scrub/scrub.js';
import type { ConfigSnapshot } from './snapshot.js';
import { TableLister } from './table-lister.js';
import { dashboardDefinitions, fileVersions } from './versions.js';

const RELIST_EVERY = 5 * MINUTE;

/** Loads the config, keeps it up to date, and hands out its current snapshot. */
@Injectable()
export class ConfigService implements OnModuleInit {
  /** Why the files on disk are not the config in use. */
  rejection?: string;
  private snapshot?: ConfigSnapshot;
  private loaded = { fingerprint: '', at: 0 };
  private lastSeen = '';
  private isListingStale = false;
  private readonly loading = new Mutex();

  constructor(
    private readonly settings: DaemonConfig,
    private readonly first: FirstReading,
    private readonly store: Store,
    private readonly versions: DefinitionVersionRepository,
    private readonly stored: SettingRepository,
    private readonly lister: TableLister,
    private readonly replicas: Replicas,
    private readonly ledgers: LedgerChanges,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  get current(): ConfigSnapshot {
    if (!this.snapshot) throw new Error('The config has not been loaded');
    return this.snapshot;
  }

  /** The current snapshot, with only what they may see. */
  seenBy(viewer: Viewer): ConfigSnapshot {
    return seenBy(this.current, viewer);
  }

  /** Links need the daemon's address, which is known only once it listens. */
  listeningAt(url: string): void {
    this.settings.url = url;
    this.snapshot = Object.freeze({ ...this.current, baseUrl: this.baseUrlOf(this.current.config) });
  }

  adoptDashboard(): Promise<void> {
    return this.loading.runExclusive(() => this.adopt(this.current.files));
  }

  async onModuleInit(): Promise<void> {
    await this.adopt(this.first.files);
    this.loaded = { fingerprint: this.first.fingerprint, at: this.clock.now().getTime() };
  }

  /** For a command, which does not stay to hear a late answer: waits until the tables of these tasks have been listed. */
  async awaitTables(names: string[]): Promise<void> {
    const isNamed = ({ definition }: Task): boolean =>
      !names.length || names.some((name) => `${name}.`.startsWith(`${definition}.`));
    const expanded = [...this.current.config.tasks.values()].filter(
      (task) => task.name !== task.definition && isNamed(task),
    );
    await Promise.all(expanded.map(({ options }) => this.lister.answerOf(options.source)));
    if (this.lister.hasNews) await this.adoptDashboard();
  }

  /** Another replica may have saved an edit. */
  async catchUpOnEdits(): Promise<void> {
    if ((await this.versions.lastDashboardEdit()) !== this.current.lastEdit) await this.adoptDashboard();
  }

  /** What only a process that has gone still ran is retired, and what it changed is put back. */
  async clearUpAfterOthers(): Promise<void> {
    if (await this.replicas.reap()) await this.adoptDashboard();
  }

  /** A run may be the first to find that a table has gone, or come back. */
  noteRun({ match }: Task, isReadable: boolean): void {
    this.isListingStale ||= match === (isReadable ? 'gone' : 'listed');
  }

  /** Stops waiting for a table that matched `tables` and has gone. Its task and incidents are retired. */
  dismiss(name: string): Promise<void> {
    return this.loading.runExclusive(async () => {
      await this.adopt(this.current.files);
      const { task } = this.current.tasks.get(name) ?? {};
      if (task?.match !== 'gone')
        throw new UserError(
          `"${name}" is not a table that matched a pattern and has gone, or its source cannot be asked.`,
        );
      await this.adopt(this.current.files, task);
    });
  }

  /** Throws, and changes nothing, if the config is wrong. */
  load(): Promise<void> {
    return this.loading.runExclusive(async () => {
      this.isListingStale = false;
      const fingerprint = await this.current.files.fingerprint();
      const files = await readConfigFiles(this.settings.configPath);
      // An editor or a deployment may empty the file for a moment, and that would retire every incident.
      if (this.current.tasks.size && !Object.keys(files.written).length) throw new UserError('The config is empty.');
      await this.adopt(buildFiles(files));
      this.loaded = { fingerprint, at: this.clock.now().getTime() };
      this.rejection = undefined;
    });
  }

  /** Loads the files again once they have changed and then stood still. A bad config leaves the old one running. */
  async reloadIfChanged(): Promise<void> {
    await this.catchUpOnEdits();
    const fingerprint = await this.current.files.fingerprint();
    const [hasSettled, hasChanged] = [fingerprint === this.lastSeen, fingerprint !== this.loaded.fingerprint];
    this.lastSeen = fingerprint;
    const hasPatterns = [...this.current.tasks.values()].some(
      ({ task }) => task.name !== task.definition || task.fault,
    );
    const isDue =
      hasChanged ||
      this.rejection ||
      this.isListingStale ||
      this.lister.hasNews ||
      ((hasPatterns || this.current.guards.claims.length > 0) &&
        this.clock.now().getTime() - this.loaded.at >= RELIST_EVERY);
    if (!hasSettled || !isDue) return;
    try {
      await this.load();
      if (hasChanged) this.log.info('Reloaded the config');
    } catch (error) {
      if (this.rejection !== messageOf(error))
        this.log.error('The new config was rejected, and the old one is still running', { error: messageOf(error) });
      this.rejection = messageOf(error);
    }
  }

  private async adopt(files: BuiltFiles, dismissed?: Task): Promise<void> {
    const lastEdit = await this.versions.lastDashboardEdit();
    const latest = await this.versions.latest();
    const lastOwners = await lastOwnersOf(this.store.db);
    const returning = fileVersions(latest, await this.versions.shadowed(), files, lastOwners);
    const stored = dashboardDefinitions([...latest, ...returning]).filter((one) => !isInFiles(files, one));
    const { config: built, used: fromDashboard, setAside } = buildWithWhatFits(files, stored);
    const known = await this.stored.getOr<Listings>('listings', {});
    const listing = dismissed && known[dismissed.definition];
    if (listing) listing.tables = listing.tables.filter((table) => table !== dismissed.options.table);
    const [list, hasTeams] = [this.lister.listerFor(built), built.teams.size + lastOwners.size > 0];
    const [{ config: expanded, listings }, surveys] = await Promise.all([
      expandTables(built, known, list),
      hasTeams ? surveySources(built, list) : new Map(),
    ]);
    const unused = stored.filter((one) => !fromDashboard.includes(one));
    // The key is kept in the store, so that a value has the same mask in every run.
    const mask = maskWith(Buffer.from(await this.stored.getOr('maskKey', randomBytes(32).toString('hex')), 'hex'));
    // Changes that a run has staged hold keys too.
    await this.ledgers.catchUp();
    const adopted = await this.store.transaction(async (db) => {
      const versions = new DefinitionVersionRepository(db);
      await versions.lock();
      // Who has which table is recorded for good, and so must not be taken from a config that an edit has overtaken.
      if (hasTeams && (await versions.lastDashboardEdit()) !== lastEdit) return undefined;
      const changes = fileVersions(await versions.latest(), await versions.shadowed(), files, lastOwners);
      await versions.append(changes, this.clock.now());
      const identities = new Identities(await versions.latest(), await versions.renamed());
      await new SettingRepository(db).set('listings', listings);
      const guarded = await guardsOf(db, expanded, unused, surveys);
      const config = guarded.claims.length ? withFences(expanded, guarded) : expanded;
      await scrubNewlySensitive(db, config, mask);
      const registered = await register(db, config, identities, this.clock.now(), await this.replicas.heldByOthers(db));
      await rememberBindings(db, registered.values(), this.clock.now());
      await this.replicas.hold(db, config, [...registered.values()]);
      return { config, tasks: registered, guards: await withStoredTasks(db, guarded, registered.values()) };
    });
    if (!adopted) return this.adopt(files, dismissed);
    const { config, tasks, guards } = adopted;
    const tasksById = new Map([...tasks.values()].map((task) => [task.id, task]));
    const [baseUrl, access] = [this.baseUrlOf(config), new Access(NO_GUARDS, config, [])];
    const ofDashboard = { fromDashboard, unused, setAside, lastEdit };
    this.snapshot = Object.freeze({ files, config, tasks, tasksById, mask, baseUrl, guards, access, ...ofDashboard });
  }

  private baseUrlOf({ root }: Config): string {
    return (root.dashboardUrl ?? this.settings.url).replace(/\/$/, '');
  }
}
