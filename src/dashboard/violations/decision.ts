import type { Tally } from '../../monitor/violations/violation.repository.js';
import { InvalidInput, UserError } from '../../support/errors.js';
import { grouped, plural } from '../../support/wording.js';
import type { Question } from '../shell/forms/confirmation.js';
import type { DecisionForm } from './dto.js';

const INTENTS = ['accept', 'withdraw', 'assign', 'unassign'] as const;
export type Intent = (typeof INTENTS)[number];

/** Enter does not say in which box it was pressed, so it does what the text is for. */
export function intentOf({ intent: pressed, reason, to }: DecisionForm): Intent {
  const intent = INTENTS.find((one) => one === pressed) ?? (to ? 'assign' : 'accept');
  if (intent !== pressed && !reason === !to)
    throw new UserError(
      to
        ? 'There is both a reason and a name. Press Accept or Assign.'
        : 'Give a reason to accept, or a name to assign.',
    );
  if (intent === 'accept' && !reason) throw new InvalidInput('reason', 'Give a reason.');
  if (intent === 'assign' && !to) throw new InvalidInput('to', 'Give a name, or press Unassign.');
  return intent;
}

/** What will change. Undefined for rows that were ticked one by one and lose nothing. */
export function questionFor(intent: Intent, form: DecisionForm, tally: Tally): Question | undefined {
  const { all, reason, until, to } = form;
  const earlier = intent === 'accept' || intent === 'withdraw' ? tally.accepted : tally.assigned;
  if (intent === 'withdraw' || intent === 'unassign') {
    const [rows, isWithdrawal] = [plural(earlier, 'row'), intent === 'withdraw'];
    const line = isWithdrawal
      ? 'Their reasons and dates are dropped, and they count again from the next run.'
      : 'They will be assigned to nobody.';
    const title = isWithdrawal ? `Withdraw the acceptance of ${rows}?` : `Unassign ${rows}?`;
    return all && earlier ? { title, lines: [line], button: isWithdrawal ? 'Withdraw' : 'Unassign' } : undefined;
  }
  if (!all && !earlier) return undefined;
  const [button, outcome, already, loss] =
    intent === 'accept'
      ? ['Accept', `accepted until ${until}, for the reason "${reason}"`, 'accepted already', 'reason and date']
      : ['Assign', `assigned to ${to}`, 'assigned already', 'assignee'];
  const [isOne, fresh] = [earlier === 1, tally.count - earlier];
  const lines = [`${plural(fresh, 'row')} will be ${outcome}.`];
  if (earlier) lines.push(`${grouped(earlier)} ${isOne ? 'is' : 'are'} ${already}, and will be left as before.`);
  const option = {
    name: 'replace',
    label: `Replace the ${loss} of ${isOne ? 'that row' : `those ${grouped(earlier)}`} too`,
  };
  const title = fresh ? `${button} ${plural(fresh, 'row')}?` : `${isOne ? 'This row is' : 'These rows are'} ${already}`;
  return { title, lines, button, option: earlier ? option : undefined };
}
