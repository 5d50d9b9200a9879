import type { BuiltFiles } from '../../definitions/edit/with-dashboard.js';
import type { StoreLocation } from '../../store/store.js';

/** How one daemon was started. A class, so that it can be injected. */
export class DaemonConfig {
  configPath!: string;
  store!: StoreLocation;
  /** The address that links use when the config has no `dashboardUrl`. */
  url = 'http://127.0.0.1:8420';
  /** Whether it does one job and ends, and keeps no schedule. */
  isCommand = false;
}

/** The config files as they were before the store was opened. */
export class FirstReading {
  files!: BuiltFiles;
  fingerprint!: string;
}
