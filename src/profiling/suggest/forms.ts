import { FORMATS } from '../../fields/formats.js';
import { singleQuoted } from '../../sql/dialect.js';
import { sum } from '../../support/collections.js';
import { percent } from '../../support/wording.js';
import { totalOf } from '../profile/profile.js';
import { codeDraft } from './codes.js';
import { fitsInSql, isIdentifier } from './names.js';
import { patternDraft, unitDraft } from './shapes.js';
import { brokenUnless, type Column, type Draft } from './suggestion.js';

/** What people give in place of a number, and mean. Where that is common, it is no error. */
const ANSWER = /^(none|unknown|empty|missing|tbd)$/i;
const MOST_MALFORMED = 0.1;
/** In fewer rows, text may be all numbers by chance. */
const FEWEST_ROWS = 20;

/** The best description of what its values look like: a format, a type or a pattern. */
export function formDraft(column: Column, mayFlagShapes: boolean): Draft | undefined {
  const { name: field, meaning, type, invalid, count, missing, disguised } = column.profile;
  if (column.own.ownType) return undefined;
  const code = column.own.type === 'text' || column.own.type === 'integer' ? codeDraft(column) : undefined;
  if (code || column.own.type !== 'text') return code;
  if (meaning && meaning in FORMATS) return formatDraft(column, meaning as keyof typeof FORMATS);
  const placeholders = sum(disguised.map((one) => one.count));
  const share = 1 - (invalid - placeholders) / (count - missing - placeholders);
  if (type === 'text' || share < 0.8) return unitDraft(column) ?? patternDraft(column, mayFlagShapes);
  // A postcode need not be a number, even if most are.
  if (count - missing < FEWEST_ROWS || (meaning && invalid > placeholders)) return undefined;
  // Tomorrow's amount may have a fraction, even if none has today.
  const wanted = type === 'integer' && !isIdentifier(field) ? 'number' : type;
  const answers = disguised
    .filter((one) => ANSWER.test(one.value) && one.count > count / 50 && fitsInSql(field))
    .map(({ value }) => value);
  return {
    label: `is_${wanted}`,
    rule: {
      kind: 'type',
      field,
      type: wanted,
      where: answers.length ? `{${field}} not in (${answers.map(singleQuoted).join(', ')})` : undefined,
    },
    reason: invalid
      ? `${percent(100 * (1 - invalid / (count - missing)))}% of its values are of this type.`
      : 'Every value is of this type.',
    breaks: (row) => type !== 'boolean' && row.text(field) !== undefined && Number.isNaN(row.number(field)),
  };
}

function formatDraft(
  { profile: { name: field }, frequencies }: Column,
  format: keyof typeof FORMATS,
): Draft | undefined {
  const form = new RegExp(`^(?:${FORMATS[format]})$`);
  if (totalOf(frequencies, (value) => !form.test(value)) > MOST_MALFORMED * totalOf(frequencies)) return undefined;
  return {
    label: `is_${format}`,
    rule: { kind: 'format', field, format },
    reason: `Nearly every value is a valid ${format}.`,
    breaks: brokenUnless(field, (text) => form.test(text)),
  };
}
