import type { Config } from '../../definitions/config.js';
import type { BuiltFiles, Definition } from '../../definitions/edit/with-dashboard.js';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { OtherTeams } from '../../events/incidents/sight.js';
import { NotFound } from '../../support/errors.js';
import type { Mask } from '../../support/mask.js';
import { didYouMean } from '../../support/wording.js';
import { Access } from './access/access.js';
import type { Guards } from './access/guards.js';

/** The config at one moment. A run or a request takes one at its start, so that a reload cannot change it in between. */
export interface ConfigSnapshot {
  readonly config: Config;
  readonly files: BuiltFiles;
  readonly tasks: ReadonlyMap<string, RegisteredTask>;
  readonly tasksById: ReadonlyMap<number, RegisteredTask>;
  readonly mask: Mask;
  /** What links start with. */
  readonly baseUrl: string;
  /** The definitions made in the dashboard that are in use. */
  readonly fromDashboard: Definition[];
  /** Those that no longer fit the files, and why. */
  readonly unused: Definition[];
  readonly setAside: string[];
  /** The id of the newest version that the dashboard had saved. */
  readonly lastEdit: number;
  readonly guards: Guards;
  /** What the one who holds this snapshot may see and change. `seenBy` gives a visitor theirs. */
  readonly access: Access;
}

export function requireTask({ tasks }: ConfigSnapshot, name: string): RegisteredTask {
  const registered = tasks.get(name);
  if (!registered) throw new NotFound(`There is no enabled task "${name}". ${didYouMean(name, tasks.keys())}`);
  return registered;
}

/** For its rows, or to change it. */
export function requireOwnTask(snapshot: ConfigSnapshot, name: string): RegisteredTask {
  const registered = requireTask(snapshot, name);
  if (snapshot.access.ofTask(registered.id) !== 'full') throw new OtherTeams();
  return registered;
}
