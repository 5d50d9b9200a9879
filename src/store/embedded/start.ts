import { requireRoom } from '../disk.js';
import { StoreLock } from '../lock.js';
import { databaseIn, removeCopy } from './folder.js';
import { DatabaseThread } from './thread.js';

export interface Embedded {
  thread: DatabaseThread;
  lock: StoreLock;
}

interface EmbeddedOptions {
  dataDir: string;
  lockTimeout?: number;
  /** Nobody will open it again, so nothing waits for the disk. */
  isThrowaway?: boolean;
}

/** Takes the folder and starts its database. This loads little, so it can go on while the rest of Assay loads. */
export async function startEmbedded({ dataDir, lockTimeout, isThrowaway }: EmbeddedOptions): Promise<Embedded> {
  const lock = await StoreLock.take(dataDir, lockTimeout);
  try {
    await removeCopy(dataDir);
    requireRoom(dataDir);
    return { thread: await DatabaseThread.start(databaseIn(dataDir), isThrowaway), lock };
  } catch (error) {
    lock.release();
    throw error;
  }
}
