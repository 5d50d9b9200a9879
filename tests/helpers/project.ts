import { spawn } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { stringify } from 'yaml';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { windowsIn } from '../../src/definitions/windows.js';
import { evaluate } from '../../src/engine/evaluate.js';
import { NO_HISTORY } from '../../src/engine/history.js';
import { withSources } from '../../src/sources/open-sources.js';
import { maskWith } from '../../src/support/mask.js';
import { cleanUp } from './cleanup.js';

export const MAIN = resolve('dist/cli/main.js');
export const NOW = new Date('2027-03-10T05:00:00Z');
export const FILES = { data: { type: 'files', path: '.' } };

export function backdate(path) {
  const earlier = (performance.timeOrigin + performance.now()) / 1000 - 10;
  utimesSync(path, earlier, earlier);
}

/** A folder with a config and data, as a user would have. */
export class Project {
  readonly dir = mkdtempSync(join(process.env.TEST_ROOT!, 'project-'));
  readonly configPath = this.path('assay.yaml');

  constructor(files = {}) {
    this.write(files);
  }

  path(name) {
    return join(this.dir, name);
  }

  /** Objects are written as YAML. Files are dated a little back, so that Assay need not wait for their writer. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      const isRaw = typeof content === 'string' || ArrayBuffer.isView(content);
      writeFileSync(this.path(name), isRaw ? (content as string) : stringify(content));
      backdate(this.path(name));
    }
    return this;
  }

  read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : '';
  }

  lines(name) {
    return this.read(name).split('\n').filter(Boolean);
  }

  withStore() {
    if (!existsSync(this.path('.assay')))
      cpSync(join(process.env.TEST_ROOT!, 'template'), this.path('.assay'), { recursive: true });
    return this;
  }

  /** Evaluates the first task in this process. */
  async evaluate(setting = {}) {
    return (await this.evaluateWindows(setting)).at(-1)!;
  }

  async evaluateWindows({ range = undefined, ...setting } = {}) {
    const config = await loadConfig(this.configPath);
    const [task] = config.tasks.values();
    return withSources(config.sources, { timeout: task!.options.timeout, snapshot: true }, (sources) =>
      evaluate(task!, {
        sources,
        now: NOW,
        history: NO_HISTORY,
        mask: maskWith(),
        samples: true,
        causes: true,
        windows: range && windowsIn(task!, range),
        ...setting,
      }),
    );
  }

  /** Starts the built command in a process of its own. */
  start(args, env = {}, nodeArgs: string[] = []) {
    const child = spawn(process.execPath, [...nodeArgs, MAIN, ...args], {
      cwd: this.dir,
      env: { ...process.env, ...env },
    });
    const run = { child, stdout: '', stderr: '', ended: new Promise<number | null>((done) => child.on('close', done)) };
    child.stdout.setEncoding('utf8').on('data', (text) => (run.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (run.stderr += text));
    cleanUp(() => (child.kill('SIGKILL'), run.ended));
    return run;
  }

  async cli(args, env = {}, nodeArgs: string[] = []) {
    const run = this.start(args, env, nodeArgs);
    return { status: await run.ended, stdout: run.stdout, stderr: run.stderr };
  }

  async serve(env = {}) {
    const run = this.start(['serve', '--port', '0'], { ASSAY_API_TOKEN: TOKEN, ...env });
    await until(() => run.stdout.includes('is serving') || run.child.exitCode !== null);
    const url = /http:\S+/.exec(run.stdout)?.[0];
    if (!url) throw new Error(`The daemon did not start: ${run.stderr}`);
    return Object.assign(run, { url, ...clientOf(url) });
  }
}

export const TOKEN = 'test-api-token';

export function clientOf(url, token = TOKEN) {
  const request = (path, init: RequestInit = {}) =>
    fetch(url + path, { redirect: 'manual', ...init, headers: { authorization: `Bearer ${token}`, ...init.headers } });
  const send = (method, path, body?) =>
    request(path, { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body ?? {}) });
  const json = async (pending) => {
    const response = await pending;
    const body = await response.json();
    if (!response.ok) throw new Error(`${response.status}: ${body.error}`);
    return body;
  };
  return {
    request,
    send,
    page: async (path) => (await request(path)).text(),
    get: (path) => json(request(path)),
    post: (path, body?) => json(send('POST', path, body)),
    put: (path, body?) => json(send('PUT', path, body)),
  };
}

/** Waits for something that another process does. */
export async function until(condition, timeout = 60_000) {
  for (const deadline = Date.now() + timeout; ; await setTimeout(25)) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${condition}`);
  }
}

/** The results of an evaluation or report, by rule and group. */
export function byRule({ results }) {
  return Object.fromEntries(
    results.map((result) => [result.group ? `${result.rule}[${result.group}]` : result.rule, result]),
  );
}

/** A rule's verdict in short: `fail 2/5` for a row rule, `pass 12.5` for a set rule. */
export function verdicts(evaluation) {
  const brief = ({ status, checked, failed, value, message }) =>
    status === 'error'
      ? `error ${message}`
      : status === 'skip'
        ? 'skip'
        : checked === null
          ? `${status} ${value}`
          : `${status} ${failed}/${checked}`;
  return Object.fromEntries(Object.entries(byRule(evaluation)).map(([name, result]) => [name, brief(result)]));
}

/** `{a: {kind}}` as a list of rules written in place. */
export function named(rules) {
  return Object.entries(rules).map(([name, rule]) => ({ name, ...(rule as object) }));
}

/** The chart that a page would draw. */
export function chartOf(html) {
  const entities = { '&quot;': '"', '&amp;': '&', '&#x27;': "'", '&lt;': '<', '&gt;': '>', '&#x3D;': '=' };
  return JSON.parse(/data-chart="([^"]*)"/.exec(html)![1]!.replace(/&[#\w]+;/g, (entity) => entities[entity]));
}
