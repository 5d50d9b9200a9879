import { type RegisteredTask, registeredCheck } from '../../definitions/registered-task.js';
import type { Place } from '../../engine/evidence/violation-diff.js';
import { passing } from '../../engine/judge/built-in.js';
import type { Evaluation } from '../../engine/result.js';
import type { RowOptions } from '../../rules/options.js';
import type { Status } from '../../support/status.js';
import type { Incident } from './entities.js';
import type { Sighting } from './news.js';
import type { Observation } from './observation.js';

/** With a window of the size run, the rows of earlier runs are never checked as a whole again, so the ledger speaks for them. */
export function ofEarlierRuns(
  evaluation: Evaluation,
  registered: RegisteredTask,
  openOf: (rule: string) => Incident[],
): Observation[] {
  const { increment, results, violations = [] } = evaluation;
  if (!increment) return [];
  return registered.task.checks.flatMap(({ name: rule, options }) => {
    const own = results.find((result) => result.rule === rule && !result.isWhole);
    if (!own) return [];
    const { carried } = violations.find((changes) => changes.rule === rule) ?? {};
    const checkId = registeredCheck(registered, rule).id;
    const about = (
      { scope, label }: Place,
      status: Status,
      message = '',
      more: Partial<Sighting> = {},
    ): Observation => ({
      ...{ subject: { checkId, source: null, label }, evaluation, checks: [rule], status, isKept: true, ...more },
      window: { label: scope, start: Date.parse(scope), isIncrement: true },
      result: { ...passing(own, message), group: label || null, status },
    });
    const keyOf = ({ scope, label }: Place): string => `${scope} ${label}`;
    const failing = new Map(carried?.filter(({ scope }) => scope).map((place) => [keyOf(place), place]));
    const held = openOf(rule).flatMap(({ label, partitions }) =>
      Object.entries(partitions).map(([scope, troubled]) => ({ scope, label, troubled })),
    );
    const observations = held.flatMap(({ troubled: { status, isInLedger }, ...place }): Observation | [] => {
      const stillFails = failing.delete(keyOf(place));
      if (!place.scope || place.scope === increment.partition.label || status === 'error') return [];
      if (stillFails) return about(place, status, STILL_FAILS, { isInLedger });
      if (own.status === 'error' || increment.isTableEmpty) return about(place, 'skip');
      if (!isInLedger) return [];
      return carried
        ? about(place, 'pass', 'The rows that failed are mended or accepted')
        : about(place, 'skip', '', { isKept: false });
    });
    // Where no bad row is tolerated, these are rows whose acceptance has ended.
    const { failAbove = '0', warnAbove, severity } = options as RowOptions;
    const lapsed = parseFloat(failAbove) || warnAbove !== undefined ? [] : [...failing.values()];
    return [...observations, ...lapsed.map((place) => about(place, severity, STILL_FAILS, { isInLedger: true }))];
  });
}

const STILL_FAILS = 'Rows of an earlier run still fail';
