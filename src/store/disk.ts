import { statfsSync } from 'node:fs';
import { UserError } from '../support/errors.js';

// Room for two segments of the write-ahead log.
const RESERVE = 32 * 1024 * 1024;

/** The embedded database cannot carry on once a write to its log has failed, so writing stops a little early. */
export function requireRoom(dataDir: string): void {
  if (spareBytes(dataDir) < 0)
    throw new UserError(
      `The disk that holds ${dataDir} is full: the store needs ${RESERVE >> 20} MB free. Nothing is recorded until there is room, and nothing stored is lost.`,
    );
}

/** What is free beyond the reserve. */
export function spareBytes(dataDir: string): number {
  const { bavail, bsize } = statfsSync(dataDir);
  return bavail * bsize - RESERVE;
}
