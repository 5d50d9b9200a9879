export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
export const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w)$/;

/** Reads a duration such as `90m` that validation has already accepted. */
export function milliseconds(duration: string): number {
  const [, amount, unit = ''] = DURATION.exec(duration) ?? [];
  return Math.round(Number(amount) * (UNITS[unit] ?? NaN));
}

const SPOKEN_UNITS: [length: number, name: string][] = [
  [DAY, 'day'],
  [HOUR, 'hour'],
  [MINUTE, 'minute'],
];

export function spanInWords(span: number): string {
  const [size, unit] = SPOKEN_UNITS.find(([length]) => span >= 2 * length) ?? [SECOND, 'second'];
  const amount = Math.floor(span / size);
  return `${amount} ${unit}${amount === 1 ? '' : 's'}`;
}

/** A class, so that it can be injected: tests and the demo supply their own time. */
export class Clock {
  now(): Date {
    return new Date();
  }
}
