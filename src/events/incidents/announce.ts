import type { Outcome, EventType } from '../../actions/notice.js';
import { aboutRule } from '../../definitions/config.js';
import { publicCauses } from '../../definitions/segments.js';
import type { Evaluation, Result } from '../../engine/result.js';
import type { Row } from '../../sources/source.js';
import { rulePath } from '../../support/links.js';
import { grouped } from '../../support/wording.js';
import type { Incident } from './entities.js';
import type { Observation } from './observation.js';
import type { RunContext } from './observe.js';
import type { Announcement } from './route.js';

const KEYS_TOLD = 5;

/** The part of a result that may leave the daemon. */
export function outcomeOf(
  result: Result,
  { task, window }: Evaluation,
  { registered, baseUrl, startedAt }: RunContext,
): Outcome {
  const { rule, group, kind, dimension, status, checked, failed, value, message } = result;
  // A source's result has no check.
  const check = registered.checks.get(rule);
  const link = baseUrl + (check ? rulePath(task, rule, group) : '/');
  const [version, ranAt] = [check?.version ?? 0, startedAt.toISOString()];
  return { task, rule, group, kind, dimension, version, status, checked, failed, value, message, window, ranAt, link };
}

/** The fifth stage: puts what a step has fired into words. */
export function announce(
  event: EventType,
  { result, checks, evaluation }: Observation,
  incident: Incident,
  context: RunContext,
): Announcement {
  const { keyNames = [], rows = [] } = result.sample ?? {};
  const isNew = event === 'newViolations';
  const shown =
    isNew && result.newKeys?.length ? result.newKeys.map((key) => JSON.parse(key) as Row) : rows.map(({ key }) => key);
  const inWords = (key: Row): string =>
    keyNames.map((name, index) => `${name} ${key[index] ?? '(missing)'}`).join(', ');
  const keys = keyNames.length && event !== 'resolved' ? shown.slice(0, KEYS_TOLD).map(inWords) : [];
  const { new: added = 0, fixed = 0 } = result.violations ?? {};
  const note = isNew && added ? `${grouped(added)} new and ${grouped(fixed)} fixed since the run before.` : undefined;
  const { description, owner, runbook } = aboutRule(context.registered.task, result.rule);
  const isAccepted = event === 'resolved' && result.accepted ? true : undefined;
  const since = (incident.openedAt ?? incident.seenAt).toISOString();
  const outcome = outcomeOf(result, evaluation, context);
  const causes =
    event !== 'resolved' && result.causes?.length ? publicCauses(result.causes, context.registered.task) : undefined;
  const told = { since, description, owner, runbook, isAccepted, keys, note, causes };
  return {
    event: { event, ...outcome, incident: incident.id, ...told },
    checks,
    told: incident.told,
    isShared: incident.source !== null,
    incident,
  };
}
