import type { Task } from '../../definitions/config.js';
import { toYaml } from '../../definitions/export/to-yaml.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import type { StoredCheck } from '../../monitor/tasks/entities.js';
import type { Path } from '../../options/read.js';

interface Layer {
  place: string;
  yaml: string;
}

const PLACES: Record<string, string> = { rules: 'The rule', ruleSets: 'In the rule set', tasks: 'In the task' };

const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], root);

/** The rule as its authors wrote it: its own definition, and then each use that changes something. */
export function writtenRule(task: Task | undefined, stored: StoredCheck, snapshot: ConfigSnapshot): Layer[] {
  const places = task?.checks.find(({ name }) => name === stored.name)?.places ?? [];
  const layers = places.flatMap((path) => {
    const [section, name, ...rest] = path;
    const own = snapshot.fromDashboard.find((one) => one.section === section && one.name === name);
    const written = own ? valueAt(own.body, rest) : valueAt(snapshot.files.written, path);
    return written && typeof written === 'object'
      ? { place: `${PLACES[String(section)]} ${name}`, yaml: toYaml(written) }
      : [];
  });
  // Of a rule that is no longer in use, there is only what the store has kept.
  return layers.length ? layers : [{ place: 'As it was last run', yaml: toYaml(stored.spec.rule) }];
}
