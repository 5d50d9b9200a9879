import { DateTime } from 'luxon';
import { comparePartitions, dropOf, WHOLE_TABLE } from '../../src/definitions/partition.js';
import { windowsIn } from '../../src/definitions/windows.js';

test('partitions are ordered by time, also in the hour that comes twice', () => {
  const task = { timezone: 'Europe/Berlin', options: { window: { size: 'hour' } } };
  const hours = windowsIn(task, { from: '2027-10-31 01:00', to: '2027-10-31 03:00' });
  const drop = dropOf(DateTime.fromISO('2027-10-31T12:00', { zone: task.timezone }));
  expect([...hours.toReversed(), drop, WHOLE_TABLE].sort(comparePartitions).map(({ label }) => label)).toEqual([
    '',
    '2027-10-31',
    '2027-10-31T01:00:00+02:00',
    '2027-10-31T02:00:00+02:00',
    '2027-10-31T02:00:00+01:00',
    '2027-10-31T03:00:00+01:00',
  ]);
});
