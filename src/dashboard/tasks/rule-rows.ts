import { judgedFields } from '../../definitions/bind/check-fields.js';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import type { NamedResult } from '../../monitor/results/result.repository.js';
import { ruleScore } from '../../monitor/results/scores.js';
import type { TaskStatus } from '../../monitor/tasks/task-status.js';
import { distinct, groupBy } from '../../support/collections.js';
import { isTrouble, worstFirst } from '../../support/status.js';
import { listed, windowInWords } from '../../support/wording.js';
import { WORST_FIRST } from '../overview/headline.js';
import type { TaskSummary } from './dto.js';

interface RuleRow {
  rule: string;
  kind: string;
  description?: string;
  group?: string;
  column: string;
  status: TaskStatus;
  message: string;
  score: number | null;
  scores: (number | null)[];
}

const byStatus = (a: { status: TaskStatus }, b: { status: TaskStatus }): number =>
  WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status);

/** The worst of the last run's results for each rule, the worst first. */
export function ruleRows(
  { task, checks }: RegisteredTask,
  summary: TaskSummary,
  all: NamedResult[],
  scores: Map<number, (number | null)[]>,
): RuleRow[] {
  const byName = new Map(task.checks.map((check) => [check.name, check]));
  const latest = groupBy(
    all.toReversed().filter(({ rule }) => checks.has(rule)),
    ({ rule }) => rule,
  );
  const rows = [...checks].flatMap(([rule, { id, version }]): RuleRow | [] => {
    const check = byName.get(rule);
    const results = latest.get(rule)?.toSorted(worstFirst) ?? [];
    const [worst] = results;
    if (!check && !worst) return [];
    const columns = worst?.columns.length ? worst.columns : check ? judgedFields(check, task) : [];
    const isEdited = worst !== undefined && worst.version !== version;
    const isStale = worst?.status === 'pass' && (isEdited || summary.status === 'stale');
    return {
      rule,
      kind: check?.kind.name ?? 'built in',
      description: check?.options.description,
      group: worst?.label,
      column: columns.join(', ') || 'The whole table',
      status: isStale ? 'stale' : (worst?.status ?? 'new'),
      message: worst
        ? findingOf(worst, results, all.at(-1)?.windowStart) + (isEdited ? '. The rule has changed since' : '')
        : '',
      score: ruleScore(results.map((result) => ({ ...result, accepted: result.accepted ?? 0 }))),
      scores: scores.get(id) ?? [],
    };
  });
  return rows.sort(byStatus);
}

export const byColumn = (rows: RuleRow[]): { column: string; rules: RuleRow[] }[] =>
  [...groupBy(rows, ({ column }) => column)].map(([column, rules]) => ({ column, rules }));

/** Names the window, unless it is only the newest that the finding is about. */
function findingOf(worst: NamedResult, results: NamedResult[], newest?: string | null): string {
  const message = inGroups(
    worst,
    results.filter(({ windowStart }) => windowStart === worst.windowStart),
  );
  const alike = distinct(
    results.filter(({ status }) => status === worst.status).map(({ windowStart }) => String(windowStart)),
  );
  if (!isTrouble(worst.status) || (alike.length === 1 && worst.windowStart === newest)) return message;
  const others = alike.length > 1 ? `. Also ${listed(alike.slice(1).map(windowInWords), 3)}` : '';
  return `Window ${windowInWords(String(worst.windowStart))}: ${message}${others}`;
}

function inGroups(worst: NamedResult, results: NamedResult[]): string {
  if (!worst.label) return worst.message;
  const alike = results.filter(({ status }) => status === worst.status).length;
  return worst.status === 'pass'
    ? `${alike} of ${results.length} groups pass`
    : `${alike} of ${results.length} groups. ${worst.label}: ${worst.message}`;
}
