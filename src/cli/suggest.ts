import { toYaml, withoutVariables } from '../definitions/export/to-yaml.js';
import { type ConfigFiles } from '../definitions/load/config-files.js';
import type { Section } from '../definitions/options.js';
import { selectTasks } from '../definitions/select-tasks.js';
import { namesOf } from '../fields/columns.js';
import type { Profile } from '../profiling/profile/profile.js';
import { suggestRules, type Suggestion, type Suggestions } from '../profiling/suggest-rules.js';
import { expectationOf } from '../profiling/suggest/expectation.js';
import { sensitiveFields } from '../profiling/suggest/personal.js';
import { withSources } from '../sources/open-sources.js';
import { UserError } from '../support/errors.js';
import { maskWith } from '../support/mask.js';
import { listed, plural } from '../support/wording.js';
import { stopSignal } from './common.js';
import type { ProfileOptions } from './profile.js';
import { withProgress } from './progress.js';
import { loadWithDashboard } from './store-view.js';
import { suggestNew } from './suggest-new.js';

const setOf = (task: string): string => `${task}_suggested`;

export async function run(
  [name]: string[],
  options: ProfileOptions & { new?: boolean; budget: string },
): Promise<void> {
  if ((name === undefined) !== !!options.new)
    throw new UserError('Name a task, or pass --new for all that has come since.');
  if (name === undefined) return suggestNew(options);
  const config = await loadWithDashboard(options, [name], (files) => withEmptySet(files, setOf(name)));
  const signal = stopSignal();
  const found = new Map<string, Suggestions & { profile: Profile }>();
  for (const task of selectTasks(config.tasks.values(), [name])) {
    const suggestions = await withProgress((onProgress) =>
      withSources(config.sources, { signal, timeout: task.options.timeout, snapshot: true }, (sources) =>
        suggestRules(task, config, { sources, now: new Date(), mask: maskWith(), sample: options.sample, onProgress }),
      ),
    );
    found.set(task.name, suggestions);
  }

  const all = [...found.values()].flatMap(({ rules }) => rules);
  const taken = Object.keys(config.root.fields);
  const masking = [...found].map(([task, { personal, rules, profile }]) => ({
    set: setOf(task),
    names: rules.map((one) => one.name),
    ...sensitiveFields(task, personal, [...namesOf(profile.columns), ...taken]),
  }));
  const wanted = masking.flatMap(({ fields }) => Object.entries(fields));
  const declared = wanted.map(([field]) => field).filter((field) => taken.includes(field));
  const fields = wanted.filter(([field]) => !declared.includes(field));
  // A file that is included cannot add to a task's bindings, but one that a rule has holds for its task too.
  const membersOf = ({ names, bind }: (typeof masking)[number]): unknown[] =>
    Object.keys(bind).length ? names.map((use) => ({ use, bind })) : names;
  const fragment = withoutVariables({
    ...(fields.length && { fields: Object.fromEntries(fields) }),
    rules: Object.fromEntries(all.map((one) => [one.name, { ...one.rule, description: expectationOf(one.rule) }])),
    ruleSets: Object.fromEntries(masking.map((one) => [one.set, membersOf(one)])),
  });
  const reasons = all.map((one) => ({ path: ['rules', one.name], text: describe(one) }));
  const heading = `# Save this to a file, add the file to "include", and add ${listed([...found.keys()].map(setOf))} to the task's rules.\n`;
  console.log(options.json ? JSON.stringify(fragment, null, 2) : heading + toYaml(fragment, reasons).trimEnd());
  if (declared.length)
    console.error(`These fields look personal; consider "sensitive: true": ${listed(declared, 20)}.`);
}

const describe = ({ reason, flagged }: Suggestion): string =>
  flagged === null ? reason : `${reason} It flagged ${plural(flagged, 'row')} when it was suggested.`;

/** The task may already name the set that is about to be written, to a file that the shell has just emptied. */
function withEmptySet(files: ConfigFiles, name: string): ConfigFiles {
  const ruleSets = { [name]: [], ...(files.document.ruleSets as Section) };
  return { ...files, document: { ...files.document, ruleSets } };
}
