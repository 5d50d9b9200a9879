import { daemonOn } from '../helpers/daemon.js';
import { FILES, Project } from '../helpers/project.js';

const linksIn = (html, pattern = /class="name"><a href="[^"]*">([^<]*)/g) =>
  [...html.matchAll(pattern)].map(([, name]) => name);
const tasksIn = (html) => linksIn(/id="tasks">([^]*?)<\/section>/.exec(html)[1]);
let daemon;

beforeAll(async () => {
  const taskOf = (index) => ({
    ...{
      source: 'data',
      table: 'a.csv',
      owner: `team${index % 3}`,
      tags: index % 2 ? ['odd'] : [],
      bind: { amount: 'Gross Total' },
    },
    rules: [
      {
        name: 'amount_small',
        kind: 'range',
        field: 'amount',
        max: index === 59 ? 1 : 9,
        description: 'No <b>whales</b>',
      },
    ],
  });
  const many = Array.from({ length: 130 }, (_, max) => ({
    name: `limit${max}`,
    kind: 'range',
    field: 'id',
    max: 129 - max,
  }));
  const tasks = {
    ...Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`mart${index}`, taskOf(index)])),
    amount: { source: 'data', table: 'a.csv', rules: many },
  };
  daemon = await daemonOn(
    new Project({ 'assay.yaml': { sources: FILES, tasks }, 'a.csv': 'id,Gross Total,unread\n1,5,x\n' }),
  );
  for (const task of ['mart0', 'mart59', 'amount']) await daemon.run(task);
  await daemon.start();
});

test('one search finds tasks, rules and columns, the closest first, and narrows by the words of a task', async () => {
  const search = async (query) => linksIn(await daemon.page(`/search?${query}`));
  expect((await search('q=+AMOUNT')).slice(0, 2)).toEqual(['amount', 'amount_small']);
  expect(await search('q=gross+mart17')).toEqual(['Gross Total']);
  expect(await search('q=unread+mart17')).toEqual(['unread']);
  expect([(await search('q=whales')).length, (await search('q=whales&only=rules&page=2')).length]).toEqual([10, 10]);
  expect(await daemon.page('/search?q=<b>whales')).not.toContain('<b>');
  expect([await search('q=nothing'), await search('')]).toEqual([[], []]);
});

test('the overview is paged with failures first, and its headline speaks for all pages', async () => {
  const [first, second] = [await daemon.page('/'), await daemon.page('/?page=2')];
  expect([tasksIn(first).slice(0, 2), tasksIn(first).length, tasksIn(second).at(-1)]).toEqual([
    ['mart59', 'amount'],
    50,
    'mart0',
  ]);
  expect(second).toContain('mart59 and amount are failing');
});

test('it groups by owner or tag, the worst first, also under a filter', async () => {
  const groupsIn = async (query) =>
    linksIn(await daemon.page(`/?${query}`), /<h3 class="is-\w+">.*?<\/svg> (?:<a [^>]*>)?([^<]*)/g);
  expect(await groupsIn('by=owner')).toEqual(['team2', 'No owner', 'team1', 'team0']);
  expect(await daemon.page('/?by=tag&owner=team2')).toMatch(/href="\/incidents\?owner(=|&#x3D;)team2"/);
  expect(await groupsIn('by=tag&owner=team2')).toEqual(['odd', 'No tag']);
});

test("a task's rules are paged, the worst first", async () => {
  const [first, second] = [
    linksIn(await daemon.page('/tasks/amount')),
    linksIn(await daemon.page('/tasks/amount?page=2')),
  ];
  expect([first[0], first.length, second.length]).toEqual(['limit129', 100, 30]);
});
