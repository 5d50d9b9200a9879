import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { discard, giveBack, takeInstance, type Confinement, type Instance } from './instances.js';
import { Session } from './session.js';

/** One run's hold on a DuckDB. The next run may get the same one, so nothing reaches it through a hold that is closed. */
export class Engine {
  private readonly idle: Session[] = [];
  private readonly id = randomUUID();
  private busy = 0;
  private isClosed = false;

  constructor(private readonly instance: Instance) {}

  /** The caller has it to itself, until it calls `release`. */
  async session(): Promise<Session> {
    this.requireOpen();
    this.busy++;
    return this.idle.pop() ?? new Session(await this.instance.database.connect());
  }

  /** One that did not finish its work may still hold a result or an interrupt, and is not used again. */
  release(session: Session, hasFinished: boolean): void {
    this.busy--;
    if (hasFinished && !session.mayBeSeeded && !this.isClosed) this.idle.push(session);
    else session.connection.closeSync();
  }

  /** No two runs share a name, so a file that is written late cannot pass for one of the next run's. */
  pathFor(name: string): string {
    this.requireOpen();
    return join(this.instance.folder.path, `${this.id}-${name}`);
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    for (const { connection } of this.idle.splice(0)) connection.closeSync();
    if (this.busy) discard(this.instance);
    else await giveBack(this.instance);
  }

  private requireOpen(): void {
    if (this.isClosed) throw new Error('The source has been closed');
  }
}

/** Gives an empty DuckDB that can touch its own scratch folder and `readable`, and nothing else. */
export async function startEngine({ timezone }: Confinement, readable?: string): Promise<Engine> {
  return new Engine(await takeInstance({ timezone, readable }));
}
