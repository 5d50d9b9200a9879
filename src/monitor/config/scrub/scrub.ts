import type { Config } from '../../../definitions/config.js';
import type { RegisteredTask } from '../../../definitions/registered-task.js';
import { DeliveryRepository } from '../../../events/deliveries/delivery.repository.js';
import { IncidentRepository } from '../../../events/incidents/incident.repository.js';
import { looseName } from '../../../fields/columns.js';
import { maskedProfile } from '../../../profiling/profile-task.js';
import type { ColumnProfile } from '../../../profiling/profile/profile.js';
import { SettingRepository } from '../../../store/setting.repository.js';
import { storable, type Db } from '../../../store/sql.js';
import type { Store } from '../../../store/store.js';
import { inTurn } from '../../../support/collections.js';
import type { Mask } from '../../../support/mask.js';
import { ProfileRepository } from '../../results/profile.repository.js';
import { ResultRepository } from '../../results/result.repository.js';
import { CheckRepository } from '../../tasks/check.repository.js';
import { TaskRepository } from '../../tasks/task.repository.js';
import type { ConfigSnapshot } from '../snapshot.js';
import { scrubCheck } from './checks.js';
import { addedTo, declarationsOf, testFor, type Declaration } from './declarations.js';
import { maskedNotice, type Exposure } from './masking.js';
import { pastBindings } from './readings.js';

/** Masks or drops what the store holds of columns that have become sensitive since the last config. */
export async function scrubNewlySensitive(db: Db, config: Config, mask: Mask): Promise<void> {
  const declarations = declarationsOf(config);
  const settings = new SettingRepository(db);
  const added = addedTo((await settings.get<Declaration[]>('sensitive')) ?? declarations, declarations);
  await settings.set('sensitive', declarations);
  if (added.length) await scrub(db, config, added, mask);
}

/**
 * The same for what only a run can find: columns that are sensitive through a view, an alias or another task's table.
 * Returns whether the task's history held any of them.
 */
export async function scrubDerived(
  store: Store,
  { config, mask }: ConfigSnapshot,
  { id, task }: RegisteredTask,
  masked: string[],
): Promise<boolean> {
  const derived = masked.map(looseName).filter((column) => !task.naming.sensitiveColumns.includes(column));
  const key = `sensitive in task ${id}`;
  const known = (await new SettingRepository(store.db).get<string[]>(key)) ?? [];
  if (derived.join() === known.join()) return false;
  // In the task's earlier tables and queries, the same name may have been another column.
  const { source, table, query } = task.options;
  const added = derived
    .filter((column) => !known.includes(column))
    .map((column) => ({ column, source, table: table ?? query, isExact: true }));
  return store.transaction(async (db) => {
    await new SettingRepository(db).set(key, derived);
    return added.length > 0 && scrub(db, config, added, mask, task.name);
  });
}

async function scrub(db: Db, config: Config, declarations: Declaration[], mask: Mask, only?: string): Promise<boolean> {
  const added = { declarations, sources: config.sources };
  const isAffected = (task: string): boolean => only === undefined || task === only;
  const checks = (await new CheckRepository(db).contents()).filter(({ task }) => isAffected(task));
  const remembered = await pastBindings(db);
  const found = await inTurn(checks, (check) => {
    // A store from before bindings were kept has only the config to go by.
    const past = remembered[check.taskId] ?? [{ bind: config.tasks.get(check.task)?.naming.bind ?? {}, since: '' }];
    return scrubCheck(db, check, past, added, mask);
  });
  const exposures = found.filter((one) => one.hasLabels || one.hasValue || one.hasKeys || one.hasCauses);
  await scrubDeliveries(db, exposures);
  const tasks = new TaskRepository(db);
  for (const { id, name, source, progress } of (await tasks.find()).filter(({ name }) => isAffected(name))) {
    const on = checks.find(({ task, versions }) => task === name && versions.at(-1)?.spec.on)?.versions.at(-1)?.spec.on;
    if (!progress.watermark?.columns.some(testFor(added, config.tasks.get(name)?.options ?? on ?? { source }, {})))
      continue;
    await tasks.update(id, { progress: { cut: progress.cut } });
    for (const check of checks.filter(({ taskId }) => taskId === id))
      await new ResultRepository(db).dropRowsSql(check.id);
  }
  const profiles = new ProfileRepository(db);
  for (const { id, task } of (await profiles.listAll()).filter((one) => isAffected(one.task))) {
    // It may have been taken of any table or query that the task has had.
    const former = checks
      .filter((check) => check.task === task)
      .flatMap(({ versions }) => versions.map(({ spec }) => spec.on));
    const tests = [config.tasks.get(task)?.options, ...former].map((on) => testFor(added, on ?? {}, {}));
    await scrubProfile(profiles, id, (column) => tests.some((test) => test(column)), mask);
  }
  return exposures.length > 0;
}

async function scrubDeliveries(db: Db, exposures: Exposure[]): Promise<void> {
  if (!exposures.length) return;
  const deliveries = new DeliveryRepository(db);
  const checkIds = await new IncidentRepository(db).checksByIncident(exposures.map(({ checkId }) => checkId));
  for (const { id } of await deliveries.find({ select: { id: true } })) {
    const stored = await deliveries.findOneBy({ id });
    const notice = stored && maskedNotice(stored.notice, exposures, checkIds);
    if (notice && storable(notice) !== storable(stored.notice))
      await deliveries.updateEach([{ id, notice, output: null }]);
  }
}

async function scrubProfile(
  profiles: ProfileRepository,
  id: number,
  isSensitive: (field: string) => boolean,
  mask: Mask,
): Promise<void> {
  const stored = await profiles.findOneBy({ id });
  const isExposed = ({ name, partOf = [] }: ColumnProfile): boolean => [name, ...partOf].some(isSensitive);
  if (!stored?.profile.columns.some(isExposed)) return;
  const { profile, suggestions } = stored;
  const columns = profile.columns.map((column) =>
    isExposed(column) && !column.isPersonal ? maskedProfile({ ...column, isPersonal: true }, mask) : column,
  );
  const rules = suggestions.rules.filter(
    ({ rule }) => ![rule.field, rule.fields].flat().some((field) => isSensitive(String(field))),
  );
  await profiles.updateEach([{ id, profile: { ...profile, columns }, suggestions: { ...suggestions, rules } }]);
}
