import { Worker } from 'node:worker_threads';
import type { PoolConfig } from 'pg';
import { messageOf, UserError } from '../../support/errors.js';
import { damaged } from './folder.js';
import { clientKeepingPlans } from './kept-plans.js';
import { ThreadSocket } from './socket.js';
import type { Opening, Reply, Request } from './thread-main.js';

// A thread can only run the build, also when this file is run from source.
const MAIN = new URL('../../../dist/store/embedded/thread-main.js', import.meta.url);

interface Waiter {
  socket?: ThreadSocket;
  resolve(): void;
  reject(error: Error): void;
}

const stopped = (cause: unknown): UserError =>
  new UserError(
    `The embedded database has stopped: ${messageOf(cause)}. What it had committed is kept. ` +
      'Restart Assay once the disk has room, and this user may write to all of the data folder.',
  );

/**
 * The embedded database, which blocks the thread that it runs on. Unlike a child process, a thread cannot outlive
 * the process that holds the folder's lock.
 */
export class DatabaseThread {
  /** Gives the reason once the thread has ended, whether or not it was asked to. */
  readonly ended: Promise<UserError>;
  keepsPlans = false;
  private readonly worker: Worker;
  private readonly waiters: Waiter[] = [];
  private fault?: Error;

  static async start(path: string, isThrowaway = false): Promise<DatabaseThread> {
    const thread = new DatabaseThread({ path, isThrowaway });
    await thread.answer().catch((error: unknown) => Promise.reject(damaged(path, messageOf(error))));
    return thread;
  }

  private constructor(workerData: Opening) {
    this.worker = new Worker(MAIN, { workerData });
    this.worker.on('message', (reply: Reply) => this.receive(reply));
    this.worker.on('error', (error) => (this.fault = error));
    this.ended = new Promise((resolve) =>
      this.worker.once('exit', () => {
        this.fault ??= new Error('its thread has ended');
        for (const { reject } of this.waiters.splice(0)) reject(this.fault);
        resolve(stopped(this.fault));
      }),
    );
  }

  /** One connection, so that transactions cannot interleave. The rest keeps `pg` from going by PG* variables. */
  get pool(): PoolConfig {
    const stream = (): ThreadSocket => {
      const socket: ThreadSocket = new ThreadSocket((bytes) => this.ask(bytes, socket));
      return socket;
    };
    const Client = clientKeepingPlans(() => this.keepsPlans);
    return { stream, Client, max: 1, idleTimeoutMillis: 0, user: 'postgres', database: 'postgres', ssl: false };
  }

  /** Shuts the database down, so that its next start needs no recovery. */
  async stop(): Promise<void> {
    this.worker.ref();
    this.waiters.push({ resolve: () => undefined, reject: () => undefined });
    this.worker.postMessage('stop' satisfies Request);
    await this.ended;
  }

  async kill(): Promise<void> {
    await this.worker.terminate();
  }

  private async ask(bytes: Uint8Array, socket: ThreadSocket): Promise<void> {
    try {
      if (this.fault) throw this.fault;
      this.worker.postMessage(bytes satisfies Request);
      await this.answer(socket);
    } catch (error) {
      throw stopped(error);
    }
  }

  /** The thread keeps the process alive only while it owes an answer. */
  private answer(socket?: ThreadSocket): Promise<void> {
    this.worker.ref();
    return new Promise((resolve, reject) => this.waiters.push({ socket, resolve, reject }));
  }

  private receive({ bytes, isLast }: Reply): void {
    if (bytes?.length) this.waiters[0]?.socket?.push(Buffer.from(bytes.buffer));
    if (!isLast) return;
    this.waiters.shift()?.resolve();
    if (!this.waiters.length) this.worker.unref();
  }
}
