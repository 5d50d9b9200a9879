import type { Check } from '../../definitions/config.js';
import type { FailingRows } from '../../rules/kind.js';
import { attempt, type Attempt } from '../../support/errors.js';
import type { CellReader } from '../judge/cells.js';
import type { MeasuredCheck } from '../measure/measure-task.js';
import { Evidence } from './evidence.js';
import { readFailingRows } from './failing-rows.js';
import type { ViolationDiff } from './violation-diff.js';

interface Gathering {
  diffOf(check: Check, failing: FailingRows): Promise<ViolationDiff | undefined>;
  reader: CellReader;
  /** Whether some rows of the table could not be read. */
  hasUnreadRows: boolean;
  /** For the checks whose open rows have been looked at again: the keys that still fail. */
  stillFailing?: Map<Check, Set<string>>;
}

/** Reads the failing rows of every row rule, for samples and the ledger. A rule whose rows cannot be read gets the error. */
export async function gatherEvidence(
  checks: MeasuredCheck[],
  { diffOf, reader, hasUnreadRows, stillFailing }: Gathering,
): Promise<Map<Check, Attempt<Evidence>>> {
  const opened = [];
  for (const measured of checks) {
    const { check, plan } = measured;
    if (!plan.failing) continue;
    const diff = plan.failing.rows.key.length ? await diffOf(check, plan.failing) : undefined;
    const evidence = new Evidence(measured, plan.failing, reader, diff);
    opened.push({ check, evidence, consumer: evidence.consumer() });
  }

  const faults = await readFailingRows(opened.map(({ consumer }) => consumer));
  const gathered = new Map<Check, Attempt<Evidence>>();
  for (const { check, evidence, consumer } of opened) {
    const closed = await attempt(async () => {
      if (faults.has(consumer)) throw faults.get(consumer);
      await evidence.closeLedger(hasUnreadRows, stillFailing?.get(check));
      return evidence;
    });
    gathered.set(check, closed);
  }
  return gathered;
}
