import { percent } from '../../support/wording.js';
import { OLDER_SHARE } from './hold-out.js';
import { type Column, type Draft } from './suggestion.js';

/** In fewer rows, a column may be full by chance. */
const FEWEST_ROWS = 100;
const SLACK = { least: 0.05, most: 0.25 };
/** What programs write for NULL. Unlike "none" or "unknown", no person means these as an answer. */
const FAKE_NULLS = ['NULL', 'null', '\\N', 'NaN', '#N/A', 'undefined', '<NA>'];

/** `isFillable` says that other rows show what its gaps should hold. */
export function presenceDrafts(column: Column, isFillable: boolean, isKey: boolean): Draft[] {
  const { name: field, missing, count } = column.profile;
  const isSlip = missing <= Math.min(count / 100, 2 + count / 1000);
  const strict: Draft = {
    label: 'present',
    rule: { kind: 'required', field },
    reason: missing ? `${percent(100 * (1 - missing / count))}% of rows have it.` : 'No row lacks a value.',
    breaks: (row) => row.text(field) === undefined,
  };
  const isExpected = (isKey || count >= FEWEST_ROWS) && (isSlip || (isFillable && missing < count / 2));
  return [...(isExpected ? [strict] : []), ...surgeDrafts(column)];
}

/** A limit well above the share that is missing, be it among all rows or the newer ones. */
function surgeDrafts({ profile: { name: field, missing, count }, coded: { codes } }: Column): Draft[] {
  const newer = codes.slice(Math.floor(OLDER_SHARE * codes.length));
  const share = Math.max(missing / count, newer.filter((code) => code < 0).length / newer.length);
  const chance = 3 * Math.sqrt((share * (1 - share) + 1 / count) / count);
  const slack = Math.min(SLACK.most, Math.max(SLACK.least, chance));
  const limit = 10 * Math.ceil(10 * (share + slack));
  if (!(limit < 100)) return [];
  const rule = { kind: 'required', field, failAbove: `${limit}%` };
  const reason = `Far fewer than ${limit}% of rows lack a value today.`;
  return [{ label: `mostly_present_${limit}`, rule, reason, standsInFor: 'present' }];
}

export function fakeNullDraft({ profile: { name: field, disguised } }: Column): Draft {
  const isThere = disguised.some(({ value }) => FAKE_NULLS.includes(value));
  return {
    label: 'no_fake_null',
    rule: { kind: 'values', field, forbidden: FAKE_NULLS },
    reason: isThere
      ? 'Some rows hold a word such as NULL as text. If that is meant, list it under the field\'s "missing".'
      : 'A broken export writes NULL or \\N as text.',
  };
}
