import { fork } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import type { Calls, DriverFault, Reply, Request } from './process/main.js';

// A process can only run the build, also when this file is run from source.
const MAIN = new URL('../../../dist/sources/odbc/process/main.js', import.meta.url);
const LAST_WORD = 1000;

/** The state of a fault in a process that has ended. */
export const ENDED = 'ended';

export class DriverError extends Error {
  readonly state: string;

  constructor({ state, message }: DriverFault) {
    super(message);
    this.state = state;
  }
}

/** The process that holds one connection, as its parent sees it. */
export class DriverProcess {
  private readonly child = fork(MAIN, { execArgv: [], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private lastId = 0;
  private ending?: DriverFault;

  constructor() {
    this.child.on('message', (reply: Reply) => this.waiting.get(reply.id)?.(reply));
    this.child.on('error', ({ message }) => this.end(message));
    this.child.on('exit', (code, signal) => this.end(`the driver ended with ${signal ?? `code ${code}`}`));
  }

  get hasEnded(): boolean {
    return !!this.ending;
  }

  async call<Name extends keyof Calls>(
    name: Name,
    ...values: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    if (this.ending) throw new DriverError(this.ending);
    const id = ++this.lastId;
    const { value, fault } = await new Promise<Reply>((resolve) => {
      this.waiting.set(id, resolve);
      this.child.send({ id, name, values } satisfies Request);
    });
    this.waiting.delete(id);
    if (fault) throw new DriverError(fault);
    return value as Awaited<ReturnType<Calls[Name]>>;
  }

  /** Gives the driver a moment to tell the server, and then ends it, whatever it is doing. */
  async stop(lastWord: 'cancel' | 'close'): Promise<void> {
    const said = this.call(lastWord).catch(() => undefined);
    this.ending ??= { state: ENDED, message: 'the connection was closed' };
    await Promise.race([said, setTimeout(LAST_WORD, undefined, { ref: false })]);
    this.child.kill('SIGKILL');
  }

  private end(message: string): void {
    this.ending ??= { state: ENDED, message };
    for (const [id, answer] of this.waiting) answer({ id, fault: this.ending });
  }
}
