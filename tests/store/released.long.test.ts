import { cpSync } from 'node:fs';
import { parse } from 'yaml';
import { daemonOn } from '../helpers/daemon.js';
import { MailServer } from '../helpers/mail-server.js';
import { Project } from '../helpers/project.js';
import { Release, RELEASES } from '../helpers/released.js';

describe.each(RELEASES)('%s', (folder) => {
  test('its embedded store opens, whole', async () => {
    const release = new Release(folder, 'embedded');
    release.unpackEmbeddedStore();
    await release.expectAllInPlace();
  });

  test('its backup is restored into an embedded store, whole', async () => {
    const release = new Release(folder, 'embedded');
    await release.restoreBackup();
    await release.expectAllInPlace();
  });

  test('the recovery of an incident that it has open is mailed, though it kept no record of who heard', async () => {
    const [release, mail] = [new Release(folder, 'embedded'), await MailServer.start()];
    const { project, facts } = release;
    release.unpackEmbeddedStore();
    const config = parse(project.read('assay.yaml'));
    config.tasks.orders.rules[0].min = -1e9;
    project.write({
      'assay.yaml': { ...config, smtp: mail.smtp, actions: { told: { type: 'email', to: 'ann@example.com' } } },
    });
    await (await daemonOn(project, { now: new Date(facts.now) })).run('orders');
    expect(mail.subjects).toEqual([expect.stringContaining('positive resolved')]);
  });
});

test('a task with windows carries its history, marks and incidents over, and tells no old news', async () => {
  const project = new Project();
  cpSync('tests/released/format-1/windows', project.dir, { recursive: true });
  expect(await project.withStore().cli(['restore', 'backup.gz'])).toMatchObject({ status: 0 });
  const daemon = await daemonOn(project, { now: new Date('2027-03-01T05:00:00Z') });
  const open = async () =>
    Object.fromEntries((await daemon.get('/api/incidents')).items.map(({ rule, windows }) => [rule, windows]));
  const stillOpen = { positive: ['2027-02-27', '2027-02-28'], once: [] };
  expect(await open()).toEqual(stillOpen);
  const windows = (await daemon.get('/api/tasks/daily/windows?limit=6')).items.map(({ state }) => state).reverse();
  expect(windows).toEqual(['passed', 'failed', 'failed', 'passed', 'failed', 'failed']);

  // The 27th is checked again for its open incident. Two other rules fail on it too, and were told long since.
  await daemon.pass('1d');
  expect([project.lines('told.jsonl'), await open()]).toEqual([[], stillOpen]);
  const usual = async (day) =>
    (await daemon.get('/api/tasks/daily/rules/usual/results')).items.find(({ windowStart }) => windowStart === day);
  expect(await usual('2027-03-01')).toMatchObject({ status: 'pass', detail: { bounds: expect.anything() } });
  await daemon.run('daily', { from: '2027-02-24', to: '2027-02-24' });
  expect(await usual('2027-02-24')).toMatchObject({ status: 'pass', detail: { excused: 'fail' } });

  project.write({ 'days.csv': project.read('days.csv').replaceAll(',-1,', ',1,') });
  await daemon.pass('1d');
  expect(await open()).toEqual({ once: [] });

  project.write({ 'days.csv': `${project.read('days.csv')}99,2027-02-26,-1,2\n` });
  await daemon.pass('1d');
  expect(await open()).toEqual({ once: [], positive: ['2027-02-26'] });
});
