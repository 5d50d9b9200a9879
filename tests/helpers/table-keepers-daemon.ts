import { daemonOn } from './daemon.js';
import { Project } from './project.js';
import { after, EMPTY_WORLD, EVERYONE, ownersOf, TableModel, teamOf } from './table-keepers.js';
import { tokenClient } from './teams.js';

const FENCED = /kept to another team/;
const RULES = [{ kind: 'length', field: 'shown', max: 1 }];
const bodyOf = ({ owner, place }, source) => ({ source, owner, rules: RULES, ...place.written });

/**
 * Takes a daemon through the steps, as an admin, and holds it to the model after each. Every table has a column `shown`
 * with the value `cell`. A restart also gives the source a second name, which saves take from then on.
 */
export async function followSteps(steps, data, source, files = {}) {
  let [world, sources] = [EMPTY_WORLD, { shop: source }];
  const configOf = () => {
    const inFiles = world.tasks.filter(({ origin, isDeleted }) => origin === 'file' && !isDeleted);
    const tasks = Object.fromEntries(inFiles.map((task) => [task.name, bodyOf(task, 'shop')]));
    return { 'assay.yaml': { sources, owners: ownersOf(world), tasks } };
  };
  const project = new Project({ ...configOf(), ...files });
  let daemon, stewards;
  async function start() {
    daemon = await daemonOn(project);
    stewards = {};
    for (const group of EVERYONE)
      stewards[group] = await tokenClient(daemon, `${group}-${crypto.randomUUID()}`, 'steward', [group]);
  }

  /** Whether it was taken. */
  async function edit({ kind, id }, next) {
    const [old, task] = [world, next].map(({ tasks }) => tasks.find((one) => one.id === id));
    const path = (name) => `/api/definitions/tasks/${name}`;
    const { version = 0, body } = await (await daemon.request(path(old?.name ?? id))).json();
    const saved = kind === 'rename' ? body : bodyOf(task, Object.keys(sources).at(-1));
    const response = await (kind === 'delete'
      ? daemon.send('DELETE', `${path(old.name)}?basedOn=${version}`)
      : daemon.send('PUT', path(task.name), { body: saved, basedOn: version, was: old?.name }));
    if (!response.ok) expect(await response.text()).toMatch(FENCED);
    return response.ok;
  }

  async function mayRead(group, table) {
    const body = bodyOf({ owner: group === 'outsider' ? undefined : group, place: { written: { table } } }, 'shop');
    const answer = await stewards[group].answer('POST', '/api/definitions/tasks/draft/try', { body });
    expect(/"cell"/.test(answer), answer).toBe(!FENCED.test(answer));
    return !FENCED.test(answer);
  }

  await start();
  const models = Object.keys(data.spellings).map((table) => new TableModel(table));
  const readers = new Map(models.map(({ table }) => [table, EVERYONE]));
  for (const [index, step] of steps.entries()) {
    const next = after(world, step, data);
    if (step.kind === 'restart') {
      sources = { ...sources, again: source };
      await daemon.stop();
      project.write(configOf());
      await start();
    } else if (next === world) continue;
    else if (!['save', 'delete', 'rename'].includes(step.kind)) {
      world = next;
      project.write(configOf());
      await daemon.reload();
    } else if (await edit(step, next)) world = next;
    else {
      const task = next.tasks.find(({ id }) => id === step.id);
      const isClosed = (table) => !readers.get(table).includes(teamOf(world, task) ?? 'outsider');
      expect(task.place.reads.some(isClosed), `step ${index} is refused for a reason`).toBe(true);
    }

    const listed = (await daemon.get('/api/tasks?limit=100')).items.map(({ name }) => name);
    for (const model of models) {
      const spellings = data.spellings[model.table];
      const allowed = [];
      for (const group of EVERYONE) if (await mayRead(group, spellings[index % spellings.length])) allowed.push(group);
      model.expectReaders(world, allowed);
      readers.set(model.table, allowed);

      const sweeps = world.tasks.filter(
        ({ origin, isDeleted, place }) =>
          origin === 'dashboard' && !isDeleted && place.written.tables && !place.names.includes(model.table),
      );
      for (const task of sweeps)
        expect(
          spellings.some((table) => listed.includes(`${task.name}.${table}`)),
          `after step ${index}, ${task.name} has a task for ${model.table}`,
        ).toBe(task.place.reads.includes(model.table) && allowed.includes(teamOf(world, task) ?? 'outsider'));
    }
  }
  await daemon.stop();
}
