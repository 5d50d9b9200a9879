import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { DuckDBInstance } from '@duckdb/node-api';
import { singleQuoted } from '../../sql/dialect.js';
import { SECOND } from '../../support/time.js';
import { createScratchFolder, type ScratchFolder } from './scratch-folder.js';

const THREADS = Math.min(8, availableParallelism());
// What does not fit goes to disk, but each thread needs some room to work in.
const DEFAULT_MEMORY = `${Math.max(2, THREADS) * 128}MiB`;
const MOST_SPARES = 8;
const SPARE_FOR = 5 * SECOND;
// Replacing the database leaves nothing behind, whatever a run has made in it.
const WIPE = `attach ':memory:' as other; use other; detach memory; attach ':memory:' as memory; use memory; detach other`;

/** What is locked into a DuckDB when it starts. */
export interface Confinement {
  timezone: string;
  readable?: string;
}

/** A DuckDB that can touch its own scratch folder and `readable`, and nothing else. */
export interface Instance {
  database: DuckDBInstance;
  folder: ScratchFolder;
  /** The same for those that can stand in for each other. */
  key: string;
}

/** Starting one takes longer than checking a small file, so one that a run has left is wiped and waits for the next. */
const spares = new Map<Instance, NodeJS.Timeout>();
process.once('exit', () => [...spares.keys()].forEach(discard));

/** The caller has it to itself, until it calls `giveBack` or `discard`. */
export async function takeInstance({ timezone, readable }: Confinement): Promise<Instance> {
  const memory = process.env.ASSAY_FILE_MEMORY ?? DEFAULT_MEMORY;
  const key = JSON.stringify([timezone, readable, memory]);
  const spare = [...spares.keys()].findLast((one) => one.key === key);
  if (spare) {
    forget(spare);
    return spare;
  }
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const folder = createScratchFolder();
  const database = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    // It would outlast a wipe.
    enable_external_file_cache: 'false',
    threads: String(THREADS),
    memory_limit: memory,
    temp_directory: spillOf(folder),
  });
  const allowed = [folder.path, ...(readable ? [readable] : [])].map(singleQuoted);
  await run(
    database,
    `set global timezone = ${singleQuoted(timezone)};
    set global allowed_directories = [${allowed.join(', ')}];
    set global enable_external_access = false;
    set global lock_configuration = true`,
  );
  return { database, folder, key };
}

/** For one that has no connection left. */
export async function giveBack(instance: Instance): Promise<void> {
  // What has been spilled is users' data, and only closing is sure to remove it.
  if (existsSync(spillOf(instance.folder))) return discard(instance);
  try {
    await run(instance.database, WIPE);
  } catch {
    return discard(instance);
  }
  spares.set(instance, setTimeout(discard, SPARE_FOR, instance).unref());
  [...spares.keys()].slice(0, -MOST_SPARES).forEach(discard);
}

export function discard(instance: Instance): void {
  forget(instance);
  instance.database.closeSync();
  instance.folder.remove();
}

function forget(instance: Instance): void {
  clearTimeout(spares.get(instance));
  spares.delete(instance);
}

const spillOf = (folder: ScratchFolder): string => join(folder.path, 'spill');

async function run(database: DuckDBInstance, statements: string): Promise<void> {
  const connection = await database.connect();
  await connection.run(statements).finally(() => connection.closeSync());
}
