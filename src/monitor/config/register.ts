import type { Config, Task } from '../../definitions/config.js';
import { dependenciesOf } from '../../definitions/dependencies.js';
import { specOf, extentOf, decisive } from '../../definitions/measure.js';
import { type RegisteredTask, checkIdsOf } from '../../definitions/registered-task.js';
import { BUILT_INS } from '../../engine/judge/built-in.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import { OpenIncidents } from '../../events/incidents/open-incidents.js';
import { type Db } from '../../store/sql.js';
import { groupBy } from '../../support/collections.js';
import { CheckVersionRepository } from '../tasks/check-version.repository.js';
import { CheckRepository } from '../tasks/check.repository.js';
import type { NameParts, StoredCheck, StoredTask } from '../tasks/entities.js';
import { slotAfter } from '../tasks/slots.js';
import { TaskRepository } from '../tasks/task.repository.js';
import { Identities } from './identities.js';

/** What other live processes run. */
export interface Held {
  taskIds: number[];
  checkIds: number[];
  sources: string[];
  /** The tasks whose schedule is theirs to set. */
  scheduledIds: number[];
}

/**
 * Brings the stored tasks and checks in line with a config. What has gone is retired, unless it is `held`, and keeps its
 * history.
 */
export async function register(
  db: Db,
  config: Config,
  identities: Identities,
  now: Date,
  held: Held,
): Promise<Map<string, RegisteredTask>> {
  const [tasks, checks] = [new TaskRepository(db), new CheckRepository(db)];
  const before = await tasks.find();
  const all = [...config.tasks.values()].map((task) => ({
    task,
    name: task.name,
    was: task.options.was,
    nameParts: identities.ofTask(task),
  }));
  const { rowOf, displaced } = identities.match(all, before);
  await tasks.updateEach(displaced);
  const storedChecks = groupBy(await checks.find(), ({ taskId }) => taskId);
  const registered = new Map<string, RegisteredTask>();
  const scheduled = new Set(held.scheduledIds);
  for (const { task, nameParts } of all) {
    const stored = rowOf.get(task.name);
    const id = stored && scheduled.has(stored.id) ? stored.id : await registerTask(tasks, task, nameParts, stored, now);
    registered.set(task.name, {
      id,
      task,
      checks: await registerChecks(db, task, id, identities, storedChecks.get(id) ?? [], now),
    });
  }

  const live = [...registered.values()];
  const storedUpstream = new Map(before.map(({ id, upstream }) => [id, upstream.join()]));
  const idsOf = (names: string[]): number[] => names.flatMap((name) => registered.get(name)?.id ?? []);
  await tasks.updateEach(
    live
      .map(({ id, task }) => ({ id, upstream: idsOf(dependenciesOf(config).allOf(task.name, 'upstream')) }))
      .filter(({ id, upstream }) => !scheduled.has(id) && upstream.join() !== (storedUpstream.get(id) ?? '')),
  );
  await tasks.retireOthers([...live.map(({ id }) => id), ...held.taskIds]);
  const retired = await checks.retireOthers([...live.flatMap(checkIdsOf), ...held.checkIds]);
  const incidents = new IncidentRepository(db);
  const gone = (await incidents.troubledSources()).filter(
    (name) => !config.sources.has(name) && !held.sources.includes(name),
  );
  const open = new OpenIncidents(await incidents.lockOpen(retired, gone), now);
  for (const incident of open.all())
    open.retire(incident, `The ${incident.source ? 'source' : 'rule'} was removed or disabled`);
  await incidents.saveChanges(open.takeChanges());
  return registered;
}

const differs = (stored: object, wanted: object): boolean =>
  Object.entries(wanted).some(
    ([key, value]) => JSON.stringify((stored as Record<string, unknown>)[key]) !== JSON.stringify(value),
  );

async function registerTask(
  tasks: TaskRepository,
  { name, options, timezone }: Task,
  nameParts: NameParts | null,
  stored: StoredTask | undefined,
  now: Date,
): Promise<number> {
  const { source, owner = null, schedule = null } = options;
  const wanted = { name, nameParts, source, owner, schedule, timezone, retired: false };
  // A slot that is waiting stays, so that a restart loses none.
  const keepsSlot = stored && !differs(stored, { schedule, timezone, retired: false });
  const slot = keepsSlot ? {} : { nextSlot: schedule ? slotAfter({ schedule, timezone }, now) : null };
  if (!stored) return (await tasks.save({ ...wanted, ...slot })).id;
  if (differs(stored, wanted)) await tasks.update(stored.id, { ...wanted, ...slot });
  return stored.id;
}

async function registerChecks(
  db: Db,
  task: Task,
  taskId: number,
  identities: Identities,
  stored: StoredCheck[],
  now: Date,
): Promise<RegisteredTask['checks']> {
  const own = task.checks.map((check) => {
    const { name, was, kind, dimension } = check;
    return {
      name,
      was,
      nameParts: identities.ofCheck(check),
      kind: kind.name,
      dimension,
      spec: specOf(check, task),
      extent: extentOf(check, task),
    };
  });
  const blank = { was: undefined, nameParts: null, spec: {}, extent: {} };
  const all = [
    ...own,
    ...Object.values(BUILT_INS).map(({ rule: name, ...identity }) => ({ name, ...identity, ...blank })),
  ];
  const { rowOf, displaced } = identities.match(all, stored);
  const rows = all.map(({ was, ...check }) => {
    const before = rowOf.get(check.name);
    const isEdited =
      before &&
      differs(
        { ...before, spec: decisive(before.spec) },
        { spec: decisive(check.spec), extent: before.extent && check.extent },
      );
    const version = (before?.version ?? 1) + (isEdited ? 1 : 0);
    return { before, wanted: { ...check, taskId, version, retired: false } };
  });
  const changed = rows.filter(({ before, wanted }) => !before || differs(before, wanted));
  const checks = new CheckRepository(db);
  await checks.updateEach(displaced);
  await checks.updateEach(changed.flatMap(({ before, wanted }) => (before ? { id: before.id, ...wanted } : [])));
  await checks.insertAll(changed.flatMap(({ before, wanted }) => (before ? [] : wanted)));
  if (changed.length) await new CheckVersionRepository(db).record(taskId, now);
  const current = changed.length ? await checks.findBy({ taskId }) : stored;
  const names = new Set(all.map(({ name }) => name));
  return new Map(current.filter(({ name }) => names.has(name)).map(({ name, id, version }) => [name, { id, version }]));
}
