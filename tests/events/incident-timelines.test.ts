import { step } from '../../src/events/incidents/step.js';

const DAY = 86_400_000;

/** One run a day. `~` marks a silence, `+` new failing rows, and `!` an acknowledgement after the run. */
test.each([
  ['a failure is told once', 'pass fail fail fail pass pass', '- failed - - resolved -'],
  ['flapping is told each time', 'fail pass fail pass', 'failed resolved failed resolved'],
  ['openAfter rides out flapping', 'fail pass fail skip fail fail pass', '- - - - failed - resolved', { openAfter: 2 }],
  ['an error in mid-incident starts no job again', 'fail error error fail pass', 'failed error - - resolved'],
  ['an error hides no failure', 'error fail error', 'error failed error'],
  ['a warning may grow into a failure, once', 'warn fail warn fail pass', 'warned failed - - resolved'],
  ['a skip resolves nothing', 'fail skip skip fail', 'failed - - -'],
  ['what a silence held back is told when it ends', 'fail~ fail~ fail pass', '- - failed resolved'],
  ['what came and went in a silence is never told', 'fail~ pass~ pass', '- - -'],
  ['those who were told hear of the recovery, even in a silence', 'fail fail~ pass~', 'failed - resolved'],
  ['reminders repeat', 'fail fail fail fail fail', 'failed - reminder - reminder', { remindAfter: 2 * DAY }],
  ['an acknowledgement stops them', 'fail! fail fail fail', 'failed - - -', { remindAfter: DAY }],
  ['until it gets worse', 'warn! warn fail fail', 'warned - failed reminder', { remindAfter: DAY }],
  ['new rows are news, acknowledged or not', 'fail+! fail fail+ fail+~', 'failed - newViolations -'],
])('%s', (_, runs, expected, policy = {}) => {
  let incident;
  const events = runs.split(' ').map((run, day) => {
    const sighting = {
      status: run.replace(/\W/g, ''),
      silenced: run.includes('~'),
      hasNewViolations: run.includes('+'),
    };
    const next = step(incident, sighting, new Date(day * DAY), { openAfter: 1, remindAfter: 7 * DAY, ...policy });
    incident = next.incident?.closedAt
      ? undefined
      : next.incident && { ...next.incident, ...(run.includes('!') && { acknowledgedBy: 'someone' }) };
    return next.event ?? '-';
  });
  expect(events.join(' ')).toBe(expected);
});
