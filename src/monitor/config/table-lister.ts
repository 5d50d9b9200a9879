import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { listTables, type Lister } from '../../definitions/bind/tables.js';
import type { Config } from '../../definitions/config.js';
import { Unreachable } from '../../sources/faults.js';
import type { ListedTable } from '../../sources/source.js';
import { cached } from '../../support/collections.js';
import { SECOND } from '../../support/time.js';
import { Shutdown } from './shutdown.js';

const LONGEST_WAIT = 2 * SECOND;

interface Asking {
  answer: Promise<ListedTable[]>;
  /** Ends with the answer, or when those who need the config have waited long enough. */
  waited?: Promise<void>;
  hasAnswered: boolean;
  isLate: boolean;
  /** Whether a load has had the answer. */
  isTaken?: boolean;
}

/** Lists sources' tables without letting a slow one hold up a start or a save. A late answer is kept for the next load. */
@Injectable()
export class TableLister {
  /** Whether an answer has come that the config in use does not have. */
  hasNews = false;
  private readonly asking = new Map<string, Asking>();

  constructor(private readonly shutdown: Shutdown) {}

  /** For one load of a config. */
  listerFor(config: Config): Lister {
    // Or else two slow sources would each start a load that asks the other again.
    const mayAskAgain = !this.hasNews;
    this.hasNews = false;
    const answers = new Map<string, Promise<ListedTable[]>>();
    return (source) => cached(answers, source, () => this.list(source, config, mayAskAgain));
  }

  /** Waits for the answer of one source, if that is outstanding. */
  async answerOf(source: string): Promise<void> {
    const outstanding = [...this.asking].filter(([key]) => (JSON.parse(key) as string[])[0] === source);
    await Promise.allSettled(outstanding.map(([, { answer }]) => answer));
  }

  private async list(source: string, config: Config, mayAskAgain: boolean): Promise<ListedTable[]> {
    const key = JSON.stringify([source, config.sources.get(source)?.options]);
    if (mayAskAgain && this.asking.get(key)?.isTaken) this.asking.delete(key);
    const asking = cached(this.asking, key, () => this.ask(source, config));
    await asking.waited;
    if (asking.hasAnswered) {
      asking.isTaken = true;
      return asking.answer;
    }
    asking.isLate = true;
    throw new Unreachable(source, 'it has not listed its tables yet.', true);
  }

  private ask(source: string, config: Config): Asking {
    const answer = listTables(source, config, this.shutdown.signal);
    const asking: Asking = { answer, hasAnswered: false, isLate: false };
    const note = (): void => {
      asking.hasAnswered = true;
      this.hasNews ||= asking.isLate;
    };
    asking.waited = Promise.race([answer.then(note, note), setTimeout(LONGEST_WAIT, undefined, { ref: false })]);
    return asking;
  }
}
