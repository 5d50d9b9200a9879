import { NoAnswer } from '../../sources/faults.js';
import type { Read } from '../../sources/scan.js';
import { collect } from '../../support/collections.js';
import { SECOND } from '../../support/time.js';

/** What one run may spend on causes. A long run may search for half as long as it has taken, if that is more. */
export const BUDGET = { results: 20, statements: 30, time: 20 * SECOND, columns: 50 };

export class Budget {
  private readonly start = performance.now();
  private results = BUDGET.results;
  private statements = BUDGET.statements;
  private spent = 0;

  /** As many of these as may still be searched. */
  admit<T>(results: T[]): T[] {
    const admitted = results.slice(0, this.results);
    this.results -= admitted.length;
    return admitted;
  }

  /** Gives `search` a way to read, which fails once the statements or the time have run out. */
  async spend(search: (read: Read, signal: AbortSignal) => Promise<void>): Promise<void> {
    const began = performance.now();
    const left = Math.max(BUDGET.time, (began - this.start - this.spent) / 2) - this.spent;
    const overdue = new AbortController();
    const usedUp = (what: string): NoAnswer => new NoAnswer(`The search for causes ran out of ${what}.`);
    const timer = setTimeout(() => overdue.abort(usedUp('time')), Math.max(0, left));
    try {
      await search(async (source, select) => {
        if (this.statements-- <= 0) throw usedUp('statements');
        return collect(source.query(select, overdue.signal));
      }, overdue.signal);
    } finally {
      clearTimeout(timer);
      this.spent += performance.now() - began;
    }
  }
}
