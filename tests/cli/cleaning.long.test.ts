import { readFileSync } from 'node:fs';
import { daemonOn } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';

const page = readFileSync('docs/cleaning.md', 'utf8');

test('the page on cleaning a customer table works as it is written', async () => {
  const files = [...page.matchAll(/Save this as `(.*)`:\n\n```\w+\n([^]*?)```/g)];
  const project = new Project(Object.fromEntries(files.map(([, name, text]) => [name, text]))).withStore();
  const steps = [...page.matchAll(/^\$ (\w+) (.*)\n((?:[^$`].*\n)*)/gm)];
  expect(steps).toHaveLength(7);

  async function review() {
    const daemon = await daemonOn(project);
    const [{ id }] = (await daemon.get('/api/violations?rule=one_of_each&search=Danielle')).items;
    const { rows } = await daemon.get(`/api/violations/clusters/${id}`);
    expect(rows.map(({ key }) => key.id).sort()).toEqual(['7', '8']);
    await daemon.post(`/api/violations/clusters/${id}`, { ids: [id] });
    await daemon.stop();
  }
  for (const [, program, rest, shown] of steps) {
    if (rest === 'check') await review();
    if (rest.startsWith('consolidate')) project.write({ 'customers.csv': project.read('mended.csv') });
    const printed = program === 'cat' ? project.read(rest) : (await project.cli(rest.split(' '))).stdout;
    for (const line of shown.split('\n')) expect(printed).toContain(line);
  }
  const { runs } = JSON.parse((await project.cli(['check', '--json'])).stdout);
  expect(runs[0].results.filter(({ status }) => status !== 'pass').map(({ rule }) => rule)).toEqual(['one_of_each']);
});
