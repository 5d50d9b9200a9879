import type { Config, Team } from '../../../definitions/config.js';
import type { Definition } from '../../../definitions/edit/with-dashboard.js';
import type { Claimed } from '../../../definitions/fence/claim.js';
import type { RegisteredTask } from '../../../definitions/registered-task.js';
import { SettingRepository } from '../../../store/setting.repository.js';
import type { Db } from '../../../store/sql.js';
import { groupBy, memoized } from '../../../support/collections.js';
import { CheckRepository } from '../../tasks/check.repository.js';
import { TaskRepository } from '../../tasks/task.repository.js';
import { DefinitionVersionRepository } from '../definition-version.repository.js';
import { claimsOf } from './claims.js';
import { keepersInFiles } from './fences.js';
import { guardedActions, type GuardedAction } from './guarded-actions.js';
import { guardedDefinitions, type GuardedDefinition, type Memory } from './guarded-definitions.js';
import { knownSources, listedBy, toRemember, type RememberedSource, type Surveys } from './known-sources.js';
import { teamsOf, useOf, type Teams, type Use } from './policy.js';
import { SourceAddresses } from './source-addresses.js';
import { withPresent, type PlacedTenure, type TaskState } from './tenures.js';
import type { History } from './trails.js';

interface GuardedTask {
  id: number;
  name: string;
  source: string;
  isRetired: boolean;
  use: Use;
  checks: { id: number; name: string; isRetired: boolean; use: Use }[];
}

/** Who answers for each thing in the config and the store, retired or not. It is empty while no owner has groups. */
export interface Guards extends Claimed {
  teams: Teams;
  definitions: GuardedDefinition[];
  actions: ReadonlyMap<string, GuardedAction>;
  tenures: PlacedTenure[];
  /** That of this load. */
  moment: number;
  addresses: SourceAddresses;
  tasks: GuardedTask[];
}

export const NO_GUARDS: Guards = {
  teams: new Map(),
  definitions: [],
  actions: new Map(),
  tenures: [],
  moment: 0,
  claims: [],
  sources: new Map(),
  addresses: new SourceAddresses(new Map(), {}),
  tasks: [],
};
const SETTING = 'teams';

interface Kept {
  teams: Record<string, Team>;
  memory: Memory;
  tenures: PlacedTenure[];
  actions: Record<string, GuardedAction>;
  histories: Record<string, History>;
  sources: Record<string, RememberedSource>;
  moment: number;
}

/** Of each task's definition, by its identity, be it from `defaults`. Empty while no owner has groups. */
export async function lastOwnersOf(db: Db): Promise<Map<number, string | undefined>> {
  const { memory = {} } = (await new SettingRepository(db).get<Kept>(SETTING)) ?? {};
  return new Map(Object.entries(memory).map(([identity, { owner }]) => [Number(identity), owner]));
}

/** Before the config's tasks are registered, and so without them. */
export async function guardsOf(db: Db, config: Config, setAside: Definition[], surveys: Surveys): Promise<Guards> {
  const settings = new SettingRepository(db);
  const kept = await settings.get<Kept>(SETTING);
  const teams = teamsOf(config, kept?.teams ?? {});
  if (!teams.size) {
    if (kept) await settings.delete({ key: SETTING });
    return NO_GUARDS;
  }
  const moment = 1 + (kept?.moment ?? 0);
  const addresses = new SourceAddresses(config.sources, kept?.histories ?? {}, moment, surveys);
  const sources = knownSources(surveys, addresses, kept?.sources ?? {}, moment);
  const stored = await new TaskRepository(db).find({ select: { id: true, nameParts: true, owner: true } });
  const { guarded, memory } = guardedDefinitions({
    definitions: await new DefinitionVersionRepository(db).everDefined(),
    config,
    setAside,
    listedBy: (source) => listedBy(source, surveys, addresses, sources),
    memory: kept?.memory ?? {},
    storedOwners: new Map(stored.map(({ nameParts, owner }) => [nameParts?.[1], owner])),
  });
  const actions = guardedActions(config, kept?.actions ?? {});
  const tenures = withPresent(kept?.tenures ?? [], statesOf(guarded), teams, moment);
  await settings.set(SETTING, {
    teams: Object.fromEntries(teams),
    memory,
    tenures,
    actions: Object.fromEntries(actions),
    histories: Object.fromEntries(addresses.all),
    sources: Object.fromEntries([...sources].map(([name, source]) => [name, toRemember(source)])),
    moment,
  } satisfies Kept);
  const claims = claimsOf(tenures, addresses, sources);
  return { teams, definitions: guarded, actions, tenures, moment, claims, sources, addresses, tasks: [] };
}

const statesOf = (definitions: GuardedDefinition[]): TaskState[] =>
  definitions.flatMap(({ identity: task, owner, origin, isDeleted, placedId: edit, place }) =>
    place ? { task, owner, origin, isDeleted, edit, place } : [],
  );

/** A task that does not run goes by the owner that its definition has now, or had last. */
export async function withStoredTasks(db: Db, guards: Guards, registered: Iterable<RegisteredTask>): Promise<Guards> {
  if (!guards.teams.size) return guards;
  const running = new Map([...registered].map(({ id, task }) => [id, task.options]));
  const definitions = new Map(guards.definitions.map((one) => [one.identity as number | undefined, one]));
  const checks = groupBy(await new CheckRepository(db).owners(), ({ taskId }) => taskId);
  const tasks = (await new TaskRepository(db).find()).map((stored): GuardedTask => {
    const { id, name, source, retired, nameParts } = stored;
    const definition = definitions.get(nameParts?.[1]);
    const { owner } = running.get(id) ?? (retired ? definition : undefined) ?? stored;
    // An open pattern of the files goes on checking a team's table, and what it finds there is the team's.
    const table = definition?.origin === 'file' && !guards.teams.has(String(owner)) && nameParts?.[2].slice(1);
    const keepers = table
      ? guards.addresses
          .standingFor(source)
          .flatMap((one) => (one.source ? keepersInFiles(guards, one.source.name, table) : []))
      : [];
    const use = useOf(owner, ...keepers);
    const own = (checks.get(id) ?? []).map((check) => ({ ...check, use: useOf(...use, check.owner) }));
    return { id, name, source, isRetired: retired, use, checks: own };
  });
  return { ...guards, tasks };
}

const tasksByName = memoized(({ tasks }: Guards) => new Map(tasks.map((task) => [task.name, task])));

/** Undefined for a name that nothing has now. It may be a former one of anything. */
export function useOfNamed(guards: Guards, task: string, rule?: string): Use | undefined {
  const found = tasksByName(guards).get(task);
  return rule === undefined ? found?.use : found?.checks.find(({ name }) => name === rule)?.use;
}
