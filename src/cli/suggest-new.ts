import { existsSync } from 'node:fs';
import { chmod, readFile, realpath, stat } from 'node:fs/promises';
import { dirname, relative, resolve } from 'node:path';
import type { Config } from '../definitions/config.js';
import { YamlEdit } from '../definitions/edit/yaml-edit.js';
import { withoutVariables } from '../definitions/export/to-yaml.js';
import { readConfigFiles } from '../definitions/load/config-files.js';
import { additionsTo } from '../profiling/database/additions.js';
import { entriesOf } from '../profiling/database/rule-entries.js';
import { readSeen, seenPathOf, seenText } from '../profiling/database/seen.js';
import { summaryOf } from '../profiling/database/summary.js';
import { taskFileOf, taskFileText } from '../profiling/database/task-file.js';
import type { Proposal } from '../profiling/database/watch-tables.js';
import { isPersonalName } from '../profiling/profile/meaning.js';
import { sensitiveFields } from '../profiling/suggest/personal.js';
import { listOf } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { writeAtomically } from '../support/files.js';
import { milliseconds } from '../support/time.js';
import { freeName, listed } from '../support/wording.js';
import { stopSignal } from './common.js';
import { withProgress } from './progress.js';
import { printable } from './report.js';
import { loadWithDashboard, type ReadingOptions } from './store-view.js';

/** Adds tasks for new tables, and rules for new columns, to the config's own files. */
export async function suggestNew(options: ReadingOptions & { budget: string }): Promise<void> {
  const files = await readConfigFiles(options.config);
  const [config, fingerprint] = [await loadWithDashboard(options, []), await files.fingerprint()];
  const watching = { signal: stopSignal(), now: new Date(), budget: milliseconds(options.budget) };
  const before = await readSeen(options.config);
  const { tasks, columns, leftOut, seen } = await withProgress((onProgress) =>
    additionsTo(config, before, { ...watching, onProgress }),
  );
  if (fingerprint !== (await files.fingerprint()))
    throw new UserError(
      'The config was changed while the tables were being read. Nothing was written, so run this again.',
    );

  const written = new Map<string, string | YamlEdit>();
  async function editOf(path: string): Promise<YamlEdit> {
    if (!written.has(path)) written.set(path, new YamlEdit(await readFile(path, 'utf8')));
    return written.get(path) as YamlEdit;
  }
  const main = resolve(options.config);
  const folder = files.includes.findLast(({ pattern }) => /^[^*?{[]+\/\*\.yaml$/.test(pattern));
  for (const file of tasks.map((proposal) => taskFileOf(proposal, config.root))) {
    if (folder) {
      const pathOf = (name: string): string => resolve(folder.cwd, dirname(folder.pattern), `${name}.yaml`);
      written.set(
        pathOf(freeName(file.name, { has: (name) => existsSync(pathOf(name)) || written.has(pathOf(name)) })),
        taskFileText(file),
      );
      continue;
    }
    const edit = await editOf(main);
    for (const [name, field] of Object.entries(file.fields)) edit.set(['fields', name], field);
    edit.set(['tasks', file.name], withoutVariables(file.task), file.comments);
  }
  const grown: Proposal[] = [];
  for (const proposal of columns) {
    const { task, table, personal } = proposal;
    const home = files.fileOf(['tasks', task.name]) ?? main;
    const edit = new YamlEdit(await readFile(home, 'utf8'));
    const parts = personal.some((column) => !isPersonalName(column)) ? ['rules', 'bind'] : ['rules'];
    if (!parts.some((part) => edit.isShared(['tasks', task.name, part]))) {
      addRules(await editOf(home), proposal, config);
      grown.push(proposal);
    } else
      leftOut.set(
        table,
        `Its task is shared through an anchor. "assay suggest ${task.name}" has rules for its new columns.`,
      );
  }

  for (const [path, text] of written) await rewrite(path, String(text));
  await rewrite(seenPathOf(options.config), seenText(seen));
  const paths = [...written.keys()].map((path) => relative('.', path));
  const lines = [
    paths.length
      ? `Wrote ${listed(paths, 10)}.`
      : leftOut.size
        ? 'Nothing was added.'
        : 'No table or column has come since the last look.',
    ...summaryOf({ proposals: [...tasks, ...grown], leftOut }),
    ...(grown.length ? ['Where a "schema" rule tells of the new columns, mark that as expected.'] : []),
  ];
  console.log(lines.map(printable).join('\n'));
}

/** A link stays a link, and a file keeps its mode: it may hold passwords. */
async function rewrite(path: string, text: string): Promise<void> {
  if (!existsSync(path)) return writeAtomically(path, [text]);
  const target = await realpath(path);
  const mode = (await stat(target)).mode & 0o777;
  await writeAtomically(target, [text], mode);
  // The umask may have taken some of it.
  await chmod(target, mode);
}

function addRules(edit: YamlEdit, proposal: Proposal, { root }: Config): void {
  const { task, personal, columns } = proposal;
  const path = ['tasks', task.name];
  const { fields, bind } = sensitiveFields(task.name, personal, [...columns, ...Object.keys(root.fields)]);
  for (const [name, field] of Object.entries(fields))
    if (!Object.hasOwn(root.fields, name)) edit.set(['fields', name], field);
  for (const [field, column] of Object.entries(bind)) edit.set([...path, 'bind', field], withoutVariables(column));
  // A task's own list takes the place of the default one.
  if (!edit.has([...path, 'rules']))
    for (const rule of listOf(root.defaults.rules)) edit.append([...path, 'rules'], withoutVariables(rule));
  for (const { value, comment } of entriesOf(proposal, !!task.options.window, root.rules))
    edit.append([...path, 'rules'], withoutVariables(value), comment);
}
