import { type Task } from '../../../definitions/config.js';
import { namesOf } from '../../../fields/columns.js';
import { distinct } from '../../../support/collections.js';
import { Conflict } from '../../../support/errors.js';
import type { ConfigSnapshot } from '../../config/snapshot.js';
import { nameIsTaken } from './faults.js';

/** A task takes over the stored history of its name, of its `was`, and with `tables` of the names below either. */
export function refuseOthersHistory(
  { name, options: { was, tables } }: Task,
  { guards, access }: ConfigSnapshot,
): void {
  const others = guards.tasks.filter(({ id }) => access.ofTask(id) !== 'full');
  const isOthers = (one: string): boolean =>
    others.some((task) => task.name === one || (tables && task.name.startsWith(`${one}.`)));
  if (isOthers(name)) throw new Conflict(nameIsTaken(name));
  if (was !== undefined && (isOthers(was) || access.definitions.ofNamed({ section: 'tasks', name: was }) !== 'full'))
    throw new Conflict(`The name "${was}" is taken, so it cannot stand under "was".`);
}

/** So does a rule, within its task. */
export function refuseOthersChecks(task: Task, former: Task | undefined, { guards, access }: ConfigSnapshot): void {
  const names = distinct([task.name, task.options.was, former?.name]).filter((name) => name !== undefined);
  const stored = guards.tasks.filter(
    ({ id, name }) =>
      access.ofTask(id) === 'full' &&
      names.some((one) => name === one || (task.options.tables && name.startsWith(`${one}.`))),
  );
  const others = new Set(
    stored.flatMap(({ checks }) => namesOf(checks.filter(({ id }) => access.ofCheck(id) !== 'full'))),
  );
  if (!others.size) return;
  const own = task.checks.filter(({ options }) => access.ofOwners(options.owner) === 'full');
  const had = new Set(former?.options.enabled ? former.checks.flatMap(({ name, was }) => [name, was]) : []);
  const taken = own.flatMap(({ name, was }) => [name, was ?? name]).find((name) => others.has(name) && !had.has(name));
  if (taken) throw new Conflict(nameIsTaken(taken));
}
