import { column, onEveryBackend } from '../helpers/backends.js';
import { byRule, verdicts } from '../helpers/project.js';

const ranges = (bounds) =>
  Object.fromEntries(
    bounds.map((bound) => [bound, { kind: 'range', field: 'v', [bound.split(': ')[0]]: bound.split(': ')[1] }]),
  );
const numbered = (rules) => Object.fromEntries(Object.values(rules).map((rule, index) => [`r${index}`, rule]));

onEveryBackend((check, prepare) => {
  const at = async (now, table, rules, more = {}) =>
    (await prepare(table, rules, more)).evaluate({ now: new Date(now) });
  async function expectFailed(now, table, expected, more = {}) {
    const { results } = await at(now, table, numbered(ranges(Object.keys(expected))), more);
    const found = Object.keys(expected).map((bound, index) => [bound, results[index].failed ?? results[index].message]);
    expect(Object.fromEntries(found)).toEqual(expected);
  }

  test.each(['v', 'v:timestamp'])('today is the whole day, and now a moment, on %s', (name) =>
    expectFailed(
      '2027-03-10T05:00:00Z',
      column(name, '2027-03-09 23:59:59', '2027-03-10 00:00:00', '2027-03-10 23:59:59.999', '2027-03-11 00:00:00'),
      {
        'max: today': 1,
        'min: today': 1,
        'above: today': 3,
        'below: today': 3,
        'max: now': 2,
        'min: now - 5h': 1,
        'min: now-299m': 2,
      },
    ),
  );

  test.each(['v', 'v:date'])("a date goes by the day in the task's zone, on %s", (name) =>
    expectFailed(
      '2027-03-10T05:00:00Z',
      column(name, '2027-03-08', '2027-03-09', '2027-03-10'),
      {
        'max: today': 1,
        'max: now': 1,
        'min: now - 2h': 1,
        'max: now + 3h': 0,
        'below: today + 1d': 1,
        'min: today - 1w': 0,
      },
      { task: { timezone: 'America/Los_Angeles' } },
    ),
  );

  // Prague's clocks go forward on 28 March, which then ends at 22:00 UTC.
  test('days are calendar days across a clock change', () =>
    expectFailed(
      '2027-03-27T11:00:00Z',
      column('v:timestamp', '2027-03-28 10:30:00', '2027-03-28 21:59:59', '2027-03-28 22:00:00'),
      { 'max: today + 1d': 1, 'max: now + 1d': 3, 'max: now + 24h': 2 },
      { task: { timezone: 'Europe/Prague' } },
    ));

  test('messages name the bound and what it came to, for a metric too', async () => {
    const table = { columns: ['v:timestamp', 'd:date', 'n:integer'], rows: [['2027-03-10 12:00:00', '2027-03-10', 1]] };
    const top = (field, bounds) => ({ kind: 'metric', metric: 'max', field, ...bounds });
    const rules = {
      row: { kind: 'range', field: 'v', max: 'now - 2h' },
      late: top('v', { max: 'now' }),
      today: top('v', { min: 'today', max: 'today' }),
      day: top('d', { min: 'now', max: 'now' }),
      number: top('n', { max: 'today' }),
      typed: { kind: 'range', field: 'n', max: 'today' },
    };
    const found = byRule(await check(table, rules, { fields: { n: { type: 'integer' } } }));
    expect(found).toMatchObject({
      row: { message: '1 of 1 row has v above now - 2h (2027-03-10T03:00:00Z)' },
      late: { message: 'max of v is 2027-03-10T12:00:00Z, which is above now (2027-03-10T05:00:00Z)' },
      today: { status: 'pass' },
      day: { status: 'pass' },
      number: { status: 'error', message: expect.stringContaining('The metric is a number') },
      typed: { status: 'error', message: 'The bound today does not fit "n", which is of type integer.' },
    });
  });

  const fresh = (holidays?) => ({ kind: 'freshness', field: 'v', maxAge: '1d', businessDays: true, holidays });
  const RULES = {
    plain: { kind: 'freshness', field: 'v', maxAge: '1d' },
    week: fresh(),
    easter: fresh('CZ'),
    mixed: fresh(['CZ', '2027-03-30']),
  };

  // Good Friday is on 26 March, and the clocks change on the Sunday.
  test.each(['v', 'v:date'])('weekends and holidays do not age a date, on %s', async (name) => {
    const run = await at('2027-03-30T08:00:00Z', column(name, '2027-03-25'), RULES);
    expect(verdicts(run)).toEqual({ plain: 'fail 120', week: 'fail 72', easter: 'pass 24', mixed: 'pass 0' });
    expect(byRule(run).week.message).toBe('The newest v is 3 business days old, and the limit is 1d');
  });

  test("nor a timestamp, by the task's clock", async () => {
    const run = await at('2027-03-30T08:00:00Z', column('v:timestamp', '2027-03-25 20:00:00'), RULES, {
      task: { timezone: 'Europe/Prague' },
    });
    expect(verdicts(run)).toEqual({ plain: 'fail 108', week: 'fail 61', easter: 'pass 13', mixed: 'pass 3' });
    expect(byRule(run).easter.message).toBe('The newest v is 13 hours old, counting business days only');
  });

  test('a value from a weekend starts to age on Monday, and an unknown country is an error', async () => {
    const run = await at('2027-03-08T06:00:00Z', column('v:timestamp', '2027-03-06 12:00:00'), {
      week: fresh(),
      land: fresh('XX'),
      state: fresh('US-XX'),
    });
    const unknown = expect.stringContaining('error No holidays are known');
    expect(verdicts(run)).toEqual({ week: 'pass 6', land: unknown, state: unknown });
  });
});
