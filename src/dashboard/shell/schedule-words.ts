import cronstrue from 'cronstrue';

export function scheduleInWords(schedule: string | undefined): string {
  if (!schedule) return 'On demand';
  try {
    return cronstrue.toString(schedule, { use24HourTimeFormat: true, verbose: /^\d+ \d+ \* \* \*$/.test(schedule) });
  } catch {
    return schedule;
  }
}
