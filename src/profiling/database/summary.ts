import { sum } from '../../support/collections.js';
import { listed, plural } from '../../support/wording.js';
import type { Proposals } from './watch-tables.js';

const MOST_FINDINGS = 10;

/** What was found, a line each. */
export function summaryOf({ proposals, leftOut }: Proposals): string[] {
  const rules = proposals.flatMap(({ task, rules: own }) => own.map((rule) => ({ ...rule, task: task.name })));
  const timed = proposals.filter(({ load }) => load).length;
  const personal = sum(proposals.map((one) => one.personal.length));
  const partial = proposals.filter(({ isPartial }) => isPartial).map(({ table }) => table);
  const findings = rules.filter(({ finding }) => finding).map(({ task, finding }) => `  ${task}: ${finding}`);
  const more = findings.length - MOST_FINDINGS;
  return [
    proposals.length > 0 && `That is ${plural(rules.length, 'rule')} on ${plural(proposals.length, 'table')}.`,
    timed > 0 && `${plural(timed, 'table has', 'tables have')} a load time. The first run fills in the history.`,
    personal > 0 && `${plural(personal, 'column looks personal, and is', 'columns look personal, and are')} masked.`,
    partial.length > 0 && `Too large to read whole within --budget, and learned from a part: ${listed(partial, 10)}.`,
    ...[...leftOut].map(([table, reason]) => `${table} was left out: ${reason}`),
    proposals.length > 0 && (findings.length ? 'Wrong today:' : 'No rule that was tried fails today.'),
    ...findings.slice(0, MOST_FINDINGS),
    more > 0 && `  and ${more} more`,
  ].filter((line) => line !== false);
}
