import { daemonOn } from './daemon.js';
import { projectOn } from './files.js';
import { FILES, named } from './project.js';

export const counts = (identical, changed, added, deleted) => ({ identical, changed, new: added, deleted });

/** Marks a result of the rule `r` as expected: by default the latest. */
export async function mark(daemon, { back = 0, expected = true } = {}) {
  const [{ id }] = await daemon.sql(
    "select r.id from results r join checks c on c.id = check_id where c.name = 'r' order by r.id desc offset $1 limit 1",
    [back],
  );
  return daemon.send('PUT', `/api/results/${id}/expected`, { expected });
}

/** A daemon whose task `t` has the `unchanged` rule `r` on t.csv. */
export async function watchedFile(rule = {}, { task = {}, root = {}, ...options } = {}) {
  const project = projectOn(
    { 't.csv': 'id\n' },
    { key: 'id', allowEmpty: true, rules: { r: { kind: 'unchanged', ...rule } }, ...task },
    root,
  );
  const daemon = await daemonOn(project, options);
  return {
    project,
    daemon,
    async runOn(text, name = 't') {
      project.write({ 't.csv': text });
      return (await daemon.run(name)).results[0]!;
    },
    async edit({ name = 't', rules = { r: { kind: 'unchanged', ...rule } }, ...changes }) {
      const edited = { source: 'data', table: 't.csv', key: 'id', allowEmpty: true, rules: named(rules), ...changes };
      project.write({ 'assay.yaml': { sources: FILES, tasks: { [name]: edited } } });
      await daemon.reload();
    },
    stored: async () =>
      (
        await daemon.sql(
          'select (select count(*) from baselines) as baselines, (select count(*) from baseline_chunks) as chunks',
        )
      )[0],
  };
}
