import { pathInWords } from '../../../definitions/bind/build-config.js';
import { VERSIONED_SECTIONS, type VersionedSection } from '../../../definitions/config.js';
import { SECTION_NOUNS, withReferences } from '../../../definitions/edit/references.js';
import { ConfigError } from '../../../definitions/load/config-files.js';
import { BUILT_IN_METRICS } from '../../../metrics/metrics.js';
import type { Path, Problem } from '../../../options/read.js';
import { distinct } from '../../../support/collections.js';
import { didYouMean } from '../../../support/wording.js';
import type { ConfigSnapshot } from '../../config/snapshot.js';
import type { Change } from '../change.js';

export const nameIsTaken = (name: string): string => `"${name}" already exists. Choose another name.`;

const NOUNS_OF_UNKNOWN: Partial<Record<VersionedSection, string>> = {
  rules: 'rule or rule set',
  ruleSets: 'rule or rule set',
};
export const NOT_THEIRS =
  'That would change what another team answers for, or give it something: by an "owner" that you are no member of, or by a name that its tasks use. Ask one of its members, or an admin.';
const DOES_NOT_FIT = "does not fit with another team's definitions. Choose another name, or ask an admin.";

/** The fault of a config, as it would be if nothing were hidden in it. */
export function faultAsSeen(error: Error, seen: ConfigSnapshot): Error {
  if (!(error instanceof ConfigError) || !seen.access.hidesAny) return error;
  return configError(error.problems.map((problem) => problemAsSeen(problem, seen)));
}

/** What a name gets that stands for nothing. */
export const unknownName = (path: Path, what: string, name: string, seen: ConfigSnapshot): ConfigError =>
  configError([{ path, message: unknown(what, name, seen) }]);

export function refuseHiddenReferences(change: Change, seen: ConfigSnapshot): void {
  withReferences(change, (name, sections) => {
    const section = sections.find((one) => seen.access.definitions.isHidden({ section: one, name }));
    if (!section) return name;
    const place = change.section === 'tasks' ? [section === 'tasks' ? 'dependsOn' : 'rules'] : [];
    throw unknownName(
      [change.section, change.name, ...place],
      NOUNS_OF_UNKNOWN[section] ?? SECTION_NOUNS[section],
      name,
      seen,
    );
  });
}

function unknown(what: string, name: string, seen: ConfigSnapshot): string {
  const { tasks, rules, ruleSets, actions, metrics, fieldSets } = seen.config.root;
  const choices: Record<string, string[]> = {
    task: Object.keys(tasks),
    'rule or rule set': Object.keys({ ...rules, ...ruleSets }),
    action: Object.keys(actions),
    metric: [...BUILT_IN_METRICS, ...Object.keys(metrics)],
    'field set': Object.keys(fieldSets),
  };
  return `names the unknown ${what} "${name}". ${didYouMean(name, choices[what] ?? [])}`;
}

function problemAsSeen({ path, message }: Problem, seen: ConfigSnapshot): Problem {
  const isHidden = (name: unknown, sections: readonly unknown[] = VERSIONED_SECTIONS): boolean =>
    VERSIONED_SECTIONS.some(
      (section) => sections.includes(section) && seen.access.definitions.isHidden({ section, name: String(name) }),
    );
  if (isHidden(path[1], [path[0]])) return { path: [], message: DOES_NOT_FIT };
  const [, what, name] = /^names the unknown (task|rule or rule set|action|metric) "(.*?)"\. /s.exec(message) ?? [];
  if (what && name !== undefined) return { path, message: isHidden(name) ? DOES_NOT_FIT : unknown(what, name, seen) };
  const mentioned = [...message.split('"').filter((_, index) => index % 2), ...message.split(/: | → |\.(?: |$)/)];
  return { path, message: mentioned.some((one) => isHidden(one)) ? DOES_NOT_FIT : message };
}

function configError(problems: Problem[]): ConfigError {
  return new ConfigError(distinct(problems.map(({ path, message }) => `${pathInWords(path)} ${message}`)), problems);
}
