import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import pg from 'pg';
import { stringify } from 'yaml';

export const ASSAY = [process.execPath, fileURLToPath(new URL('../dist/cli/main.js', import.meta.url))];
export const TOKEN = 'bench-token';

/** A folder that goes when the process ends, unless BENCH_DIR names one to keep. */
export function workFolder() {
  const kept = process.env.BENCH_DIR;
  if (kept) return mkdirSync(kept, { recursive: true }) ?? kept;
  const folder = mkdtempSync(join(tmpdir(), 'assay-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeConfig(folder, config, name = 'assay.yaml') {
  writeFileSync(join(folder, name), stringify(config));
  return join(folder, name);
}

export async function duck(sql) {
  const instance = await DuckDBInstance.create();
  const rows = (await (await instance.connect()).runAndReadAll(sql)).getRowObjectsJS();
  instance.closeSync();
  return rows;
}

export function serverUrl() {
  if (!process.env.TEST_POSTGRES_URL) throw new Error('This needs PostgreSQL. Run it through scripts/with-servers.sh.');
  return process.env.TEST_POSTGRES_URL;
}

export async function postgres(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

export async function newDatabase(name) {
  await postgres(serverUrl(), `drop database if exists ${name} with (force)`);
  await postgres(serverUrl(), `create database ${name}`);
  return serverUrl().replace(/[^/]*$/, name);
}

/** Runs a whole process under GNU time. Seconds, and megabytes. */
export async function timed(command, env = {}) {
  const report = join(tmpdir(), `assay-bench-time-${process.pid}`);
  const started = performance.now();
  const child = spawn('/usr/bin/time', ['-q', '-f', '%U %S %M', '-o', report, ...command], {
    stdio: ['ignore', 'pipe', 'inherit'],
    env: { ...process.env, ...env },
  });
  let stdout = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  await new Promise((resolve, reject) => child.on('close', resolve).on('error', reject));
  const wall = (performance.now() - started) / 1000;
  const [user, system, kilobytes] = readFileSync(report, 'utf8').split(' ').map(Number);
  rmSync(report);
  return { wall, cpu: user + system, memory: kilobytes / 1024, stdout };
}

export async function serve(config, env = {}) {
  const child = spawn(ASSAY[0], [ASSAY[1], 'serve', '--port', '0', '--config', config], {
    stdio: ['ignore', 'pipe', 'ignore'],
    env: { ...process.env, ASSAY_API_TOKEN: TOKEN, ...env },
  });
  const kill = () => child.kill('SIGKILL');
  process.on('exit', kill);
  child.once('exit', () => process.off('exit', kill));
  const url = await new Promise((resolve, reject) => {
    child.stdout.once('data', (text) => resolve(/http:\S+/.exec(text)[0]));
    child.once('exit', () => reject(new Error('The daemon did not start')));
  });
  async function call(path, method = 'GET') {
    const started = performance.now();
    const response = await fetch(url + path, { method, headers: { authorization: `Bearer ${TOKEN}` } });
    const body = await response.text();
    if (!response.ok) throw new Error(`${path}: ${response.status} ${body}`);
    return { body, ms: performance.now() - started };
  }
  return {
    url,
    call,
    run: async (task) =>
      call(`/api/tasks/${task}/run`, 'POST').then(({ body, ms }) => ({ wall: ms / 1000, ...JSON.parse(body).runs[0] })),
    peakMemory: () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) / 1024,
    /** In seconds, which Linux counts in hundredths. */
    cpuTime: () =>
      readFileSync(`/proc/${child.pid}/stat`, 'utf8')
        .split(' ')
        .slice(13, 15)
        .reduce((sum, ticks) => sum + ticks / 100, 0),
    stop: () => new Promise((resolve) => child.once('exit', resolve).kill()),
  };
}

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
export const median = (values) => percentile(values, 0.5);
export const round = (value, digits = 2) => Number(value.toFixed(digits));

export function expectEqual(found, expected, what) {
  if (JSON.stringify(found) !== JSON.stringify(expected))
    throw new Error(`${what}: found ${JSON.stringify(found)}, expected ${JSON.stringify(expected)}`);
}

/** Writes a data file as if it had come a while ago: a fresh one is waited for. */
export function writeSettled(path, text) {
  writeFileSync(path, text);
  utimesSync(path, new Date(0), new Date(0));
}

/** What `assay check --json` prints. */
export async function checked(config, ...options) {
  return (await timed([...ASSAY, 'check', '--json', '--config', config, ...options])).stdout;
}
