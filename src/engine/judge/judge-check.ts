import type { DateTime } from 'luxon';
import type { Check } from '../../definitions/config.js';
import type { Partition } from '../../definitions/partition.js';
import type { Past } from '../../rules/kind.js';
import { shownSql, type Measured } from '../../sources/scan.js';
import { groupBy } from '../../support/collections.js';
import type { Mask } from '../../support/mask.js';
import { isFault } from '../../support/status.js';
import { plural } from '../../support/wording.js';
import type { Evidence } from '../evidence/evidence.js';
import { placeIn } from '../evidence/violation-diff.js';
import { rowsSqlOf } from '../listing/rows-sql.js';
import type { MeasuredCheck } from '../measure/measure-task.js';
import type { Result } from '../result.js';
import { BLANK, identityOf } from './built-in.js';
import type { CellReader } from './cells.js';

export interface Judging {
  at: DateTime;
  partition: Partition;
  historyOf(group: string | null): Past[];
  evidence?: Evidence;
  reader: CellReader;
  mask: Mask;
  isLast: boolean;
  /** The label, for a group that has no row to take it from. */
  group?: string;
}

/** One result for each group of one window. */
export function judgeCheck(subject: MeasuredCheck, measured: Measured[], judging: Judging): Result[] {
  const { check, groups, plan } = subject;
  const { at, partition, historyOf, evidence, reader, mask, isLast } = judging;
  const sql = isLast ? shownSql([plan.query]) : undefined;
  const common = { ...identityOf(check), ...BLANK, columns: plan.columns, sql };
  if (!measured.length) return [{ ...common, status: 'skip', message: 'No rows to check' }];

  const carried = groupBy(evidence?.carried ?? [], ({ label }) => label);
  const results = measured.map(({ labels, values }): Result => {
    const group = judging.group ?? reader.label(groups, labels);
    const place = placeIn(partition, group);
    const tally = evidence?.diff?.tallyOf(place);
    // Rows may have changed between the count and the listing.
    const accepted = Math.min(tally?.accepted ?? 0, Number(values.failed ?? Infinity));
    const verdict = plan.judge(values, { at, history: historyOf(group), accepted, mask });
    const { value = null, failed } = verdict;
    const note = (failed ? evidence?.diff?.note : undefined) ?? carriedNote(carried.get(place.label)?.length);
    const sample = failed ? evidence?.sampleAt(place) : undefined;
    return {
      ...common,
      ...verdict,
      group,
      status: verdict.status === 'fail' && check.options.severity === 'warn' ? 'warn' : verdict.status,
      message: note ? `${verdict.message}; ${note}` : verdict.message,
      value: value !== null && plan.sensitive ? mask(value) : value,
      sample: sample?.rows.length ? sample : undefined,
      ...(tally && {
        accepted,
        violations: { new: tally.new, open: tally.open, fixed: tally.fixed },
        newKeys: tally.newKeys,
      }),
    };
  });
  const faulty = measured.filter((_, index) => isFault((results[index] as Result).status));
  const statements = rowsSqlOf(subject, partition, faulty);
  return results
    .map((result, index) => ({ ...result, rowsSql: statements.get(measured[index] as Measured) }))
    .sort((a, b) => (a.group ?? '').localeCompare(b.group ?? '', 'en'));
}

/** In a run that has no new rows, only those of earlier runs are of interest. */
export function withoutNewRows(check: Check, { evidence, partition }: Judging): Result {
  const note = carriedNote(evidence?.carried?.length);
  const tally = check.options.groupBy?.length ? undefined : evidence?.diff?.tallyOf(placeIn(partition, null));
  const violations = tally && { new: tally.new, open: tally.open, fixed: tally.fixed };
  const counts = check.kind.family === 'row' && { checked: 0, failed: 0 };
  return {
    ...identityOf(check),
    ...BLANK,
    ...counts,
    violations,
    status: 'skip',
    message: `No new rows${note ? `; ${note}` : ''}`,
  };
}

const carriedNote = (count?: number): string | undefined =>
  count ? `${plural(count, 'row')} of earlier runs still ${count === 1 ? 'fails' : 'fail'}` : undefined;
