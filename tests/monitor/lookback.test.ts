import { windowsIn } from '../../src/definitions/windows.js';
import { nextOwed } from '../../src/monitor/runs/lookback.js';

const TASK = { timezone: 'UTC', options: { window: { size: 'day' } } };
const OUTCOMES = {
  read: { rows: 1 },
  lost: { retryReason: 'connection' },
  absent: { retryReason: 'file' },
  broken: {},
};

test.each([
  ['read read read', '04'],
  ['read lost read', '02'],
  ['lost read read', '01'],
  ['absent read absent', '04'],
  ['read broken broken', '02'],
  ['read broken read', '04'],
])('after catching up with "%s" from the 1st, the next run takes up on the %s', (outcomes, day) => {
  const windows = windowsIn(TASK, { from: '2027-03-01', to: '2027-03-03' });
  const evaluations = outcomes
    .split(' ')
    .map((outcome, index) => ({ window: windows[index].label, ...OUTCOMES[outcome] }));
  expect(nextOwed(windows, evaluations, new Date('2027-03-05'))).toEqual(new Date(`2027-03-${day}`));
});
