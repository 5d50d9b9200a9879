import fc from 'fast-check';
import { dueSlots, MOST_MISSED, slotAfter } from '../../src/monitor/tasks/slots.js';

function slotsFrom(schedule, timezone, start, count) {
  const slots = [new Date(start)];
  while (slots.length <= count) slots.push(slotAfter({ schedule, timezone }, slots.at(-1)));
  return slots.slice(1);
}
const short = (time) => time.toISOString().slice(5, 16);

test.each([
  ['UTC', '30 2 * * *', '2027-03-27', ['03-27T02:30', '03-28T02:30', '03-29T02:30']],
  ['Europe/Berlin', '30 2 * * *', '2027-03-26T12:00Z', ['03-27T01:30', '03-28T01:30', '03-29T00:30']],
  ['Europe/Berlin', '30 2 * * *', '2027-10-29T12:00Z', ['10-30T00:30', '10-31T00:30', '11-01T01:30']],
  ['America/New_York', '30 2 * * *', '2027-03-13', ['03-13T07:30', '03-14T07:30', '03-15T06:30']],
  ['America/New_York', '30 1 * * *', '2027-11-06', ['11-06T05:30', '11-07T05:30', '11-08T06:30']],
  ['Australia/Lord_Howe', '15 2 * * *', '2027-10-01', ['10-01T15:45', '10-02T15:45', '10-03T15:15']],
  ['Australia/Lord_Howe', '45 1 * * *', '2027-04-02', ['04-02T14:45', '04-03T14:45', '04-04T15:15']],
  ['UTC', '0 0 13 * 5', '2027-03-01', ['03-05T00:00', '03-12T00:00', '03-13T00:00']],
])('in %s, "%s" from %s', (zone, schedule, start, expected) => {
  expect(slotsFrom(schedule, zone, start, 3).map(short)).toEqual(expected);
});

const CHANGES = [
  ['UTC', '2027-03-27'],
  ['Europe/Berlin', '2027-03-27'],
  ['Europe/Berlin', '2027-10-30'],
  ['America/New_York', '2027-03-13'],
  ['America/New_York', '2027-11-06'],
  ['Australia/Lord_Howe', '2027-04-03'],
  ['Australia/Lord_Howe', '2027-10-02'],
];

describe.each(CHANGES)('in %s, over the night after %s', (timezone, start) => {
  test('a frequent schedule keeps to real minutes', () => {
    const minutes = timezone.includes('Lord_Howe') ? 10 : 20;
    const slots = slotsFrom(`*/${minutes} * * * *`, timezone, start, 200);
    expect(new Set(slots.slice(1).map((slot, index) => (slot - slots[index]) / 60_000))).toEqual(new Set([minutes]));
  });

  test('a daily schedule runs once each day, whatever its time', () => {
    const day = new Intl.DateTimeFormat('en-CA', { timeZone: timezone });
    for (const schedule of ['0 0', '0 1', '30 1', '45 1', '0 2', '15 2', '30 2', '0 3', '30 3'].map(
      (time) => `${time} * * *`,
    )) {
      const days = slotsFrom(schedule, timezone, Date.parse(start) - 86_400_000, 4).map(
        (slot) => Date.parse(day.format(slot)) / 86_400_000,
      );
      expect({ schedule, steps: days.slice(1).map((one, index) => one - days[index]) }).toEqual({
        schedule,
        steps: [1, 1, 1],
      });
    }
  });

  test.each([5, 30 * 24])(
    'after an outage of %i hours the latest slot runs, and each other is missed once',
    (hours) => {
      const property = fc.property(
        fc.constantFrom('30 2 * * *', '0 */3 * * *', '15 * * * *'),
        fc.integer({ min: 0, max: 30 }),
        (schedule, offset) => {
          const [first] = slotsFrom(schedule, timezone, Date.parse(start) + offset * 3_600_000, 1);
          const now = new Date(+first + hours * 3_600_000);
          const { missed, slot, next } = dueSlots({ schedule, timezone }, first, now);
          expect([...missed, slot, next]).toEqual([first, ...slotsFrom(schedule, timezone, first, missed.length + 1)]);
          expect(slot <= now && now < next).toBe(true);
        },
      );
      fc.assert(property, { seed: 4, numRuns: 3 });
    },
  );
});

test('a month of missed seconds is not listed one by one', () => {
  const due = dueSlots(
    { schedule: '* * * * * *', timezone: 'Europe/Berlin' },
    new Date('2027-03-01Z'),
    new Date('2027-03-31T00:00:00.500Z'),
  );
  expect(due).toMatchObject({
    slot: new Date('2027-03-31Z'),
    next: new Date('2027-03-31T00:00:01Z'),
    missedMore: true,
  });
  expect(due.missed).toHaveLength(MOST_MISSED);
});
