import type { Config } from '../config.js';
import { readConfigFiles } from '../load/config-files.js';
import { buildConfig } from './build-config.js';
import { expandTables, narrowedTo } from './tables.js';

export async function loadConfig(path: string, wanted: string[] = []): Promise<Config> {
  return (await expandTables(narrowedTo(buildConfig(await readConfigFiles(path)), wanted))).config;
}
