import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { createScratchFolder } from '../sources/duckdb/scratch-folder.js';
import { startEmbedded } from '../store/embedded/start.js';
import type { DemoOptions } from './shop-daemon.js';

interface Demo {
  link: string;
  folder: string;
  stop(): Promise<void>;
}

export async function startDemo(options: DemoOptions): Promise<Demo> {
  // Optimizing the embedded database's code takes more time than a store as small as this one would win back.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
  const folder = createScratchFolder();
  const dataDir = join(folder.path, '.assay');
  try {
    // The database is created on its own thread, while this one loads the daemon.
    const opening = startEmbedded({ dataDir, isThrowaway: true }).then((started) => ({ dataDir, started }));
    opening.catch(() => undefined);
    const { startShopDaemon } = await import('./shop-daemon.js');
    const { link, daemon } = await startShopDaemon(folder.path, opening, options);
    return { link, folder: folder.path, stop: () => daemon.stop().finally(() => folder.remove()) };
  } catch (error) {
    folder.remove();
    throw error;
  }
}
