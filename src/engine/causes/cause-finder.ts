import { attempt } from '../../support/errors.js';
import { Budget } from './budget.js';
import { findMetricCauses } from './metrics/metric-causes.js';
import { findRowCauses } from './rows/row-causes.js';
import type { Suspect } from './suspects.js';

/**
 * Gives the results of one run their causes. It searches only when the run has no more use for its sources, since a
 * statement that is cut off takes the snapshot with it.
 */
export class CauseFinder {
  private readonly budget = new Budget();
  private readonly waiting: Suspect[] = [];
  private readonly told = new Set<string>();

  constructor(private readonly onFault?: (error: Error) => void) {}

  /** Those of a later pass go first. */
  async add(listing: () => Promise<Suspect[]>): Promise<void> {
    await this.guarded(async () => void this.waiting.unshift(...(await listing())));
  }

  async search(): Promise<void> {
    const suspects = this.budget.admit(this.waiting.splice(0));
    if (!suspects.length) return;
    const ofRows = suspects.filter(({ plan }) => plan.failing);
    const ofMetrics = suspects.filter(({ plan }) => !plan.failing);
    await this.budget.spend(async (read, signal) => {
      const search = { read, signal, guarded: this.guarded };
      await this.guarded(() => findRowCauses(ofRows, search));
      await this.guarded(() => findMetricCauses(ofMetrics, search));
    });
  }

  private readonly guarded = async <T>(work: () => Promise<T>): Promise<T | undefined> => {
    const outcome = await attempt(work);
    if (outcome.ok) return outcome.value;
    if (!this.told.has(outcome.error.message)) this.onFault?.(outcome.error);
    this.told.add(outcome.error.message);
    return undefined;
  };
}
