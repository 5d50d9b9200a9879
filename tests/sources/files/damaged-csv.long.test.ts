import { gzipSync } from 'node:zlib';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { projectOn, readTable } from '../../helpers/files.js';
import { byRule } from '../../helpers/project.js';

// For a longer search: FUZZ_RUNS=3000 FUZZ_SEED=1
const SEARCH = { seed: Number(process.env.FUZZ_SEED ?? 7), numRuns: Number(process.env.FUZZ_RUNS ?? 40) };
const RULES = {
  present: { kind: 'required', field: 'amount' },
  positive: { kind: 'range', field: 'amount', min: 0 },
};

const CELLS = {
  id: (row) => String(row + 1),
  code: (row) => `K-${row}`,
  item: (row) => ['Big box', 'Pipe 12', 'Nail', 'Zoë'][row % 4],
  day: (row) => `2027-03-${10 + (row % 19)}`,
  amount: (row) => String(7 * row + 1),
};

const shapes = fc.record({
  names: fc
    .subarray(['id', 'code', 'day'])
    .map((others) => [...others, 'item', 'amount'])
    .chain((names) => fc.shuffledSubarray(names, { minLength: names.length })),
  count: fc.oneof(fc.integer({ min: 3, max: 12 }), fc.integer({ min: 90, max: 140 })),
  delimiter: fc.constantFrom(',', ';', '\t'),
  end: fc.constantFrom('\n', '\r\n'),
});
const rowsOf = ({ names, count }) => Array.from({ length: count }, (_, row) => names.map((name) => CELLS[name](row)));

/** Packing a file sends it to the careful reader. */
const bothWays = (text) => [{ 'a.csv': text }, { 'a.csv.gz': gzipSync(text) }];
const linesIn = (text) => text.replace(/(\r\n|\n|\r)$/, '').split(/\r\n|\n|\r/).length;

const place = fc.nat(1000);
const perhaps = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const damages = fc.record({
  isSpaced: fc.boolean(),
  bad: fc.record({
    row: fc.oneof(fc.nat(2), place),
    count: fc.integer({ min: 1, max: 3 }),
    value: fc.constantFrom('-5', 'oops', '', '200 in cash', 'see note'),
  }),
  // Rows come above the header when a file is sorted whole, or when the first of two exports has other names or none.
  above: fc.option(fc.record({ count: fc.integer({ min: 1, max: 3 }), isHeaded: fc.boolean(), gap: fc.boolean() }), {
    nil: undefined,
    freq: 2,
  }),
  quotes: perhaps(fc.record({ row: place, reach: fc.oneof(fc.nat(2), place), closesIn: perhaps(place) })),
  short: perhaps(place),
  gap: perhaps(place),
  joined: perhaps(fc.record({ row: place, isTitled: fc.boolean() })),
  title: perhaps(fc.constantFrom('Sales', 'Sales, north, 2027', '# exported 2027-01-01, by job, v2', 'Rows,12\n')),
  cut: perhaps(fc.integer({ min: 1, max: 30 })),
});

/** Undefined if the damage leaves no trace of the bad value, as when the cut takes it. */
function damaged(shape, { isSpaced, bad, above, quotes, short, gap, joined, title, cut }) {
  const { names, count, end } = shape;
  const delimiter = isSpaced && shape.delimiter === ',' ? ', ' : shape.delimiter;
  const rows = rowsOf(shape);
  const badRow = rows[bad.row % count];
  for (const row of rows.slice(bad.row % count).slice(0, bad.count)) row[names.indexOf('amount')] = bad.value;
  if (quotes) {
    const [opening, column] = [quotes.row % count, names.indexOf('item')];
    rows[opening][column] = `"${rows[opening][column]}`;
    const closing = rows[opening + 1 + (quotes.reach % count)];
    if (closing) closing[(quotes.closesIn ?? column) % names.length] += '"';
  }
  // A row that has both a stray quote and a lost cell can be, to the letter, a line of a note.
  const shortRow = rows[short % count];
  if (shortRow && !String(shortRow).includes('"')) shortRow.pop();
  if (gap !== undefined) rows.splice(gap % count, 0, []);
  if (joined) rows.splice(1 + (joined.row % count), 0, ...(joined.isTitled && title ? [[title]] : []), names);
  // Above the header, a row that has lost its number is, to the letter, a detail such as `Region,North,`.
  if (above && rows.indexOf(badRow) < above.count && bad.value === '' && names.length < 4) return undefined;
  rows.splice(above?.count ?? 0, 0, ...(above?.gap ? [[]] : []), names);
  if (above?.isHeaded) rows.unshift(names.map((name) => `old_${name}`));
  if (title) rows.unshift([title]);

  const textOf = (some) => some.map((cells) => cells.join(delimiter) + end).join('');
  const text = cut ? textOf(rows).slice(0, -cut) : textOf(rows);
  return text.length >= textOf(rows.slice(0, rows.indexOf(badRow) + 1)).length ? text : undefined;
}

test(
  'no bad row of a damaged file ends in a passing run, and its lines add up',
  async () => {
    const property = fc.asyncProperty(shapes, damages, async (shape, damage) => {
      const text = damaged(shape, damage);
      fc.pre(text !== undefined);
      for (const files of bothWays(text)) {
        const run = await projectOn(files, { rules: RULES }).evaluate();
        expect({ text, status: run.status }).toEqual({ text, status: expect.stringMatching(/fail|error/) });
        const { counts } = byRule(run).well_formed ?? {};
        if (!counts) continue;
        const { lines, header, blank, checked, reported, passedOver } = counts;
        expect([lines, header + blank + checked + reported + passedOver]).toEqual([linesIn(text), linesIn(text)]);
      }
    });
    await fc.assert(property, SEARCH);
  },
  SEARCH.numRuns * 2000,
);

const noteLines = fc.constantFrom(
  'Call first',
  'Dear Ann,',
  'Ring twice, then wait',
  'Main Street 5, 602 00 Brno, Czechia',
  '"Soon", he said; we shall see',
  'Paid 1,200 in cash',
  '12',
  '2027-03-01: sent, signed, filed',
  '',
);
const note = fc.array(noteLines, { minLength: 2, maxLength: 5 }).filter((lines) => lines.some(Boolean));
const couldBeRows = (row, delimiter) => {
  const lines = row.join(delimiter).split(/\r?\n/);
  return lines.length > 1 && lines.every((line) => !line || line.split(delimiter).length === row.length);
};
const notes = fc.array(fc.tuple(place, note), { maxLength: 6 });

test(
  'notes of several lines are read as they were written',
  async () => {
    const property = fc.asyncProperty(shapes, notes, fc.boolean(), async (shape, written, isTitled) => {
      const { names, count, delimiter, end } = shape;
      const rows = [names, ...rowsOf(shape)];
      for (const [row, lines] of written) rows[1 + (row % count)][names.indexOf('item')] = lines.join(end);
      // A note whose lines would be whole rows is reported, since it may be just that.
      fc.pre(!rows.some((row) => couldBeRows(row, delimiter)));
      const table = stringify(rows, { delimiter, record_delimiter: end, quoted_match: /[\r\n]/ });
      const text = (isTitled ? `Sales, north, 2027${end}` : '') + table;
      for (const files of bothWays(text)) {
        const read = await readTable(projectOn(files, {}), Object.keys(files)[0]);
        expect({ text, malformed: read.malformed.places, rows: read.rows }).toEqual({ text, malformed: [], rows });
        expect(read.passedOver).toMatchObject({
          lines: Number(isTitled),
          outOf: { lines: linesIn(text), header: 1, blank: 0, checked: linesIn(table) - 1 },
        });
      }
    });
    await fc.assert(property, SEARCH);
  },
  SEARCH.numRuns * 2000,
);
