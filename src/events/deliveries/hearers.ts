import { isNamedIn, type ActionDefinition } from '../../actions/action.js';
import { audienceOf } from './audience.js';
import type { Delivery } from './entities.js';
import type { Standing } from './standing.js';

/** A delivery that is queued or running, with the incidents whose trouble it tells. */
export interface Underway extends Pick<Delivery, 'id' | 'action' | 'recipient' | 'addressed'> {
  incidents: number[];
}

/** Someone that a message is for: a mail address, or else the action itself. */
export interface Hearer {
  name: string;
  action: ActionDefinition;
  /** What other deliveries are still bringing to the address. */
  owed: Underway[];
}

/** Stands in the hearings of incidents that are older than the record of who heard. */
const EVERYONE = '*';

export const recipientsOf = (action?: ActionDefinition): string[] | undefined =>
  action?.type.recipients?.(action.options);

/** Nobody, unless the action sends messages. */
export function hearersOf(
  delivery: Delivery,
  actions: ReadonlyMap<string, ActionDefinition>,
  underway: Underway[],
): Hearer[] {
  const action = actions.get(delivery.action);
  if (!action?.type.isMessage) return [];
  const addressesOf = (one: Delivery | Underway): string[] | undefined =>
    audienceOf(one, recipientsOf(actions.get(one.action))).now;
  const owedTo = (address: string): Underway[] =>
    underway.filter((one) => addressesOf(one)?.some((other) => other.toLowerCase() === address.toLowerCase()));
  return (
    addressesOf(delivery)?.map((name) => ({ name, action, owed: owedTo(name) })) ?? [
      { name: action.name, action, owed: [] },
    ]
  );
}

/** Whether an incident's recovery would be the first that they hear of it, and they have not asked for that. */
function hasMissed({ name, action }: Hearer, { told, heardBy, missedBy }: Standing): boolean {
  if (missedBy.includes(name.toLowerCase())) return true;
  // An action's addresses may have changed since it was told. One that was never told wants recoveries alone.
  const mayBeNew = !!action.type.recipients && isNamedIn(action, told);
  return mayBeNew && !heardBy.includes(name.toLowerCase()) && !heardBy.includes(EVERYONE);
}

/** Whether they have missed the failure that a recovery ends, or the next one has overtaken it. */
export const isMisleading = (hearer: Hearer, standing: Standing): boolean =>
  hasMissed(hearer, standing) || standing.heardAgainBy.includes(hearer.name.toLowerCase());

/** The delivery that an incident's recovery must not overtake. */
export const aheadOf = ({ owed }: Hearer, incident: number): Underway | undefined =>
  owed.find(({ incidents }) => incidents.includes(incident));
