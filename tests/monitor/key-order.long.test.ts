import { daemonOn } from '../helpers/daemon.js';
import { byRule } from '../helpers/project.js';
import { Release, RELEASES } from '../helpers/released.js';
import { POSITIVE, scenario } from '../helpers/scenario.js';

const table = (...rows) => `zip,id,n\n${rows.join('\n')}\n`;

async function keyed(rules) {
  const made = await scenario(() => ({ task: { key: ['zip', 'id'], rules } }));
  const rekey = async (key) => {
    made.project.write({ 'assay.yaml': made.configWith({ task: { key, rules } }) });
    await made.daemon.reload();
  };
  return { ...made, rekey };
}

test('reordering a key makes no violation new, and loses no acceptance', async () => {
  const { daemon, project, runOn, rekey, told } = await keyed(POSITIVE);
  const states = async () =>
    (await daemon.get('/api/violations?state=all')).items
      .map(({ key, state }) => `${key.zip} ${key.id} ${state}`)
      .sort();
  await runOn(table('A,1,-1', 'B,2,-1', 'C,3,-1'));
  await daemon.post('/api/violations/accept', { all: true, search: 'A', reason: 'Known', until: '2099-01-01' });
  await rekey(['id', 'zip']);
  expect(byRule(await daemon.run('a')).positive).toMatchObject({
    accepted: 1,
    violations: { new: 0, open: 3, fixed: 0 },
  });
  expect(told()).toEqual(['positive failed']);

  await runOn(table('A,1,-1', 'B,2,1', 'C,3,-2', 'D,4,-1'));
  expect(await states()).toEqual(['A 1 accepted', 'B 2 fixed', 'C 3 open', 'D 4 new']);
  await daemon.stop();
  project.write({ 'a.csv': table('A,1,-1') });
  expect(await project.cli(['check'])).toMatchObject({ status: 0, stdout: expect.stringContaining('1 accepted') });
});

test('`unchanged` keeps its baseline, however often the key is reordered', async () => {
  const { daemon, project, runOn, rekey } = await keyed({ same: { kind: 'unchanged' } });
  await runOn(table('A,1,1', 'B,2,1'));
  await rekey(['id', 'zip']);
  expect(byRule(await runOn(table('A,1,1', 'B,2,1', 'C,3,1'))).same).toMatchObject({ status: 'pass', checked: 3 });
  const edited = table('A,1,1', 'B,2,1', 'C,3,9');
  expect(byRule(await runOn(edited)).same).toMatchObject({ failed: 1, violations: { new: 1 } });
  expect((await daemon.get('/api/violations')).items).toMatchObject([{ key: { zip: 'C', id: '3' } }]);
  await rekey(['zip', 'id']);
  expect(byRule(await runOn(edited)).same).toMatchObject({ failed: 1, violations: { new: 0, open: 1 } });
  await rekey(['id', 'zip']);
  await daemon.stop();
  expect((await project.cli(['check'])).stdout).toContain('1 changed');
});

test.each(RELEASES)('so it is in a store from %s', async (folder) => {
  const release = new Release(folder, 'embedded');
  release.unpackEmbeddedStore();
  const config = release.text('project/assay.yaml');
  release.project.write({ 'assay.yaml': config.replace('[id, sent]', '[sent, id]') });
  const daemon = await daemonOn(release.project, { now: new Date(release.facts.now) });
  const task = (await daemon.get('/api/violations')).items.find(({ key }) => 'sent' in key).task;
  const ids = async () => (await daemon.get(`/api/violations?task=${task}`)).items.map(({ id }) => id);
  const before = await ids();
  expect(before.length).toBeGreaterThan(0);
  expect((await daemon.run(task)).results.filter(({ violations }) => violations?.new)).toEqual([]);
  expect(await ids()).toEqual(before);
});
