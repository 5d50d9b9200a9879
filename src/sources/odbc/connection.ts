import { setTimeout } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { collect } from '../../support/collections.js';
import { SECOND, spanInWords } from '../../support/time.js';
import { Unreachable } from '../faults.js';
import { limited } from '../server/statement.js';
import { withSignal, type Row, type SourceSettings } from '../source.js';
import { DriverError, DriverProcess, ENDED } from './driver-process.js';
import { driverAmong, withSettings, type KnownDriver } from './drivers.js';
import { connectionFault, lostConnection, statementFault } from './faults.js';

/** A warehouse may first have to wake. */
const LOGIN_TIMEOUT = 60 * SECOND;

/** By connection string, so that only a process's first connection is made twice. */
const drivers = new Map<string, Partial<KnownDriver>>();

/** One run's connection. It does one thing at a time, under the time limit, and is made anew once it has been stopped. */
export class OdbcConnection {
  /** A statement that works for as long as the connection does. */
  ping?: string;
  private readonly turn = new Mutex();
  private process?: DriverProcess;
  private isClosed = false;

  constructor(
    readonly text: string,
    readonly settings: SourceSettings,
  ) {}

  get driver(): Partial<KnownDriver> {
    return drivers.get(this.text) ?? driverAmong([this.text]) ?? {};
  }

  async use<T>(work: (process: DriverProcess) => Promise<T>, signal?: AbortSignal): Promise<T> {
    let value: T | undefined;
    const run = async (): Promise<Row[]> => {
      const process = await this.connected();
      value = await work(process).catch(async (error: unknown) => {
        throw error instanceof DriverError ? await this.explain(error, process) : error;
      });
      return [];
    };
    const execution = {
      connect: async () => this,
      async *run() {
        yield await run();
      },
      explain: (error: unknown) => error as Error,
      close: async () => undefined,
      cancel: async () => this.process?.stop('cancel'),
    };
    await this.turn.runExclusive(() => collect(limited(withSignal(this.settings, signal), execution)));
    return value as T;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.process?.stop(this.turn.isLocked() ? 'cancel' : 'close');
  }

  private async connected(): Promise<DriverProcess> {
    // A statement may still be waiting for its turn, and nothing would end the process that it started.
    if (this.isClosed) throw new Unreachable(this.settings.name, 'the connection was closed.', false);
    if (this.process && !this.process.hasEnded) return this.process;
    const process = (this.process = new DriverProcess());
    try {
      await Promise.race([this.logIn(process), this.loginOverdue()]);
      return process;
    } catch (error) {
      await process.stop('close');
      throw error instanceof DriverError ? connectionFault(error, this.settings) : error;
    }
  }

  private async logIn(process: DriverProcess): Promise<void> {
    const first = withSettings(this.text, this.driver);
    drivers.set(this.text, driverAmong(await process.call('connect', first)) ?? {});
    const fitting = withSettings(this.text, this.driver);
    if (fitting === first) return;
    await process.call('close');
    await process.call('connect', fitting);
  }

  private async loginOverdue(): Promise<never> {
    const { name, timeout } = this.settings;
    const limit = Math.min(LOGIN_TIMEOUT, timeout);
    await setTimeout(limit, undefined, { ref: false });
    throw new Unreachable(
      name,
      `there was no answer in ${spanInWords(limit)}. Check the server and the network.`,
      true,
    );
  }

  /** Drivers disagree on the state of a lost connection, so it is put to the test. */
  private async explain(error: DriverError, process: DriverProcess): Promise<Error> {
    const answers = (sql: string): Promise<boolean> =>
      process.call('firstRow', { sql, isGuarded: false }).then(
        () => true,
        () => false,
      );
    const isLost =
      error.state === ENDED || error.state.startsWith('08') || (!!this.ping && !(await answers(this.ping)));
    if (!isLost) return statementFault(error);
    await process.stop('close');
    return lostConnection(error, this.settings);
  }
}
