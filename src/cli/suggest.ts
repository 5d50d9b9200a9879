import { toYaml, withoutVariables } from '../definitions/export/to-yaml.js';
import { type ConfigFiles } from '../definitions/load/config-files.js';
import type { Section } from '../definitions/options.js';
import { selectTasks } from '../definitions/select-tasks.js';
import { suggestRules, type Suggestion, type Suggestions } from '../profiling/suggest-rules.js';
import { expectationOf } from '../profiling/suggest/expectation.js';
import { withSources } from '../sources/open-sources.js';
import { maskWith } from '../support/mask.js';
import { listed, plural } from '../support/wording.js';
import { stopSignal } from './common.js';
import type { ProfileOptions } from './profile.js';
import { withProgress } from './progress.js';
import { loadWithDashboard } from './store-view.js';

const setOf = (task: string): string => `${task}_suggested`;

export async function run([name = '']: string[], options: ProfileOptions): Promise<void> {
  const config = await loadWithDashboard(options, [name], (files) => withEmptySet(files, setOf(name)));
  const signal = stopSignal();
  const found = new Map<string, Suggestions>();
  for (const task of selectTasks(config.tasks.values(), [name])) {
    const suggestions = await withProgress((onProgress) =>
      withSources(config.sources, { signal, timeout: task.options.timeout }, (sources) =>
        suggestRules(task, config, { sources, now: new Date(), mask: maskWith(), sample: options.sample, onProgress }),
      ),
    );
    found.set(task.name, suggestions);
  }

  const all = [...found.values()].flatMap(({ rules }) => rules);
  const personal = [...found.values()].flatMap((suggestions) => suggestions.personal);
  const declared = personal.filter((column) => Object.hasOwn(config.root.fields, column));
  const fields = personal
    .filter((column) => !declared.includes(column))
    .map((column) => [column, { sensitive: true }] as const);
  const fragment = withoutVariables({
    ...(fields.length && { fields: Object.fromEntries(fields) }),
    rules: Object.fromEntries(all.map((one) => [one.name, { ...one.rule, description: expectationOf(one.rule) }])),
    ruleSets: Object.fromEntries([...found].map(([task, { rules }]) => [setOf(task), rules.map((one) => one.name)])),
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
