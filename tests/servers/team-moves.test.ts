import { postgresDatabase } from '../helpers/servers.js';
import { holding, owners, RULES, teamsOn } from '../helpers/teams-on-sources.js';

const databases = {};
beforeAll(async () => {
  for (const letter of 'wxyz') {
    const { sql, ...db } = await postgresDatabase();
    await sql(holding('pay', 'secret'));
    databases[letter] = db;
  }
});

/** `old:x db:y` gives each source a database. */
const sourcesOf = (text) =>
  Object.fromEntries(text.split(' ').map((pair) => [pair.split(':')[0], databases[pair.split(':')[1]]]));

// In a step such as `sales old`, that team saves its task on that source. Any other is a config.
test.each([
  [
    'a source that has joined is removed, and the database moves',
    'old:x db:y, sales old, hr db, old:y db:y, sales db, db:y, db:z',
  ],
  [
    'it is renamed, and the database moves',
    'old:x db:y, sales old, hr db, old:y db:y, shop:y db:y, sales shop, shop:z db:z',
  ],
  ['both move to where it came from', 'old:x db:y, sales old, hr db, old:y db:y, old:x db:x'],
  ['it joins, goes back and joins again', 'old:x db:y, sales old, old:y db:y, old:x db:y, hr db, old:y db:y'],
  ["it joins as the team's source is renamed", 'old:x own:y, sales old, hr own, old:y db:y'],
  ['it joins under a new name', 'old:x db:y, sales old, hr db, shop:y db:y, sales shop'],
  [
    "the team's source moves twice, and the second time last",
    'own:x, hr own, own:y, own:y db:y, sales db, own:y db:z, own:z db:z',
  ],
  ['its source follows one that has no task', 'own:x db:x, hr own, own:x db:y, sales db, own:y db:y'],
  ['its source is pointed away and back', 'own:x db:x, hr own, own:z db:x, sales db, own:x db:x'],
  ['the old server of a renamed source is kept', 'own:y, hr own, sales own, db:y, sales db, hr db, db:z legacy:y'],
  [
    'a slip is mended in the course of a move',
    'own:x db:x crm:y, hr own, sales db, own:y db:x crm:y, own:z db:z crm:y',
  ],
  [
    'another heir of its source joins others',
    'own:x dw:w, hr own, sales own, db:y crm:z dw:w, sales db, hr db, db:y crm:w dw:w',
  ],
  ['its source goes as another comes, and is back under a new name', 'own:y, hr own, crm:z, crm:z db:y'],
  ['its source is renamed while away', 'own:x db:x, hr own, sales db, own:z db:x, new:z db:x, hr new, new:x db:x'],
  ['its source gets a new name and address, and another stays', 'own:x bi:x, hr own, db:z bi:x'],
  ['the source that its task has left is pointed elsewhere', 'own:y db:y, hr own, sales db, hr db, own:z db:y'],
  ['the source that its task has left stays behind', 'own:y db:y, hr own, sales db, hr db, own:y db:z'],
  ['the name of its former source is used again', 'own:y db:y, hr own, sales db, hr db, db:y, own:z db:y'],
  ['its former source goes back from a join', 'own:x db:y, hr own, own:y db:y, sales db, hr db, own:x db:y'],
  [
    'its former sources leave in turn',
    'own:y bi:y, hr own, sales bi, hr bi, own:x bi:y, own:x bi:y db:y, sales db, hr db, own:x bi:w db:y',
  ],
  [
    'a source without tasks follows it, and another stays',
    'db:x bi:x old:x, sales old, db:y bi:x old:x, hr db, sales db, db:y bi:y old:x',
  ],
  [
    'two sources that have met again move together',
    'old:x db:x, old:y db:x, sales old, hr db, old:y db:z, old:z db:z, old:w db:w',
  ],
  ['its source parts from the former one under a new name', 'own:x new:x, hr own, sales new, hr new, own:x db:y'],
])('a table stays with its team when %s', async (_, story) => {
  const [first, ...steps] = story.split(', ');
  const { tried, save, repoint } = await teamsOn(sourcesOf(first));
  const versions = { hr: 0, sales: 0 };
  for (const step of steps) {
    const [team, source] = step.split(' ');
    const place = team === 'hr' ? { table: 'pay' } : { tables: ['*'] };
    if (step.includes(':')) await repoint(sourcesOf(step));
    else expect(await save(team, team, { source, ...place }, { basedOn: versions[team]++ })).toBe('200');
  }
  expect([await tried('hr', 'pay'), await tried('sales', 'pay')]).toEqual(['secret', 'refused']);
});

test('a task that gets a table while its source is away does not come first when that is back', async () => {
  const { tried, save, repoint } = await teamsOn(sourcesOf('old:y db:y'));
  await save('sales', 'all', { source: 'old', table: 'shops' });
  await repoint(sourcesOf('old:x db:y'));
  expect(await save('sales', 'all', { source: 'old', tables: ['*'] }, { basedOn: 1 })).toBe('200');
  await save('hr', 'pay', { table: 'pay' });
  await repoint(sourcesOf('old:y db:y'));
  expect([await tried('hr', 'pay'), await tried('sales', 'pay')]).toEqual(['secret', 'refused']);
});

test('what the files once gave a team elsewhere takes no table here when that source joins', async () => {
  const { tried, save, repoint, project, daemon } = await teamsOn(sourcesOf('old:x db:y'));
  const once = { source: 'old', table: 'pay', owner: 'sales', rules: RULES };
  project.write({ 'assay.yaml': { sources: sourcesOf('old:x db:y'), owners, tasks: { once } } });
  await daemon.reload();
  await repoint(sourcesOf('old:x db:y'));
  await save('hr', 'pay', { table: 'pay' });
  await save('sales', 'all', { tables: ['*'] });
  await repoint(sourcesOf('old:y db:y'));
  expect([await tried('hr', 'pay'), await tried('sales', 'pay')]).toEqual(['secret', 'refused']);
});
