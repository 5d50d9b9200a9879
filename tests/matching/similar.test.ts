import fc from 'fast-check';
import { generated } from '../../bench/matching/tables.js';
import { Clusters } from '../../src/matching/clusters.js';
import { plainWords } from '../../src/matching/match-code.js';
import { reasonsFor } from '../../src/matching/reasons.js';
import { Rows } from '../../src/matching/rows.js';
import { matchRows } from '../../src/matching/similar.js';
import { standardiser } from '../../src/matching/standardise.js';
import { groupBy } from '../../src/support/collections.js';
import { seededRandom } from '../../src/support/random.js';
import { inSlices } from '../../src/support/steps.js';

async function matchesOf(table: string[][], verdicts?, signal?) {
  const rows = new Rows(table[0]!.map(() => (text) => plainWords(text, 'text')));
  for (const row of table) rows.add(row);
  return [...(await inSlices(matchRows(rows, 'medium', verdicts), signal)).matches];
}

const clustersOf = async (lines: string[], verdicts?) =>
  [
    ...groupBy(
      await matchesOf(
        lines.map((line) => line.split('|')),
        verdicts,
      ),
      ({ cluster }) => cluster,
    ).values(),
  ].map((all) => all.map(({ row }) => row));

const pairsAmong = (labels) =>
  [...groupBy(labels, String).values()].reduce((n, { length }) => n + (length * (length - 1)) / 2, 0);

async function f1Of({ rows }) {
  const found = rows.map((_, row) => row);
  for (const { row, cluster } of await matchesOf(rows.map((row) => row.slice(1)))) found[row] = cluster;
  const truth = rows.map(([thing]) => thing);
  return (2 * pairsAmong(found.map((label, row) => [label, truth[row]]))) / (pairsAmong(found) + pairsAmong(truth));
}

const STRANGERS = [
  'Olga|Petrova|1971-03-02|8 Harbour Lane|Hull',
  'Ravi|Kumar|1988-11-23|140 Mill Road|Leeds',
  'Chen|Wei|1964-07-15|3 Orchard Close|York',
  'Amara|Okafor|1995-01-30|77 Station Street|Derby',
  'Luis|Moreno|1980-09-09|21 Kings Avenue|Bath',
];

describe('in a table of a few rows', () => {
  test('a slip in the only field matches, and a short word that is another does not', async () => {
    expect(await clustersOf(['Volkswagen', 'Volkswagn', 'Toyota', 'Audi', 'Aldi', 'Renault'])).toEqual([[0, 1]]);
  });

  test.each([
    [
      'typing errors',
      'Jonatan|Whitfeild|1959-04-12|5 Beacon Hill|Exeter',
      'same born, street, town; nearly the same given, family',
    ],
    [
      'swapped fields',
      'Whitfield|Jonathan|1959-04-12|5 Beacon Hill|Exeter',
      'same born, street, town; swapped given, family',
    ],
    ['gaps', '|Whitfield|1959-04-12|5 Beacon Hill|', 'same family, born, street; no given, town'],
    [
      'an initial and a short form',
      'J.|WHITFIELD|1959-04-12|5 Beacon Hl|Exeter',
      'same family, born, town; nearly the same street; part of the same given',
    ],
  ])('it bears %s, and says so', async (_, line, why) => {
    const lines = ['Jonathan|Whitfield|1959-04-12|5 Beacon Hill|Exeter', line, ...STRANGERS];
    const matches = await matchesOf(lines.map((one) => one.split('|')));
    expect(matches.map(({ row }) => row)).toEqual([0, 1]);
    expect(reasonsFor(matches[1]!.levels, ['given', 'family', 'born', 'street', 'town'])).toBe(why);
  });

  test('two of one household are two people', async () => {
    const couple = ['John|Whitfield|1959-04-12|5 Beacon Hill|Exeter', 'Mary|Whitfield|1962-10-03|5 Beacon Hill|Exeter'];
    expect(await clustersOf([...couple, ...STRANGERS])).toEqual([]);
    const copies = [couple[0]!, ...STRANGERS.slice(0, 2)].map((line) => line.replace('|', 'e|'));
    expect(await clustersOf([...couple, ...STRANGERS, ...copies])).toEqual([
      [0, 7],
      [2, 8],
      [3, 9],
    ]);
  });

  test('a row that is like two strangers does not join them', async () => {
    const chain = [
      'Peter|Whitfield|1959-04-12|5 Beacon Hill|Exeter',
      '|Whitfield||5 Beacon Hill|Exeter',
      'Susan|Whitfield|1987-10-03|5 Beacon Hill|Exeter',
    ];
    const clusters = await clustersOf([...chain, ...STRANGERS]);
    expect(clusters.map(({ length }) => length)).toEqual([2]);
    expect(clusters[0]).toContain(1);
  });

  test('rows that have next to nothing are not the same for that', async () => {
    expect(
      await clustersOf([...STRANGERS, ...Array(20).fill('||||'), '||||Hull', '||||Hull', '-|-|-|-|-', '-|-|-|-|-']),
    ).toEqual([]);
  });

  test('equal rows are duplicates however many they are, unless a verdict parts them', async () => {
    const lines = [...Array(4).fill(STRANGERS[0]), ...STRANGERS.slice(1)];
    expect(await clustersOf(lines)).toEqual([[0, 1, 2, 3]]);
    const verdicts = new Map([0, 1, 2, 3].map((row) => [row, new Map([[7, row % 2]])]));
    expect(await clustersOf(lines, verdicts)).toEqual([
      [0, 2],
      [1, 3],
    ]);
  });
});

test.each([
  ['people', 0.1, 0.97],
  ['people', 0.005, 0.75],
  ['companies', 0.15, 0.95],
])('among %s, of whom a share of %d have copies, F1 is above %d', async (kind, share, least) => {
  expect(await f1Of(generated(kind, 1500, share, 41))).toBeGreaterThan(least);
});

test.each(['people', 'companies', 'numbered'])(
  'a table of %s without duplicates has next to none flagged',
  async (kind) => {
    const { rows } = generated(kind, 2000, 0, 42);
    expect((await matchesOf(rows.map((row) => row.slice(1)))).length).toBeLessThanOrEqual(2);
  },
);

function wordMaker() {
  const random = seededRandom(5);
  return (length: number) => Array.from({ length }, () => String.fromCharCode(97 + Math.floor(26 * random()))).join('');
}

test.each(['', '|GB', '||'])(
  'in a long list with one telling field and "%s" after it, every slip is found',
  async (rest) => {
    const word = wordMaker();
    const names = Array.from({ length: 500 }, () => `${word(5)} ${word(7)}`);
    const lines = [...names, ...names.slice(0, 50).map((name) => name.slice(0, -1))].map((name) => name + rest);
    expect(await clustersOf(lines)).toEqual(names.slice(0, 50).map((_, row) => [row, row + 500]));
  },
);

test('fields that no row fills do not hide equal rows', async () => {
  expect(await clustersOf(['Audi||', 'Audi||', 'Opel||'])).toEqual([[0, 1]]);
});

test('long texts that only start alike are not the same', async () => {
  const word = wordMaker();
  const text = (words: number) => Array.from({ length: words }, () => word(7)).join(' ');
  const [greeting, own] = [text(45), text(200)];
  const lines = [`${greeting} ${own}`, `${greeting} ${text(200)}`, `${greeting} x${own}`, text(200), text(200)];
  expect(await clustersOf(lines)).toEqual([[0, 2]]);
});

test('a sign or a decimal point makes another number', async () => {
  expect(await clustersOf(['533.75', '-533.75', '53375', '12345.67', '1234.567', '80', '80'])).toEqual([[5, 6]]);
});

test.each(['-$#', '−#', '($#)', '-# EUR', 'EUR -#.00'])('a refund written as %s is not its payment', async (form) => {
  const word = wordMaker();
  const refunds = Array.from(
    { length: 100 },
    (_, at) => `${word(9)}|${word(7)}|${form.replace('#', `${100 + 7 * at}`)}`,
  );
  const payments = refunds.map((line) => line.replace(/[-−()]/g, ''));
  expect(await clustersOf([...payments, ...refunds.slice(0, 15)])).toEqual([]);
});

test('a price in another currency is another thing, and one without its sign is the same', async () => {
  const lines = ['Gift card $50', 'Gift card €50', 'Gift card £50', 'Voucher $20', 'Voucher 20', 'Depot'];
  expect(await clustersOf(lines)).toEqual([[3, 4]]);
  const word = wordMaker();
  const prices = Array.from({ length: 100 }, (_, at) => `${word(9)}|${word(7)}|$${100 + 7 * at}`);
  const abroad = prices.slice(10).map((line) => line.replace('$', '€'));
  expect(await clustersOf([...prices, ...abroad, prices[3]!.replace('$', '')])).toEqual([[3, 190]]);
});

test('letters and Roman numerals tell things apart as numbers do', async () => {
  expect(await clustersOf(['Led Zeppelin I', 'Led Zeppelin II', 'Warehouse A', 'Warehouse B', 'Depot'])).toEqual([]);
});

test('products of one maker are not the same for a word that they share', async () => {
  const word = wordMaker();
  const lines = Array.from({ length: 40 }, () => {
    const [maker, series] = [word(8), word(8)];
    const [a, b, c] = [1, 2, 3].map(() => `${word(7)} ${word(7)}`);
    return [`${series} ${word(8)}`, `${series} ${word(8)}`, a, a, b, b, c, c].map((name) => `${name}|${maker}`);
  }).flat();
  expect((await clustersOf(lines)).filter(([a, b]) => lines[a!] !== lines[b!])).toEqual([]);
});

describe('things that come in series', () => {
  const word = wordMaker();
  const many = <T>(count: number, make: (index: number) => T): T[] =>
    Array.from({ length: count }, (_, at) => make(at));
  const COLOURS = ['red', 'navy', 'black', 'white'];
  const SIZES = ['S', 'M', 'L', 'XL'];
  const grid = (line: (colour: string, size: string) => string) =>
    COLOURS.flatMap((colour) => SIZES.map((size) => line(colour, size)));
  const SERIES: Record<string, (name: string, other: string, index: number) => string[]> = {
    'sizes and colours in fields': (name, maker) => grid((colour, size) => `${name}|${maker}|${colour}|${size}`),
    'sizes and colours in the title': (name, maker) =>
      grid((colour, size) => `${name} shirt ${colour} ${size}|${maker}`),
    'the flats of a house': (street, town) => [...'ABCD'].map((flat) => `${street} Road, Flat 1${flat}|${town}`),
    'daily flights': (from, to, index) => many(20, (day) => `${from}|${to}|${index}:30|2024-01-${10 + day}`),
  };

  test.each(Object.keys(SERIES))('%s are different things, among which a slip is still found', async (kind) => {
    const lines = many(15, (index) => SERIES[kind]!(word(9), word(8), index)).flat();
    expect(await clustersOf(lines)).toEqual([]);
    const copied = [0, 21, 42];
    expect(await clustersOf([...lines, ...copied.map((row) => lines[row]!.slice(1))])).toEqual(
      copied.map((row, index) => [row, lines.length + index]),
    );
  });

  test.each(['products', 'papers'])('%s that have much in common are not taken for copies', async (kind) => {
    const { rows } = generated(kind, 120, 0, 42);
    expect(await matchesOf(rows.map((row) => row.slice(1)))).toEqual([]);
    expect(await f1Of(generated(kind, 120, 0.1, 41))).toBeGreaterThan(0.9);
  });

  test('another given name at one address is another person, unless further fields say otherwise', async () => {
    const homes = many(150, () => `${word(8)}|${word(9)} Road`);
    const tableOf = (rests: string[]) => {
      const heads = rests.map((rest) => `${word(6)} ${rest}`);
      const renamed = rests.slice(0, 20).map((rest) => `${word(6)} ${rest}`);
      return [...heads, ...heads.slice(100).map((line) => line.slice(0, -1)), ...renamed];
    };
    const copies = many(50, (at) => [100 + at, 150 + at]);
    expect(await clustersOf(tableOf(homes))).toEqual(copies);
    expect(await clustersOf(tableOf(homes.map((home) => `${home}|${word(12)}`)))).toEqual([
      ...many(20, (at) => [at, 200 + at]),
      ...copies,
    ]);
  });

  test('two sources that name a category differently still match', async () => {
    const things = many(100, (index) => [`${word(7)} ${word(8)}`, word(9), index % 2] as const);
    const first = things.map(([title, author, kind]) => `${title}|${author}|${['VLDB', 'TODS'][kind]}`);
    const second = things.map(
      ([title, author, kind], at) => `${title}|${author.slice(at % 3 ? 0 : 1)}|${['Conference', 'Journal'][kind]}`,
    );
    expect(await clustersOf([...first, ...second])).toEqual(things.map((_, row) => [row, row + 100]));
  });
});

test('where there are no duplicates, rows that are only a little alike in every field are none either', async () => {
  const word = wordMaker();
  const lines = Array.from({ length: 300 }, () => `${word(6)} ${word(7)}|${word(12)}|${word(8)}`);
  expect(await clustersOf([...lines, 'Kiri Netsur|kirinetsur|Retina', 'Kiri Manfred|kirinetsor|Resina'])).toEqual([]);
});

describe('among the tracks of albums', () => {
  function tracksOf(opener?: string) {
    const word = wordMaker();
    return Array.from({ length: 100 }, (_, at) => {
      const album = `${word(8)}|${word(9)}`;
      return Array.from({ length: 8 }, (_, track) => ({
        name: `${(!track && opener) || word(10)}|${album}`,
        year: 1970 + (at % 40),
        seconds: 100 + ((37 * at + 53 * track) % 200),
      }));
    }).flat();
  }

  test('copies with another length are not taken for a kind of their own', async () => {
    const tracks = tracksOf();
    const copies = Array.from({ length: 24 }, (_, at) => {
      const { name, year, seconds } = tracks[8 * at]!;
      return { name, year: at % 6 ? year : year ^ 1, seconds: at % 3 ? seconds : seconds + 333 };
    });
    const lines = [...tracks, ...copies].map(({ name, year, seconds }) => `${name}|${year}|${seconds}`);
    expect(await clustersOf(lines)).toEqual(copies.map((_, at) => [8 * at, 800 + at]));
  });

  test('a title of its own counts in full, though many are called Intro', async () => {
    const tracks = tracksOf('Intro');
    const copies = Array.from({ length: 10 }, (_, at) => ({ ...tracks[8 * at + 1]! }));
    copies[0]!.seconds += 333;
    const lines = [...tracks, ...copies].map(({ name, seconds }) => `${name}|${seconds}`);
    expect(await clustersOf(lines)).toEqual(copies.map((_, at) => [8 * at + 1, 800 + at]));
  });
});

test('the dots of an IP address count, and those of a phone number do not', async () => {
  const hosts = ['192.168.1.11', '192.168.11.1', '192.168.001.011', '10.1.110.25', '10.11.10.25'];
  expect(await clustersOf(hosts)).toEqual([[0, 2]]);
  expect(await clustersOf(['20.12.14.16', '20 12 14 16', '555.123.4567', '5551234567'])).toEqual([
    [0, 1],
    [2, 3],
  ]);
});

test.each(['IP/24', 'IP:8080', 'host IP'])('the dots of an IP address count in %s too', async (form) => {
  const hosts = ['192.168.1.11', '192.168.11.1', '10.1.110.25', '10.11.10.25'];
  expect(await clustersOf(hosts.map((host) => form.replace('IP', host)))).toEqual([]);
});

test('a Swiss or Belgian phone number is no IP address', async () => {
  expect(await clustersOf(['079.123.45.67', '079 123 45 67', '02.201.98.76', '02 201 98 76'])).toEqual([
    [0, 1],
    [2, 3],
  ]);
});

test('strangers that lack a serial number do not hide the duplicates that share one', async () => {
  expect(await f1Of(generated('vehicles', 10_000, 0.1, 1))).toBeGreaterThan(0.94);
});

test('adverts for other towns do not hide those that were posted again a little later', async () => {
  expect(await f1Of(generated('jobs', 10_000, 0.1, 1))).toBeGreaterThan(0.72);
});

describe('a field that repeats others', () => {
  const withField = ({ rows }, make) => ({ rows: rows.map((row) => [...row, make(row[1], row[2])]) });

  test('does not make colleagues alike twice over', async () => {
    const { rows } = generated('contacts', 10_000, 0, 1);
    expect((await matchesOf(rows.map((row) => row.slice(1)))).length).toBeLessThanOrEqual(10);
  });

  test('changes nothing if that is all it does, as with a full name', async () => {
    const table = generated('voters', 3000, 0.1, 1);
    expect(await f1Of(withField(table, (given, family) => `${given} ${family}`))).toBeCloseTo(await f1Of(table), 2);
  });

  test('is not one that only has the common words of another text', async () => {
    const random = seededRandom(1);
    const prose = (length) => Array.from({ length }, () => `w${Math.floor(3000 ** random())}rd`).join(' ');
    const [summary, body] = [prose(20), prose(30)];
    const rows = new Rows([0, 1].map(() => (text) => plainWords(text, 'text')));
    for (const word of ['crimson', 'yellow']) rows.add([`${summary} ${word}`, `${body} ${word}`]);
    for (let row = 0; row < 200; row++) rows.add([prose(20), prose(30)]);
    const { records } = await inSlices(rows.collapsed(() => ''));
    expect(records.compare(0, 1)).toEqual(records.explain(0, 1));
  });

  const NAMES = ['Olga Petrova', 'Ravi Kumar', 'Chen Wei', 'Amara Okafor', 'Luis Moreno', 'Jonathan Whitfield'];

  test.each([1, 2])('leaves a slip in the only other field a slip, beside %i slugs', async (slugs) => {
    const withSlugs = (name) => name + `|${name.toLowerCase().replace(' ', '-')}`.repeat(slugs);
    expect(await clustersOf([...NAMES, 'Jonathan Whitfeild'].map(withSlugs))).toEqual([[5, 6]]);
  });

  test.each(['5 Beacon Hill, Exetr|Exetr', '5 Beacn Hill, Exetr|Exetr'])(
    'keeps what else it says: %s',
    async (copy) => {
      const homes = [...STRANGERS, '|||5 Beacon Hill|Exeter'].map((line) =>
        line.replace(/.*\|(.+)\|(.+)/, '$1, $2|$2'),
      );
      expect(await clustersOf([...homes, copy])).toEqual([[5, 6]]);
    },
  );

  test.each([
    [
      [
        'Mary Whitfield|Whitfield',
        'Jonathan Whitfield|Whitfield',
        'Ravi Kumar|Kumar',
        'Chen Wei|Wei',
        'Ravi Kumer|Kumar',
      ],
    ],
    [
      [
        '5 Beacon Hill, Leeds|Leeds',
        '140 Mill Road, Leeds|Leeds',
        '3 Orchard Close, York|York',
        '8 Quay, Hull|Hull',
        '3 Orchard Cl, York|York',
      ],
    ],
  ])('is not outweighed by the part that it repeats: %j', async (lines) => {
    expect(await clustersOf(lines)).toEqual([[2, 4]]);
  });

  test.each([
    ['a code', (word, at) => `${word(3)}${100_000 + 7919 * at}`, 40],
    ['a full name', (word) => `${word(6)} ${word(8)}`, 40],
    ['a surname', (word) => word(8), 0],
  ])('is outweighed only by a part that tells things apart: %s', async (_, partOf, found) => {
    const word = wordMaker();
    const parts = Array.from({ length: 600 }, (_, at) => partOf(word, at));
    const lines = parts.map((part) => `${part}|${part} ${word(7)} ${word(6)} ${word(9)} ${word(8)}`);
    const reworded = lines.slice(0, 40).map((line) => line.replace(/ \w+ \w+$/, ` ${word(5)} ${word(10)}`));
    const slips = lines.slice(100, 140).map((line) => line.slice(0, -1));
    const clusters = await clustersOf([...lines, ...reworded, ...slips, ...lines.slice(200, 240)]);
    expect(clusters.filter(([first]) => first! < 40)).toHaveLength(found);
  });

  test('is still given as a reason, and leaves equal rows equal', async () => {
    const names = ['Olga Petrova', 'Ravi Kumar', 'Chen Wei', 'Ravi Kumar'];
    const matches = await matchesOf(names.map((name) => [name, name.split(' ')[1]!, name]));
    expect(matches.map(({ row, levels }) => `${row}: ${reasonsFor(levels, ['a', 'b', 'c'])}`)).toEqual([
      '1: same a, b, c',
      '3: same a, b, c',
    ]);
  });
});

test.each([
  ['Sams. Galaxy S20+ at -18.5 °C', 'Samsung. Galaxy S20+ at -18.5 °C'],
  ['p.o. bóx 7, B & Q, Bill', 'Postbox 7, BQ, William'],
  ['Billy the sam', 'Billy the sam'],
])('a scheme rewrites only its variants in %s', (text, rewritten) => {
  const scheme = { Sams: 'Samsung', 'PO Box': 'Postbox', 'B and Q': 'BQ', bill: 'William' };
  expect(standardiser(Object.entries(scheme))(text)).toBe(rewritten);
});

test('the signs of a variant are a part of it', () => {
  const scheme = { 'C++': 'cpp', 'C#': 'csharp', 'S20+': 'S20 Plus', 'A+': 'positive', 'A-': 'negative', '-1': 'none' };
  const texts = ['C++, C# or C', 'S20 or S20+', 'A+, A-, A-team', '-1, 1, 2-1'];
  expect(texts.map(standardiser(Object.entries(scheme)))).toEqual([
    'cpp, csharp or C',
    'S20 or S20 Plus',
    'positive, negative, A-team',
    'none, 1, 2-1',
  ]);
});

test('a standard form that holds its own variant stays as it is', () => {
  const texts = ['Kuala Lumpur', 'Lumpur'];
  expect(texts.map(standardiser([['Lumpur', 'Kuala Lumpur']]))).toEqual(['Kuala Lumpur', 'Kuala Lumpur']);
});

test('a scheme finds its variants within Chinese text', () => {
  const rewrite = standardiser(Object.entries({ 有限责任公司: '有限公司', 中国石油化工集团: '中石化' }));
  expect(['华为技术有限责任公司', '中国石油化工集团北京'].map(rewrite)).toEqual(['华为技术有限公司', '中石化北京']);
});

test('a plus after a word is a word', () => {
  const texts = ['Galaxy S20+', 'Galaxy S20 Plus', 'C++', '+44 20', 'a+b'];
  expect(texts.map((text) => plainWords(text, 'text').join(' '))).toEqual([
    'galaxy s20 plus',
    'galaxy s20 plus',
    'c plus plus',
    '44 20',
    'a b',
  ]);
});

test('many equal rows stay together on each side of a verdict', async () => {
  const verdicts = new Map(Array.from({ length: 100 }, (_, row) => [row, new Map([[1, Number(row >= 50)]])]));
  const clusters = await clustersOf([...Array(100).fill(STRANGERS[0]), ...STRANGERS.slice(1)], verdicts);
  expect(clusters.map(({ length }) => length)).toEqual([50, 50]);
});

test('it can be stopped', async () => {
  const stopping = new AbortController();
  const matching = matchesOf(
    generated('people', 2000, 0.1).rows.map((row) => row.slice(1)),
    undefined,
    stopping.signal,
  );
  stopping.abort(new Error('stopped'));
  await expect(matching).rejects.toThrow('stopped');
});

test('whatever is joined, no cluster has two sides of a verdict, and each member is in one', () => {
  const member = fc.integer({ min: 0, max: 11 });
  const verdict = fc.uniqueArray(fc.tuple(member, fc.nat(2)), { selector: ([row]) => row });
  const property = fc.property(
    fc.array(verdict, { maxLength: 3 }),
    fc.array(fc.tuple(member, member), { maxLength: 40 }),
    (verdicts, links) => {
      const said = verdicts.flatMap((rows, id) => rows.map(([row, side]) => ({ row, id, side })));
      const clusters = new Clusters(
        [...groupBy(said, ({ row }) => row)].map(([row, all]) => [row, new Map(all.map(({ id, side }) => [id, side]))]),
      );
      for (const [a, b] of links) expect(clusters.join(a, b)).toBe(clusters.rootOf(a) === clusters.rootOf(b));
      const all = [...clusters.all()];
      expect(new Set(all.flat()).size).toBe(all.flat().length);
      for (const members of all)
        for (const rows of verdicts)
          expect(new Set(rows.filter(([row]) => members.includes(row)).map(([, side]) => side)).size).toBeLessThan(2);
    },
  );
  fc.assert(property, { seed: 21 });
});
