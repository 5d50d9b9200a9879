import { randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { MINUTE } from '../../support/time.js';

const PREFIX = 'assay-scratch-';
let hasSwept = false;

export interface ScratchFolder {
  path: string;
  /** The names of what has been put in it. */
  entries(): string[];
  remove(): void;
}

/** A folder that only this user can read. It holds a lock, so that a later process can tell when it was abandoned. */
export function createScratchFolder(): ScratchFolder {
  if (!hasSwept) sweep();
  const path = join(tmpdir(), PREFIX + randomUUID());
  mkdirSync(path, { mode: 0o700 });
  const lock = openSync(join(path, 'lock'), 'w');
  tryLock(lock);
  return {
    path,
    entries: () => readdirSync(path).filter((name) => name !== 'lock'),
    remove() {
      closeSync(lock);
      rmSync(path, { recursive: true, force: true });
    },
  };
}

/** Removes what crashed processes left behind: it holds users' data. */
function sweep(): void {
  hasSwept = true;
  for (const name of readdirSync(tmpdir()).filter((entry) => entry.startsWith(PREFIX))) {
    const path = join(tmpdir(), name);
    try {
      // A folder that holds only its lock may belong to a process that is about to take it.
      if (readdirSync(path).length < 2 && Date.now() - statSync(path).mtimeMs < MINUTE) continue;
      const lock = openSync(join(path, 'lock'), 'a');
      const isAbandoned = tryLock(lock);
      closeSync(lock);
      if (isAbandoned) rmSync(path, { recursive: true, force: true });
    } catch {
      // It belongs to another user, or its owner has just removed it.
    }
  }
}
