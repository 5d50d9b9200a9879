import { DateTime } from 'luxon';
import type { Config, Task } from '../definitions/config.js';
import { timeWindowOf } from '../definitions/windows.js';
import { countryOf, holidaysOf } from '../rules/holidays.js';
import type { Table } from '../sources/source.js';
import { cached, withoutUndefined } from '../support/collections.js';
import { profileTask, type Profiling } from './profile-task.js';
import type { Profile } from './profile/profile.js';
import type { Findings } from './profile/table.js';
import { draftRowRules } from './suggest/drafts.js';
import { isEnforced } from './suggest/enforced.js';
import { loadTimeOf, rowsByDay } from './suggest/load-time.js';
import { rhythmOf, type Rhythm } from './suggest/rhythm.js';
import type { Draft } from './suggest/suggestion.js';
import { anomalyDrafts, basicDrafts, freshnessDraft } from './suggest/table-guards.js';

export interface Learned {
  profile: Profile;
  findings: Findings;
  table: Table;
  /** None repeats what the database enforces. They are yet to be tried on the source. */
  drafts: Draft[];
  /** Present if its rows say when they came, and still come. */
  load?: Rhythm & { field: string };
}

const countries = new Map<string, Promise<string | undefined>>();

/** Profiles a task, and drafts rules from that. With `mayGetWindow`, a load time is enough for anomalies. */
export async function learnTask(
  task: Task,
  config: Config,
  profiling: Profiling,
  mayGetWindow = false,
): Promise<Learned> {
  const { profile, findings, rowSet } = await profileTask(task, config, profiling);
  const name = task.options.table ?? task.name;
  const loadTime = loadTimeOf(name, findings.columns, profiling.now);
  const today = DateTime.fromJSDate(profiling.now, { zone: task.timezone });
  const window = timeWindowOf(task);
  const holidays =
    loadTime || window ? await cached(countries, task.timezone, () => countryOf(task.timezone)) : undefined;
  const rhythm = loadTime && rhythmOf(await rowsByDay(rowSet, loadTime, today), today, await holidaysOf(holidays));
  const load = loadTime && rhythm && { ...rhythm, field: loadTime.profile.name };
  const hasWindows = window ?? (mayGetWindow && load);
  const drafts = [
    ...basicDrafts(profile.rows),
    ...(load ? [freshnessDraft(load.field, load, holidays)] : []),
    ...(hasWindows ? anomalyDrafts(findings.columns, load?.typicalRows ?? 0, holidays) : []),
    ...draftRowRules(name, findings, loadTime),
  ].map((draft) => ({ ...draft, rule: withoutUndefined(draft.rule) }));
  const { table } = rowSet.table;
  return { profile, findings, table, load, drafts: drafts.filter((draft) => !isEnforced(draft, table)) };
}
