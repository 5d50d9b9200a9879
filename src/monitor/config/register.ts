import type { Config, Task } from '../../definitions/config.js';
import { specOf, extentOf } from '../../definitions/measure.js';
import { BUILT_INS } from '../../engine/judge/built-in.js';
import { IncidentBook } from '../../events/incidents/incident-book.js';
import { insertAll, select, type Db } from '../../store/sql.js';
import { groupBy } from '../../support/collections.js';
import { StoredCheck, StoredTask } from '../entities.js';
import { slotAfter } from '../tasks/slots.js';

/** A task of the config, with the stable ids that its names stand for. */
export interface RegisteredTask {
  id: number;
  task: Task;
  checks: Map<string, { id: number; version: number }>;
}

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
export async function register(db: Db, config: Config, now: Date, held: Held): Promise<Map<string, RegisteredTask>> {
  const storedTasks = byName(await db.find(StoredTask));
  const storedChecks = groupBy(await db.find(StoredCheck), ({ taskId }) => taskId);
  const registered = new Map<string, RegisteredTask>();
  const scheduled = new Set(held.scheduledIds);
  for (const task of config.tasks.values()) {
    const { was = '' } = task.options;
    const stored = storedTasks.get(task.name) ?? (config.tasks.has(was) ? undefined : take(storedTasks, was));
    const id = stored && scheduled.has(stored.id) ? stored.id : await registerTask(db, task, stored, now);
    registered.set(task.name, {
      id,
      task,
      checks: await registerChecks(db, task, id, byName(storedChecks.get(id) ?? []), now),
    });
  }

  const live = [...registered.values()];
  await db.query('update tasks set retired = true, next_slot = null where not retired and id <> all($1)', [
    [...live.map(({ id }) => id), ...held.taskIds],
  ]);
  const checkIds = live.flatMap(({ checks }) => [...checks.values()].map(({ id }) => id));
  const retired = await select<{ id: number }>(
    db,
    'update checks set retired = true where not retired and id not in (select unnest($1::int[])) returning id',
    [[...checkIds, ...held.checkIds]],
  );
  const gone = await select<{ source: string }>(
    db,
    'select source from incidents where closed_at is null and source <> all($1)',
    [[...config.sources.keys(), ...held.sources]],
  );
  const book = await IncidentBook.load(
    db,
    retired.map(({ id }) => id),
    gone.map(({ source }) => source),
    now,
  );
  for (const incident of book.all())
    book.retire(incident, `The ${incident.source ? 'source' : 'rule'} was removed or disabled`);
  await book.save();
  return registered;
}

const byName = <T extends { name: string }>(items: T[]): Map<string, T> =>
  new Map(items.map((item) => [item.name, item]));

/** A former name can pass its history to one successor only. */
function take<T>(items: Map<string, T>, name: string): T | undefined {
  const item = items.get(name);
  items.delete(name);
  return item;
}

const differs = (stored: object, wanted: object): boolean =>
  Object.entries(wanted).some(
    ([key, value]) => JSON.stringify((stored as Record<string, unknown>)[key]) !== JSON.stringify(value),
  );

async function registerTask(
  db: Db,
  { name, options, timezone }: Task,
  stored: StoredTask | undefined,
  now: Date,
): Promise<number> {
  const { source, owner = null, schedule = null } = options;
  const wanted = { name, source, owner, schedule, timezone, retired: false };
  // A slot that is waiting stays, so that a restart loses none.
  const keepsSlot = stored && !differs(stored, { schedule, timezone, retired: false });
  const slot = keepsSlot ? {} : { nextSlot: schedule ? slotAfter({ schedule, timezone }, now) : null };
  if (!stored) return (await db.save(db.create(StoredTask, { ...wanted, ...slot }))).id;
  if (differs(stored, wanted)) await db.update(StoredTask, stored.id, { ...wanted, ...slot });
  return stored.id;
}

async function registerChecks(
  db: Db,
  task: Task,
  taskId: number,
  stored: Map<string, StoredCheck>,
  now: Date,
): Promise<RegisteredTask['checks']> {
  const all = [
    ...task.checks.map((check) => ({
      name: check.name,
      was: check.was,
      kind: check.kind.name,
      dimension: check.dimension,
      spec: specOf(check, task),
      extent: extentOf(check, task),
    })),
    ...Object.values(BUILT_INS).map(({ rule, kind, dimension }) => ({
      name: rule,
      was: undefined,
      kind,
      dimension,
      spec: {},
      extent: {},
    })),
  ];
  const rows = all.map(({ was = '', ...check }) => {
    const before = stored.get(check.name) ?? (all.some(({ name }) => name === was) ? undefined : take(stored, was));
    const isEdited = before && differs(before, { spec: check.spec, extent: before.extent && check.extent });
    const version = (before?.version ?? 1) + (isEdited ? 1 : 0);
    return { before, wanted: { ...check, taskId, version, retired: false } };
  });
  const changed = rows.filter(({ before, wanted }) => !before || differs(before, wanted));
  for (const { before, wanted } of changed) if (before) await db.update(StoredCheck, before.id, wanted);
  await insertAll(
    db,
    'checks',
    changed.filter(({ before }) => !before).map(({ wanted }) => wanted),
  );
  if (changed.length) {
    await db.query(
      'insert into check_versions select id, version, spec, $2, extent from checks where task_id = $1 on conflict do nothing',
      [taskId, now],
    );
    await db.query(
      'update check_versions v set extent = c.extent from checks c where c.id = v.check_id and c.task_id = $1 and v.extent is null',
      [taskId],
    );
  }
  const current = changed.length
    ? await select<StoredCheck>(db, 'select id, name, version from checks where task_id = $1', [taskId])
    : [...stored.values()];
  const names = new Set(all.map(({ name }) => name));
  return new Map(current.filter(({ name }) => names.has(name)).map(({ name, id, version }) => [name, { id, version }]));
}
