import type { ActionDefinition } from '../../../actions/action.js';
import type { MayName } from '../../../events/deliveries/discreet.js';
import type { ConfigSnapshot } from '../snapshot.js';
import { useOfNamed } from './guards.js';

/** A private task is named to an action that hears of it anyway, or in a message about a task of the same owner. */
export function mayNameTo({ name: action }: ActionDefinition, { guards, config }: ConfigSnapshot): MayName {
  const isPrivate = (owner: string): boolean => !!guards.teams.get(owner)?.private;
  if (![...guards.teams.keys()].some(isPrivate)) return () => true;
  return (task, rule, about) => {
    const own = (about && useOfNamed(guards, about.task, about.rule)) ?? [];
    const isHeard = config.tasks
      .get(task)
      ?.subscriptions.some((one) => one.action.name === action && (!rule || !one.checks || one.checks.includes(rule)));
    return !!isHeard || !!useOfNamed(guards, task, rule)?.every((owner) => !isPrivate(owner) || own.includes(owner));
  };
}
