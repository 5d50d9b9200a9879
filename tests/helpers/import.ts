import { parse } from 'yaml';
import { assemble } from '../../src/definitions/imports/assemble.js';
import { fromDbt } from '../../src/definitions/imports/dbt/index.js';
import { openFolder } from '../../src/definitions/imports/folder.js';
import { fromOdcs } from '../../src/definitions/imports/odcs/index.js';
import { Project } from './project.js';

/** Imports files in this process. Each line of `report` is a test, its fate and any note. */
export function importOf(format, files, { path = '.', targetSchema = undefined as string | undefined } = {}) {
  const target = new Project(files).path(path);
  const { tables, passedOver } =
    format === 'dbt' ? fromDbt(openFolder(target, 'dbt_project.yml'), targetSchema) : fromOdcs(openFolder(target));
  const { tasks, outcomes } = JSON.parse(JSON.stringify(assemble(tables, 'data')));
  const ofTasks = (pick) => Object.fromEntries(Object.entries(tasks).map(([name, task]) => [name, pick(task)]));
  return {
    tables: ofTasks(({ table }) => table),
    dependsOn: ofTasks(({ dependsOn }) => dependsOn),
    rules: ofTasks(({ rules }) => rules),
    ruleNames: ofTasks(({ rules }) => rules.map(({ name }) => name)),
    report: outcomes.map(({ test, fate, note }) => `${test}: ${fate}${note ? `. ${note}` : ''}`),
    passedOver: Object.fromEntries(passedOver.map(({ path, reason }) => [path, reason])),
  };
}

/** Imports the folder `theirs` with the command, and checks the tasks that it prints. */
export async function importAndCheck(format, files, source: object = { type: 'files', path: '.' }) {
  const project = new Project({ 'assay.yaml': { include: ['ours.yaml'], sources: { data: source } }, ...files });
  const { stdout, stderr } = await project.cli(['import', format, 'theirs']);
  project.write({ 'ours.yaml': stdout });
  const { runs } = JSON.parse((await project.cli(['check', '--json'])).stdout);
  const verdictsOf = (results) =>
    Object.fromEntries(
      results.map(({ rule, status, failed, message }) => [
        rule,
        status === 'error' ? message : `${status} ${failed ?? ''}`.trim(),
      ]),
    );
  return {
    found: verdictsOf(runs.flatMap(({ results }) => results)),
    byTask: Object.fromEntries(runs.map(({ task, results }) => [task, verdictsOf(results)])),
    report: stderr,
    tasks: parse(stdout).tasks,
  };
}

/** A task's rules as a backend's `check` takes them. */
export const byName = (rules) => Object.fromEntries(rules.map(({ name, ...rule }) => [name, rule]));
