import { closeSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { UserError } from '../support/errors.js';
import { SECOND } from '../support/time.js';

/** How to reach the daemon that holds an embedded store. */
export interface DaemonAddress {
  url: string;
  token: string;
}

export class StoreBusy extends UserError {
  constructor(
    dataDir: string,
    readonly daemon?: DaemonAddress,
  ) {
    super(
      `The store in ${dataDir} is in use by another Assay process${daemon ? `, which serves ${daemon.url}` : ''}. ` +
        'Stop that one, or give this one its own --data-dir. Several daemons can share a PostgreSQL store (ASSAY_DATABASE_URL).',
    );
  }
}

/** The embedded database takes no lock of its own. The system drops this one when the process ends, however it ends. */
export class StoreLock {
  private readonly descriptor: number;
  private readonly addressFile: string;

  /** Waits for a command that holds the store. A daemon would never let go, so it is not waited for. */
  static async take(dataDir: string, lockTimeout = 30 * SECOND): Promise<StoreLock> {
    for (const deadline = performance.now() + lockTimeout; ; await setTimeout(100)) {
      try {
        return new StoreLock(dataDir);
      } catch (error) {
        if (!(error instanceof StoreBusy) || error.daemon || performance.now() > deadline) throw error;
      }
    }
  }

  private constructor(dataDir: string) {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    this.addressFile = join(dataDir, 'daemon.json');
    this.descriptor = openSync(join(dataDir, 'lock'), 'a', 0o600);
    if (!tryLock(this.descriptor)) {
      closeSync(this.descriptor);
      throw new StoreBusy(dataDir, this.holder());
    }
    rmSync(this.addressFile, { force: true });
  }

  announce(address: DaemonAddress): void {
    writeFileSync(this.addressFile, JSON.stringify(address), { mode: 0o600 });
  }

  release(): void {
    rmSync(this.addressFile, { force: true });
    closeSync(this.descriptor);
  }

  private holder(): DaemonAddress | undefined {
    try {
      return JSON.parse(readFileSync(this.addressFile, 'utf8')) as DaemonAddress;
    } catch {
      // The holder is a command, or a daemon that is still starting.
      return undefined;
    }
  }
}
