import { Injectable } from '@nestjs/common';
import { buildConfig } from '../definitions/build-config.js';
import { readConfigFiles, type ConfigFiles } from '../definitions/config-files.js';
import type { Config } from '../definitions/config.js';
import { expandTables, type Listings } from '../definitions/tables.js';
import { Store } from '../store/store.js';
import { Clock } from '../support/time.js';
import { register, type RegisteredTask } from './register.js';
import { Settings } from './settings.js';
import { recordFileVersions } from './versions.js';

/** The config that the daemon is running on. */
@Injectable()
export class LiveConfig {
  config!: Config;
  files!: ConfigFiles;
  tasks = new Map<string, RegisteredTask>();

  constructor(
    private readonly settings: Settings,
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  get baseUrl(): string {
    return (this.config.settings.dashboardUrl ?? this.settings.url).replace(/\/$/, '');
  }

  byId(taskId: number): RegisteredTask | undefined {
    return [...this.tasks.values()].find(({ id }) => id === taskId);
  }

  async load(): Promise<void> {
    const files = await readConfigFiles(this.settings.configPath);
    const { config, listings } = await expandTables(
      buildConfig(files),
      await this.store.setting<Listings>('listings', {}),
    );
    const tasks = await this.store.transaction(async (db) => {
      await db.query("select pg_advisory_xact_lock(hashtext('assay definitions'))");
      await recordFileVersions(
        db,
        files.written,
        (path) => files.locate(path)?.replace(/:\d+$/, '') ?? 'config files',
        this.clock.now(),
      );
      await db.query("update settings set value = $1 where key = 'listings'", [JSON.stringify(listings)]);
      return register(db, config, this.clock.now());
    });
    Object.assign(this, { files, config, tasks });
  }
}
