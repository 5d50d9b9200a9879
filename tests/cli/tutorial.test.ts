import { readFileSync } from 'node:fs';
import { Project } from '../helpers/project.js';

const tutorial = readFileSync('docs/tutorial.md', 'utf8');

test('the tutorial works as it is written', async () => {
  const files = [...tutorial.matchAll(/Save this as `(.*)`:\n\n```\w+\n([^]*?)```/g)];
  const project = new Project(Object.fromEntries(files.map(([, name, text]) => [name, text])));
  const steps = [...tutorial.matchAll(/^\$ (\w+) (.*)\n((?:[^$`].*\n)*)/gm)];
  expect(steps).toHaveLength(7);
  for (const [, program, rest, shown] of steps) {
    const { stdout, stderr } =
      program === 'cat' ? { stdout: project.read(rest), stderr: '' } : await project.cli(rest.split(' '));
    expect(stderr).toBe('');
    for (const line of shown.split('\n')) expect(stdout).toContain(line);
  }
  expect(project.read('failed/orders.adds_up.csv')).not.toContain('eli@');

  const daemon = await project.serve();
  const open = async () => (await daemon.get('/api/incidents')).items.filter(({ closedAt }) => !closedAt);
  expect(await open()).toHaveLength(3);
  project.write({ 'orders.csv': project.read('orders.csv').replace('63.00', '36.00') });
  await daemon.post('/api/tasks/orders/run');
  expect(await open()).toHaveLength(2);
});
