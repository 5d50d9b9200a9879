import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { DuckDBInstance } from '@duckdb/node-api';
import { singleQuoted } from '../../sql/dialect.js';
import { SECOND } from '../../support/time.js';
import { createScratchFolder, type ScratchFolder } from './scratch-folder.js';

const THREADS = Math.min(8, availableParallelism());
// What does not fit goes to disk, but each thread needs some room to work in.
const DEFAULT_MEMORY = `${Math.max(2, THREADS) * 128}MiB`;
const SPILL = 'spill';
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
    temp_directory: join(folder.path, SPILL),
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
  const { database, folder } = instance;
  try {
    const entries = folder.entries();
    // DuckDB holds on to what it has spilled to, and a run of that size gains nothing from a spare.
    if (entries.includes(SPILL)) return discard(instance);
    for (const name of entries) rmSync(join(folder.path, name), { recursive: true, force: true });
    await run(database, WIPE);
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

async function run(database: DuckDBInstance, statements: string): Promise<void> {
  const connection = await database.connect();
  await connection.run(statements).finally(() => connection.closeSync());
}
