import { daemonOn } from './daemon.js';
import { Project } from './project.js';
import { tokenClient } from './teams.js';

export const RULES = [{ kind: 'length', field: 'shown', max: 1 }];
export const owners = { hr: { groups: ['hr'], private: true }, sales: { groups: ['sales'] } };
export const holding = (table, cell) => `create table ${table} as select 1 as id, '${cell}' as shown;`;
const inBrief = (answer) =>
  /kept to another team/.test(answer) ? 'refused' : (/secret|common/.exec(answer)?.[0] ?? answer.slice(0, 3));

export async function teamsOn(sources, tasks = {}, options = {}) {
  const project = new Project({ 'assay.yaml': { sources, owners, tasks } });
  const daemon = await daemonOn(project, options);
  const stewards = {};
  for (const group of ['hr', 'sales', 'outsider'])
    stewards[group] = await tokenClient(daemon, group, 'steward', [group]);
  const bodyOf = (group, more) => ({ source: 'db', owner: group in owners ? group : undefined, rules: RULES, ...more });
  return {
    daemon,
    project,
    stewards,
    tried: async (group, table, source = 'db') =>
      inBrief(
        await stewards[group].answer('POST', '/api/definitions/tasks/draft/try', {
          body: bodyOf(group, { table, source }),
        }),
      ),
    save: async (group, name, body, more?) =>
      inBrief(await stewards[group].save('tasks', name, bodyOf(group, body), more)),
    reload: (others) => (project.write({ 'assay.yaml': { sources, owners, tasks: others } }), daemon.reload()),
    repoint: (others) => (project.write({ 'assay.yaml': { sources: others, owners, tasks } }), daemon.reload()),
    namesSeenBy: async (group) => (await stewards[group].get('/api/tasks')).items.map(({ name }) => name).sort(),
  };
}
