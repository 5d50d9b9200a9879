import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, type FileHandle } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { tryLock } from 'fs-native-extensions';
import { MINUTE } from './time.js';

type Content = AsyncIterable<string | Uint8Array> | Iterable<string>;

const DRAFT = /^\..*\.[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\.part$/;
const CHUNK = 256 * 1024;

/** A hidden name for a file that is not yet whole. */
export const draftNameOf = (name: string): string => `.${name.slice(0, 100)}.${randomUUID()}.part`;
export const isDraftName = (name: string): boolean => DRAFT.test(name);

/** Writes beside the file and then renames, so that readers see all of it or none. */
export function writeAtomically(path: string, content: Content, mode?: number): Promise<void> {
  return withDraft(path, mode, async (file, draft) => {
    for await (const chunk of content) await file.appendFile(chunk);
    await file.sync();
    await rename(draft, path);
    await syncFolder(dirname(path));
  });
}

/**
 * Writes a private file, unless `check` throws on reading it back. Until then the content is in a file without a
 * name, of which nothing stays however the process ends.
 */
export function writeChecked(path: string, content: Content, check: (file: Readable) => Promise<void>): Promise<void> {
  return withDraft(path, 0o600, async (file, draft) => {
    await rm(draft);
    for await (const chunk of content) await file.appendFile(chunk);
    await check(Readable.from(chunksOf(file)));
    await writeAtomically(path, chunksOf(file), 0o600);
  });
}

async function withDraft(
  path: string,
  mode: number | undefined,
  use: (file: FileHandle, draft: string) => Promise<void>,
): Promise<void> {
  const folder = dirname(path);
  await mkdir(folder, { recursive: true });
  await removeAbandonedDrafts(folder);
  const draft = join(folder, draftNameOf(basename(path)));
  const file = await open(draft, 'wx+', mode);
  try {
    lock(file);
    await use(file, draft);
  } finally {
    await file.close().finally(() => rm(draft, { force: true }));
  }
}

/** A draft is locked for as long as its writer lives. */
async function removeAbandonedDrafts(folder: string): Promise<void> {
  // A drop box can be written to, but not listed.
  const names = await readdir(folder).catch(() => []);
  for (const name of names.filter(isDraftName)) {
    let file: FileHandle | undefined;
    try {
      file = await open(join(folder, name), 'r+');
      const { size, mtimeMs } = await file.stat();
      // An empty one may belong to a writer that is about to lock it.
      if ((size || Date.now() - mtimeMs > MINUTE) && lock(file)) await rm(join(folder, name));
    } catch {
      // It belongs to another user, or its writer has just finished.
    } finally {
      await file?.close();
    }
  }
}

/** False too on a file system without locks, where no draft can be known to be abandoned. */
function lock(file: FileHandle): boolean {
  try {
    return tryLock(file.fd);
  } catch {
    return false;
  }
}

/** Makes a rename survive a power cut. Not every system can. */
async function syncFolder(path: string): Promise<void> {
  await open(path, 'r')
    .then((folder) => folder.sync().finally(() => folder.close()))
    .catch(() => undefined);
}

/** From the start, and unlike a stream it leaves the file open. */
async function* chunksOf(file: FileHandle): AsyncGenerator<Buffer> {
  for (let position = 0; ;) {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(CHUNK), 0, CHUNK, position);
    if (!bytesRead) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}
