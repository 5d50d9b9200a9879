import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import type { FileEntryWithStats, Stats } from 'ssh2';
import { codeOf, messageOf } from '../../../../../support/errors.js';
import { draftNameOf, isDraftName } from '../../../../../support/files.js';
import { DAY, SECOND } from '../../../../../support/time.js';
import { FileChanged, type Version } from '../../storage.js';
import { startOf } from '../address.js';
import { Interrupted, type Copy } from '../server.js';
import type { Connection } from './connection.js';

export const STATUS = { end: '1', noSuchFile: '2', denied: '3' };

// Every server takes pieces of this size. Many are under way at once, or a distant one would be slow.
const PIECE = 32_000;
const PIECES_AT_ONCE = 64;

export const versionOf = ({ size, mtime = 0 }: Stats): Version => ({
  tag: `${size} ${mtime}`,
  size,
  changed: mtime * SECOND,
});

export async function listFolder(
  connection: Connection,
  folder: string,
  enough: number,
  signal: AbortSignal,
): Promise<FileEntryWithStats[]> {
  const handle = await connection.call<Buffer>((sftp, done) => sftp.opendir(folder, done), signal);
  const entries: FileEntryWithStats[] = [];
  try {
    while (entries.length < enough)
      entries.push(...(await connection.call<typeof entries>((sftp, done) => sftp.readdir(handle, done), signal)));
  } catch (error) {
    if (codeOf(error) !== STATUS.end) throw error;
  } finally {
    await connection.call((sftp, done) => sftp.close(handle, done), signal).catch(() => undefined);
  }
  // OpenSSH lists a folder that may be read but not entered, as with mode 744, as empty.
  if (!entries.length)
    await connection
      .call<Stats>((sftp, done) => sftp.stat(`${startOf(folder)}.`, done), signal)
      .catch(
        (error: unknown) => (error instanceof Interrupted || codeOf(error) === STATUS.denied) && Promise.reject(error),
      );
  return entries;
}

/**
 * Always from the start. A file that was replaced during a break may have the same size and time, and only a handle
 * that stays open proves that all the bytes are of one file.
 */
export async function downloadWhole(
  connection: Connection,
  { path, version }: { path: string; version: Version },
  copy: Copy,
  signal: AbortSignal,
): Promise<void> {
  await copy.clear();
  const handle = await connection.call<Buffer>((sftp, done) => sftp.open(path, 'r', done), signal);
  async function pieceAt(position: number): Promise<Buffer> {
    const piece = Buffer.allocUnsafe(Math.min(PIECE, version.size - position));
    for (let filled = 0; filled < piece.length;) {
      const count = await connection.call<number>(
        (sftp, done) => sftp.read(handle, piece, filled, piece.length - filled, position + filled, done),
        signal,
      );
      if (!count) throw new FileChanged(path);
      filled += count;
    }
    return piece;
  }
  try {
    while (copy.size < version.size) {
      const length = Math.min(PIECES_AT_ONCE, Math.ceil((version.size - copy.size) / PIECE));
      const pieces = await Promise.all(Array.from({ length }, (_, index) => pieceAt(copy.size + index * PIECE)));
      await copy.append(Buffer.concat(pieces));
    }
    // It has grown, or the server does not know its true size.
    const beyond = await connection.call<number>(
      (sftp, done) => sftp.read(handle, Buffer.alloc(1), 0, 1, version.size, done),
      signal,
    );
    if (beyond) throw new FileChanged(path);
  } finally {
    await connection.call((sftp, done) => sftp.close(handle, done), signal).catch(() => undefined);
  }
}

/** Writes beside the file under a hidden name, and then renames. */
export async function uploadWhole(
  connection: Connection,
  from: string,
  path: string,
  signal: AbortSignal,
): Promise<void> {
  const folder = posix.dirname(path);
  await makeFolder(connection, folder, signal);
  const draft = posix.join(folder, draftNameOf(posix.basename(path)));
  const handle = await connection.call<Buffer>((sftp, done) => sftp.open(draft, 'w', done), signal);
  try {
    let position = 0;
    for await (const bytes of createReadStream(from, {
      highWaterMark: PIECE * PIECES_AT_ONCE,
    }) as AsyncIterable<Buffer>) {
      const starts = Array.from({ length: Math.ceil(bytes.length / PIECE) }, (_, index) => index * PIECE);
      const write = (start: number): Promise<void> => {
        const piece = bytes.subarray(start, start + PIECE);
        return connection.call(
          (sftp, done) => sftp.write(handle, piece, 0, piece.length, position + start, done),
          signal,
        );
      };
      await Promise.all(starts.map(write));
      position += bytes.length;
    }
    await connection.call((sftp, done) => sftp.ext_openssh_fsync(handle, done), signal).catch(unlessUnsupported);
    await connection.call((sftp, done) => sftp.close(handle, done), signal);
    await replace(connection, draft, path, signal);
  } catch (error) {
    await connection.call((sftp, done) => sftp.unlink(draft, done), signal).catch(() => undefined);
    throw error;
  }
  // A drop box can be written to, but not listed.
  await removeOldDrafts(connection, folder, signal).catch(() => undefined);
}

function unlessUnsupported(error: unknown): false {
  if (!/does not support|unsupported/i.test(messageOf(error))) throw error;
  return false;
}

/** Without OpenSSH's way of renaming, the old file has to go a moment before the new one comes. */
async function replace(connection: Connection, draft: string, path: string, signal: AbortSignal): Promise<void> {
  const atomic = connection.call((sftp, done) => sftp.ext_openssh_rename(draft, path, done), signal);
  if (await atomic.then(() => true, unlessUnsupported)) return;
  const rename = (): Promise<void> => connection.call((sftp, done) => sftp.rename(draft, path, done), signal);
  await rename().catch(async (error: unknown) => {
    if (codeOf(error) === STATUS.denied) throw error;
    await connection.call((sftp, done) => sftp.unlink(path, done), signal).catch(() => Promise.reject(error));
    await rename();
  });
}

async function makeFolder(connection: Connection, folder: string, signal: AbortSignal): Promise<void> {
  const isMissing = (): Promise<boolean> =>
    connection
      .call<Stats>((sftp, done) => sftp.stat(folder, done), signal)
      .then(
        () => false,
        (error: unknown) => codeOf(error) === STATUS.noSuchFile,
      );
  if (posix.dirname(folder) === folder || !(await isMissing())) return;
  await makeFolder(connection, posix.dirname(folder), signal);
  // Another writer may have been quicker.
  await connection
    .call((sftp, done) => sftp.mkdir(folder, done), signal)
    .catch(async (error: unknown) => (await isMissing()) && Promise.reject(error));
}

/** What writers that were cut off have left. Nothing here shows that one still lives, so they go by their age. */
async function removeOldDrafts(connection: Connection, folder: string, signal: AbortSignal): Promise<void> {
  for (const { filename, attrs } of await listFolder(connection, folder, Infinity, signal)) {
    if (isDraftName(filename) && Date.now() - attrs.mtime * SECOND > DAY)
      await connection.call((sftp, done) => sftp.unlink(posix.join(folder, filename), done), signal);
  }
}
