import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { NO_HISTORY } from '../../src/engine/history.js';
import { writeCorrectedCopy } from '../../src/mending/copies/corrected-copy.js';
import { repairScript } from '../../src/mending/repair/script.js';
import { withSources } from '../../src/sources/open-sources.js';
import { maskWith } from '../../src/support/mask.js';
import { NOW } from './project.js';

async function onFirstTask(project, more, use) {
  const config = await loadConfig(project.configPath);
  const [task] = config.tasks.values();
  const usual = { now: NOW, history: NO_HISTORY, mask: maskWith(), rules: [], reveal: false };
  return withSources(config.sources, { snapshot: true }, (sources) =>
    use(task, { ...usual, ...more, sources }, config),
  );
}

/** Writes a corrected copy in this process, and gives what is said of it. */
export const copyOf = (project, name, more = {}): Promise<string[]> =>
  onFirstTask(
    project,
    more,
    async (task, options, config) => (await writeCorrectedCopy(task, project.path(name), config, options)).account,
  );

export const scriptOf = (project, more = {}): Promise<string> =>
  onFirstTask(project, more, async (task, options) => text((await repairScript(task, options)).text()));

/** Feeds a script to `psql` or `mariadb`, as its heading says to. */
export async function runInClient({ type, url }, script, { args = [] as string[], env = {} } = {}) {
  const { hostname, port, username, password, pathname } = new URL(url);
  const [command, ...own] =
    type === 'postgres'
      ? ['psql', '-X', '-v', 'ON_ERROR_STOP=1', '-f', '-', url]
      : ['mariadb', '--no-defaults', '-h', hostname, '-P', port, '-u', username, pathname.slice(1)];
  const child = spawn(command!, [...own, ...args], { env: { ...process.env, MYSQL_PWD: password, ...env } });
  // A client that stops at an error does not read on.
  child.stdin.on('error', () => undefined).end(script);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, stdout, stderr };
}
