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
  ['so is what was told before it, and is still wrong', 'fail fail~ fail fail', 'failed - reminder -'],
  ['new rows in a silence are told when it ends', 'fail fail+~ fail~ fail fail', 'failed - - newViolations -'],
  ['new rows are news, acknowledged or not', 'fail+! fail fail+ fail+~', 'failed - newViolations -'],
])('%s', (_, runs, expected, policy = {}) => {
  let incident;
  const events = runs.split(' ').map((run, day) => {
    const sighting = { status: run.replace(/\W/g, ''), hasNewViolations: run.includes('+') };
    const terms = { openAfter: 1, remindAfter: 7 * DAY, isSilenced: run.includes('~'), ...policy };
    const next = step(incident, [sighting], new Date(day * DAY), terms);
    incident = next.incident?.closedAt
      ? undefined
      : next.incident && { ...next.incident, ...(run.includes('!') && { acknowledgedBy: 'someone' }) };
    return next.events.map(([event]) => event).join('+') || '-';
  });
  expect(events.join(' ')).toBe(expected);
});

/** One run a day, with a lookback of two. Each names the windows that it checks: `3:fail2` is day 3, with two bad rows. */
test.each([
  ['a window that is as it was is told once', '0:fail1 | 0:fail1 1:pass | 0:pass 2:pass', 'failed 0 | | resolved 0'],
  ['each window that newly fails is told', '0:fail1 | 0:fail1 1:fail1', 'failed 0 | failed 1'],
  ['more bad rows in a window are told', '0:fail1 | 0:fail3 | 0:fail2', 'failed 0 | newViolations 0 |'],
  ['one mend among two resolves nothing', '0:fail1 | 0:fail1 1:fail1 | 0:pass 1:fail1', 'failed 0 | failed 1 |'],
  ['a mend beside a new fault resolves nothing', '0:fail1 | 0:pass 1:fail1', 'failed 0 | failed 1'],
  ['the last bad window ages out in silence', '0:fail1 | 0:fail1 | 0:fail1 | 3:pass', 'failed 0 | | | (unmended)'],
  ['one that has aged out when it is first seen is told', '| | | 0:fail1 3:pass', '| | | failed 0 (unmended)'],
  ['rows that have gone are not called mended', '0:fail1 | 0:gone', 'failed 0 | (retired)'],
  ['an empty window changes nothing', '0:fail1 | 0:skip | 0:fail1', 'failed 0 | |'],
  ['an error is told once for all windows', '0:error | 0:error 1:error', 'error 0 |'],
  ['and again after a good window', '0:error | 0:error 1:pass | 0:error 2:error', 'error 0 | | error 2'],
  ['an error in between repeats no failure', '0:fail1 | 0:error 1:error | 0:fail1 1:pass', 'failed 0 | error 0 |'],
  ['openAfter waits for a late load', '0:fail | 0:pass 1:pass', '|', { openAfter: 2 }],
  ['but not for ever', '0:fail | 0:fail 1:pass', '| failed 0', { openAfter: 2 }],
])('%s', (_, runs, expected, policy = {}) => {
  let incident;
  const told = runs.split('|').map((run, day) => {
    const sightings = [...run.matchAll(/(\d):([a-z]+)(\d)?/g)].map(([, label, status, failed]) => ({
      window: { label, start: Number(label) },
      status,
      failed: failed ? Number(failed) : null,
    }));
    const terms = { openAfter: 1, remindAfter: 7 * DAY, horizon: day - 2, ...policy };
    const next = step(incident, sightings, new Date(day * DAY), terms);
    const { closure } = next.incident ?? {};
    incident = closure ? undefined : next.incident;
    const ending = closure && closure !== 'resolved' ? [`(${closure})`] : [];
    return [...next.events.map(([event, { window }]) => `${event} ${window.label}`), ...ending].join(' ');
  });
  expect(told).toEqual(expected.split('|').map((run) => run.trim()));
});
