import { otherTablesOf } from '../../definitions/bind/dated.js';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { hasName, selectable, passes } from '../../definitions/select-tasks.js';
import type { IncidentScope } from '../../events/incidents/incident.repository.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { distinct } from '../../support/collections.js';
import type { TaskQuery } from './dto.js';

/** The tasks that a page's filters leave. */
export function chosenTasks(
  { tasks }: ConfigSnapshot,
  { task: pattern, tag, owner }: Omit<TaskQuery, 'page' | 'limit'>,
): RegisteredTask[] {
  if (!pattern && !tag && !owner) return [...tasks.values()];
  const isNamed = pattern ? hasName(pattern) : (): boolean => true;
  const filter = { tag: tag ? [tag] : [], owner: owner ? [owner] : [] };
  return [...tasks.values()].filter(({ task }) => isNamed(selectable(task)) && passes(selectable(task), filter));
}

/** What those filters offer. */
export function choicesOf({ config }: ConfigSnapshot): { tags: string[]; owners: string[] } {
  const all = [...config.tasks.values()].map(selectable);
  return {
    tags: distinct(all.flatMap(({ tags }) => tags)).sort(),
    owners: distinct(all.flatMap(({ owners }) => owners)).sort(),
  };
}

/** The incidents that those filters leave. An outage is among them wherever it stops one of the tasks. */
export function incidentScope(snapshot: ConfigSnapshot, query: Omit<TaskQuery, 'page' | 'limit'>): IncidentScope {
  const within = snapshot.access.seen;
  if (!query.task && !query.tag && !query.owner) return { within };
  const chosen = chosenTasks(snapshot, query).map(({ task }) => task);
  const sources = chosen.flatMap(({ options, checks }) =>
    [options, ...checks.flatMap(otherTablesOf)].flatMap(({ source }) => source ?? []),
  );
  // A task that has been removed still has its incidents.
  const removed = query.task && !query.tag && !snapshot.tasks.has(query.task) ? [query.task] : [];
  return {
    within,
    tasks: [...chosen.map(({ name }) => name), ...removed],
    sources: distinct(sources),
    owner: query.owner,
  };
}
