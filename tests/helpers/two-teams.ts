import { daemonOn } from './daemon.js';
import { Project, verdicts } from './project.js';
import { tokenClient } from './teams.js';

export const rows = (cell: string) => `id,grade\n1,fine\n2,${cell}\n3,${cell}\n`;
export const KNOWN = { kind: 'values', field: 'grade', allowed: ['fine'] };
export const on = (table: string | string[], more = {}) => ({
  ...{ source: 'shop', key: ['id'], rules: [KNOWN] },
  ...{ [Array.isArray(table) ? 'tables' : 'table']: table, ...more },
});
export const FENCED = /kept to another team/;
export const HERE = { type: 'files', path: '.' };

/** A daemon on a folder, with the private team hr and the team sales. `pay.csv` and `bonus.csv` hold `secret`. */
export async function twoTeams(more = {}, files = {}) {
  const owners = { hr: { groups: ['hr'], private: true }, sales: { groups: ['sales'] } };
  const config = { sources: { shop: HERE }, owners, ...more };
  const secret = Object.fromEntries(['pay', 'bonus'].map((name) => [`${name}.csv`, rows('secret')]));
  const project = new Project({ 'assay.yaml': config, ...secret, 'free.csv': rows('odd'), ...files });
  const daemon = await daemonOn(project);
  const sales = await tokenClient(daemon, 'sales', 'steward', ['sales']);
  return {
    project,
    daemon,
    sales,
    hr: await tokenClient(daemon, 'hr', 'steward', ['hr']),
    reload: (changes = {}) => (project.write({ 'assay.yaml': Object.assign(config, changes) }), daemon.reload()),
    run: async (task) => Object.values(verdicts(await daemon.run(task))).join(),
    triedBySales: (body) => sales.answer('POST', '/api/definitions/tasks/draft/try', { body }),
  };
}
