const LEAP_YEAR = '(?:[1-9]\\d(?:0[48]|[2468][048]|[13579][26])|(?:[2468][048]|[13579][26])00)';

/** A regular expression for the ISO dates that exist. `zero` stands before a month or day of one digit. */
export function calendarPattern(zero: '0' | '0?'): string {
  const dayOfYear = [
    `(?:${zero}[1-9]|1[0-2])-(?:${zero}[1-9]|1\\d|2[0-8])`,
    `(?:${zero}[13-9]|1[0-2])-(?:29|30)`,
    `(?:${zero}[13578]|1[02])-31`,
  ];
  return `(?:(?:[1-9]\\d{3}|000[1-9])-(?:${dayOfYear.join('|')})|${LEAP_YEAR}-${zero}2-29)`;
}
