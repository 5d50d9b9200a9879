import { DateTime, IANAZone } from 'luxon';
import { cronFault } from '../../../definitions/options.js';
import { slotAfter, type Timetable } from '../../../monitor/tasks/slots.js';
import { distinct } from '../../../support/collections.js';
import { textOf, type Fields } from '../../../support/input.js';
import { scheduleInWords } from '../../shell/schedule-words.js';
import type { Control } from './control.js';

const USUAL = ['*/15 * * * *', '0 * * * *', '0 2 * * *', '0 6 * * *', '0 7 * * 1-5', '0 6 * * 1', '0 6 1 * *'];
const [CHOSEN, WRITTEN] = ['o.schedule', 'o.schedule.cron'];
const RUNS_SHOWN = 3;

/** The schedule as a choice in words, with its next runs, and a box for any other. */
export function scheduleControls(schedule: string | undefined, timezone: string, now: Date): Control[] {
  const isValid = !schedule || !cronFault(schedule);
  const choices = distinct([...USUAL, ...(schedule ? [schedule] : [])]).map((value) => ({
    value,
    label: scheduleInWords(value),
    isChosen: value === schedule,
  }));
  const next =
    schedule && isValid && IANAZone.isValidZone(timezone)
      ? `Next: ${nextRuns({ schedule, timezone }, now).join('; ')} (${timezone}).`
      : undefined;
  return [
    {
      as: 'select',
      name: CHOSEN,
      label: 'Schedule',
      help: next,
      values: schedule ? [schedule] : [],
      placeholder: 'On demand',
      choices,
    },
    {
      as: 'input',
      name: WRITTEN,
      label: 'Or another schedule',
      help: 'As cron: 30 5 * * 6 is Saturdays at 05:30.',
      values: [],
    },
  ];
}

function nextRuns(timetable: Timetable, now: Date): string[] {
  let time = now;
  return Array.from({ length: RUNS_SHOWN }, () => {
    time = slotAfter(timetable, time);
    return DateTime.fromJSDate(time, { zone: timetable.timezone }).setLocale('en-GB').toFormat('ccc d LLL, HH:mm');
  });
}

/** What is written in the box wins over the choice. */
export function withWrittenSchedule(fields: Fields): Fields {
  const written = textOf(fields[WRITTEN]).trim();
  return written ? { ...fields, [CHOSEN]: written } : fields;
}
