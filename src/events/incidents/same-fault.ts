import type { Task } from '../../definitions/config.js';
import { distinct, groupBy } from '../../support/collections.js';
import { HAS_ROWS, isFault } from '../../support/status.js';
import type { Observation } from './observation.js';
import { troublesOf, type Sighted } from './sighted.js';

/** For each subject that has met the same error as another of its task, or fails on an empty table: the one that leads. */
export function leadersAmong(all: Sighted[], task: Task): Map<Sighted, Sighted> {
  const troubled = all.filter((one) => troublesOf(one).length);
  const erring = troubled.filter((one) => troublesOf(one).every(({ status }) => status === 'error'));
  const byError = groupBy(erring, (one) =>
    JSON.stringify(distinct(troublesOf(one).map(({ result }) => result.message))),
  );
  const groups = [...byError.values()].map((alike): [Sighted, Sighted[]] => [leaderOf(alike), alike]);

  const empty = troubled.find((one) =>
    troublesOf(one).some(({ result }) => result.rule === HAS_ROWS && isFault(result.status)),
  );
  // A rule that failed before the table was empty has a fault of its own.
  const isFree = ({ incident }: Sighted): boolean => !incident?.openedAt || incident.joinedTo === empty?.incident?.id;
  if (empty)
    groups.push([
      empty,
      troubled.filter((one) => isFree(one) && troublesOf(one).every((seen) => isOfNoRows(seen, task))),
    ]);
  return new Map(
    groups.flatMap(([leader, alike]) => alike.filter((one) => one !== leader).map((one) => [one, leader] as const)),
  );
}

/** The one that has led so far, or a new one. Its silence covers the rest, so one that is silenced already comes last. */
function leaderOf(alike: [Sighted, ...Sighted[]]): Sighted {
  const followed = new Set(alike.flatMap(({ incident }) => incident?.joinedTo ?? []));
  const rankOf = ({ incident, isSilenced }: Sighted): number =>
    incident && followed.has(incident.id) ? 0 : isSilenced ? 3 : incident ? 2 : 1;
  return alike.reduce((best, one) => (rankOf(one) < rankOf(best) ? one : best));
}

function isOfNoRows({ status, result, evaluation }: Observation, { checks }: Task): boolean {
  const isEmpty = evaluation.results.some((one) => one.rule === HAS_ROWS && isFault(one.status));
  const check = checks.find(({ name }) => name === result.rule);
  // A window that is empty leaves the rest of the table as it was, only older.
  const isBeyond = result.isWhole && (evaluation.window ?? evaluation.increment) && result.dimension !== 'timeliness';
  return isEmpty && status !== 'error' && !!check && !check.kind.ignoresRows && !isBeyond;
}
