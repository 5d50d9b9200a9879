import { mkdirSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { UserError } from '../../src/support/errors.js';
import { withFiles } from '../helpers/files.js';
import { until, verdicts } from '../helpers/project.js';
import { s3Folder, sftpFolder, STORAGES } from '../helpers/storage-backends.js';
import { projectFor, relayTo, rowsOf, verdictOn } from './helpers.js';

const [GOOD, BAD] = [rowsOf('11'), rowsOf('-1')];
const HALF = GOOD.length / 2;

async function folderWith(create, files = { 'a.csv': GOOD }) {
  const folder = await create();
  await folder.put(files);
  return folder;
}

describe.each(STORAGES)('on $name', ({ create }) => {
  test('a download that breaks once is completed', async () => {
    const relay = await relayTo(await folderWith(create), { after: HALF, times: 1 });
    expect([await verdictOn(relay.source, 'a.csv'), relay.breaks]).toEqual(['pass 0/40000', 1]);
  });

  test('a file that is replaced during the break is read anew, and never spliced', async () => {
    const folder = await folderWith(create);
    const relay = await relayTo(folder, { after: HALF, times: 1, meanwhile: () => folder.put({ 'a.csv': BAD }) });
    expect(await verdictOn(relay.source, 'a.csv')).toBe('fail 40000/40000');
  });

  test('a server that goes away in mid-stream is an error, which is tried again', async () => {
    const folder = await folderWith(create);
    const gone = async () => void (folder.port = (await relayTo(await create(), { after: 0 })).port);
    const relay = await relayTo(folder, { after: HALF, meanwhile: gone });
    const run = await projectFor(relay.source, { table: 'a.csv' }).evaluate();
    expect(verdicts(run).r).toMatch(/^error Cannot reach source "data": .*connection/);
    expect(run.retryReason).toBe('connection');
  });

  test('wherever connections break, a folder is whole or an error', async () => {
    const parts = Array.from({ length: 9 }, (_, index) => [`e/${index}.csv`, rowsOf('11', 100)]);
    const folder = await folderWith(create, Object.fromEntries(parts));
    // A folder whose parts are new is waited for once.
    expect(await verdictOn(folder.source, 'e')).toBe('pass 0/900');
    const isWholeOrError = async (after, times) => {
      const relay = await relayTo(folder, { after, times });
      expect(await verdictOn(relay.source, 'e')).toMatch(
        times === 1 ? /^pass 0\/900$/ : /^(pass 0\/900$|error Cannot reach)/,
      );
    };
    const breaks = fc.asyncProperty(fc.integer({ min: 0, max: 30_000 }), fc.constantFrom(1, Infinity), isWholeOrError);
    await fc.assert(breaks, { seed: 20, numRuns: 12, endOnFailure: true });
  });

  test.each([
    ['at once', 0, /^error Cannot reach source "data": \S+ had not answered after 2 seconds/],
    ['in mid-stream', HALF, /^error The download of a.csv was stopped after 2 seconds/],
  ])('a server that falls silent %s meets the time limit, and is let go of', async (_, after, message) => {
    const relay = await relayTo(await folderWith(create), { after, stall: true });
    expect(await verdictOn(relay.source, 'a.csv', { timeout: '2s' })).toMatch(message);
    await until(() => !relay.open.size);
  });

  test('a connection that stays silent is replaced', async () => {
    const relay = await relayTo(await folderWith(create), { after: HALF, stall: true, times: 1 });
    expect(await verdictOn(relay.source, 'a.csv')).toBe('pass 0/40000');
  });

  test.each([0, HALF])('a run that waits after %d bytes can be stopped', async (after) => {
    const [stop, reason] = [new AbortController(), new UserError('Stopped.')];
    const relay = await relayTo(await folderWith(create), {
      after,
      stall: true,
      meanwhile: async () => stop.abort(reason),
    });
    const project = projectFor(relay.source, { table: 'a.csv' });
    await expect(withFiles(project, (source) => source.table({ table: 'a.csv' }), stop)).rejects.toBe(reason);
    await until(() => !relay.open.size);
  });

  test('a download is private, and goes with its run, or with the next after a crash', async () => {
    const folder = await folderWith(create, { 'a.csv': rowsOf('11', 200_000) });
    const relay = await relayTo(folder, { after: 3_000_000, stall: true, times: 1 });
    const project = projectFor(relay.source, { table: 'a.csv' });
    const TMPDIR = project.path('tmp');
    mkdirSync(TMPDIR);
    const downloads = () => readdirSync(TMPDIR, { recursive: true }).filter((name) => name.includes('download'));
    const crashing = project.start(['check'], { TMPDIR });
    await until(() => relay.breaks);
    const [name] = downloads();
    expect([join(name, '..'), name].map((path) => statSync(join(TMPDIR, path)).mode & 0o777)).toEqual([0o700, 0o600]);
    crashing.child.kill('SIGKILL');
    await crashing.ended;
    expect(downloads()).toEqual([name]);
    expect((await project.cli(['check'], { TMPDIR })).status).toBe(0);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});

test('a download from a bucket goes on where it broke, for as long as it gets further', async () => {
  const relay = await relayTo(await folderWith(s3Folder), { after: GOOD.length / 6 });
  expect(await verdictOn(relay.source, 'a.csv')).toBe('pass 0/40000');
  expect(relay.breaks).toBeGreaterThan(5);
  expect(relay.sent.match(/^range: bytes=[1-9]/gim)).toHaveLength(relay.breaks);
});

test('on SFTP, not even a new file of the same size and time is spliced', async () => {
  const [good, bad] = [rowsOf('11', 200_000), rowsOf('-1', 200_000)];
  const folder = await folderWith(sftpFolder, { 'a.csv': good });
  const path = join(folder.dir, 'a.csv');
  const { mtime } = statSync(path);
  const meanwhile = () => folder.put({ 'a.csv': bad }).then(() => utimesSync(path, mtime, mtime));
  const relay = await relayTo(folder, { after: good.length * 0.75, times: 1, meanwhile });
  expect(await verdictOn(relay.source, 'a.csv')).toBe('fail 200000/200000');
});
