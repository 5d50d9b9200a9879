import { daemonOn, PASSWORD } from '../helpers/daemon.js';
import { adminAt } from '../helpers/pages.js';
import { FILES, Project } from '../helpers/project.js';

const PEOPLE = `id,given,family,born
1,Jonathan,Whitfield,1959-04-12
2,Jonathan,Whitfield,1959-04-12
3,Jonathon,Whitfield,1959-04-12
4,Daniel,Okafor,1995-01-30
5,Danielle,Okafor,1995-01-30
6,Ravi,Kumar,1988-11-23
7,Olga,Petrova,1971-03-02
`;

test('a steward goes through the clusters, tells rows apart and takes it back, without JavaScript', async () => {
  const rules = [{ name: 'twice', kind: 'duplicates', similar: ['given', 'family', 'born'] }];
  const project = new Project({
    'assay.yaml': { sources: FILES, tasks: { people: { source: 'data', table: 'people.csv', key: 'id', rules } } },
    'people.csv': PEOPLE,
  });
  const daemon = await daemonOn(project, { adminPassword: PASSWORD });
  const failed = async () => (await daemon.run('people')).results[0].failed;
  expect(await failed()).toBe(5);
  const ui = await adminAt(daemon, { javaScriptEnabled: false });
  const { page } = ui;
  const press = (name) => page.getByRole('button', { name }).first().click();

  await ui.open('/violations?search=Jonathon');
  await page.getByRole('link', { name: 'Compare' }).click();
  expect(await page.locator('mark').allTextContents()).toEqual(['Jonathon']);
  expect(await ui.text()).toContain('nearly the same given');
  await press('Not the same');
  expect(await ui.fault()).toEqual([expect.stringContaining('Choose the rows')]);
  await page.getByLabel('Row 3').check();
  await press('Not the same');
  expect(await ui.text()).toContain('This is the next cluster');
  await press('Not the same');
  expect(await ui.text()).toContain('Said to be not the same');
  expect(await failed()).toBe(2);

  await ui.open('/violations');
  await page.getByRole('link', { name: 'Not the same' }).click();
  await press('Undo');
  expect(await page.getByRole('button', { name: 'Undo' }).count()).toBe(1);
  expect(await failed()).toBe(4);
});
