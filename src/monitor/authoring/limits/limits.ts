import { type Config, type Task } from '../../../definitions/config.js';
import type { Section } from '../../../definitions/options.js';
import { OtherTeams } from '../../../events/incidents/sight.js';
import { namesOf } from '../../../fields/columns.js';
import { distinct, listOf } from '../../../support/collections.js';
import { Conflict, Forbidden } from '../../../support/errors.js';
import { withHiddenKept } from '../../config/access/bodies.js';
import { actionOfEvent } from '../../config/access/guarded-actions.js';
import { keyOfUsed, usesIn, usesOfIdle } from '../../config/access/uses.js';
import { DefinitionVersion } from '../../config/entities.js';
import type { ConfigSnapshot } from '../../config/snapshot.js';
import { keyOfNamed } from '../../config/versions.js';
import type { Change } from '../change.js';
import { nameIsTaken, NOT_THEIRS, refuseHiddenReferences, unknownName } from './faults.js';
import { refuseOthersChecks, refuseOthersHistory } from './history.js';
import { refuseClosedTables } from './tables.js';

/**
 * Throws unless the author may change what has, or last had, its name so far and its new one. Returns the change with
 * what they could not see.
 */
export function admitted(change: Change, holders: Map<string, DefinitionVersion>, seen: ConfigSnapshot): Change {
  const { access } = seen;
  if (!access.isLimited) return change;
  const { section, name, was = name } = change;
  const holderOf = (one: string): DefinitionVersion | undefined => holders.get(keyOfNamed({ section, name: one }));
  for (const one of distinct([was, name])) {
    const holder = holderOf(one);
    const level = holder ? access.definitions.of(holder.identity) : 'full';
    if (level === 'figures' && holder?.body && one === was) throw new OtherTeams();
    if (level !== 'full') throw new Conflict(nameIsTaken(one));
  }
  if (change.body) refuseHiddenReferences(change, seen);
  return { ...change, body: withHiddenKept(change, holderOf(was)?.body, access) };
}

/** What only the config with the changes in it can tell. Teams' tables are guarded against an admin's slip too. */
export function refuseOverreach(changes: Change[], after: Config, whole: ConfigSnapshot, seen: ConfigSnapshot): void {
  const { access } = seen;
  const saved = changes.filter(({ body }) => body);
  if (access.isLimited) {
    const uses = usesIn(after.root, after.entries);
    if (saved.some((one) => access.ofUses(uses.get(keyOfUsed(one)) ?? usesOfIdle(one, after.root)) !== 'full'))
      throw new Forbidden(NOT_THEIRS);
    const formerNames = new Map(
      saved.filter(({ section }) => section === 'tasks').map(({ name, was = name }) => [name, was]),
    );
    const before = new Map(whole.config.entries.map((task) => [task.name, task]));
    for (const task of after.entries.filter(({ origin }) => origin === 'dashboard')) {
      const former = before.get(formerNames.get(task.name) ?? task.name);
      if (formerNames.has(task.name)) refuseOthersHistory(task, seen);
      refuseOthersChecks(task, former, seen);
      refuseOthersActions(task, former, after, seen);
    }
  }
  refuseClosedTables(saved, after, whole);
}

/** Those of `defaults` are the config's own choice. */
function refuseOthersActions(
  { name, subscriptions }: Task,
  former: Task | undefined,
  { root }: Config,
  seen: ConfigSnapshot,
): void {
  const { access } = seen;
  const had = [
    ...namesOf(former?.subscriptions.map(({ action }) => action) ?? []),
    ...listOf(root.defaults.events).map(actionOfEvent),
  ];
  const foreign = subscriptions
    .map(({ action }) => action.name)
    .find((action) => !had.includes(action) && access.ofAction(action) !== 'full');
  if (foreign === undefined) return;
  if (access.ofAction(foreign) === 'figures')
    throw new Forbidden(`The action "${foreign}" is another team's, or runs one of its tasks.`);
  const isNamed = listOf((root.tasks[name] as Section).events)
    .map(actionOfEvent)
    .includes(foreign);
  throw isNamed ? unknownName(['tasks', name, 'events'], 'action', foreign, seen) : new Forbidden(NOT_THEIRS);
}
