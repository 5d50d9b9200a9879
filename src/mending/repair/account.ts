import type { Window } from '../../definitions/windows.js';
import { sum } from '../../support/collections.js';
import { grouped, plural, windowInWords } from '../../support/wording.js';
import type { Outcome, Reason } from './settle.js';

const WHY: Record<Reason, string> = {
  accepted: 'accepted',
  unproposed: 'with no value to propose',
  ambiguous: 'with a missing or repeated key',
  disputed: 'where no proposed value passes every rule',
  outvoted: 'that only values filled in by this repair would overrule',
};

function inWords({ mender, changed, left }: Outcome): string {
  const reasons = Object.entries(left).map(([reason, count]) => `${grouped(count)} ${WHY[reason as Reason]}`);
  const still = reasons.length
    ? `, and leaves ${grouped(sum(Object.values(left)))} failing: ${reasons.join(', ')}`
    : '';
  return `${mender.check.name} changes ${mender.target.name} in ${plural(changed, 'row')}${still}.`;
}

/** Its SQL ran on the source, before any change. */
function staleness({ mender }: Outcome, all: Outcome[]): string[] {
  const cause = all.find(
    (other) => other.mender !== mender && other.changed && mender.indirect.includes(other.mender.target.name),
  );
  if (!cause) return [];
  return [
    `${mender.check.name} reads ${cause.mender.target.name} through SQL or a part, and has not seen its new values. A second repair may find more.`,
  ];
}

/** What a repair does and leaves undone, one sentence to a line. It holds no value. */
export function accountOf(outcomes: Outcome[], windows: Window[] = []): string[] {
  const [first, last] = [windows[0], windows.at(-1)].map((window) => window && windowInWords(window.label));
  return [
    ...(first
      ? [first === last ? `It covers the window ${first}.` : `It covers the windows from ${first} to ${last}.`]
      : []),
    ...outcomes.map(inWords),
    ...outcomes.flatMap((outcome) => staleness(outcome, outcomes)),
  ];
}
