import type { Check } from '../../definitions/config.js';
import type { FailingRows } from '../../rules/kind.js';
import type { Measured } from '../../sources/scan.js';
import { sum } from '../../support/collections.js';
import type { CellReader } from '../judge/cells.js';
import type { MeasuredCheck } from '../measure/measure-checks.js';
import { Evidence } from './evidence.js';
import { readFailingRows } from './failing-rows.js';
import type { ViolationDiff } from './violation-diff.js';

export interface Gathering {
  diffOf(check: Check, failing: FailingRows): Promise<ViolationDiff | undefined>;
  reader: CellReader;
  /** The ledger's name for each window of a rule. */
  scopesOf(check: MeasuredCheck): string[];
  /** Whether some rows of the table could not be read, so that their absence proves nothing. */
  hasUnreadRows: boolean;
}

/** Reads the failing rows of every row rule, for samples and the ledger. A rule whose rows cannot be read gets the error. */
export async function gatherEvidence(
  checks: MeasuredCheck[],
  gathering: Gathering,
): Promise<Map<MeasuredCheck, Evidence | Error>> {
  const { diffOf, reader, scopesOf, hasUnreadRows } = gathering;
  const opened = [];
  for (const check of checks) {
    const { planned, plan, windows } = check;
    if (!plan.failing) continue;
    const diff = plan.failing.rows.key.length ? await diffOf(planned.check, plan.failing) : undefined;
    const evidence = new Evidence(planned, plan.failing, reader, scopesOf(check), diff);
    const counts = windows.map((groups = []) => ({
      checked: total(groups, 'checked'),
      failed: total(groups, 'failed'),
    }));
    opened.push({ check, evidence, counts, listener: evidence.consumer(sum(counts.map(({ failed }) => failed))) });
  }

  const faults = await readFailingRows(opened.map(({ listener }) => listener));
  const gathered = new Map<MeasuredCheck, Evidence | Error>();
  for (const { check, evidence, counts, listener } of opened) {
    try {
      if (faults.has(listener)) throw faults.get(listener);
      const judged = scopesOf(check).filter((_, index) => counts[index]?.checked);
      await evidence.closeLedger(new Set(hasUnreadRows ? [] : judged), judged);
      gathered.set(check, evidence);
    } catch (error) {
      gathered.set(check, error as Error);
    }
  }
  return gathered;
}

const total = (groups: Measured[], name: string): number => sum(groups.map(({ values }) => Number(values[name] ?? 0)));
