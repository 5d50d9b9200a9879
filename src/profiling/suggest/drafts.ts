import { isNumeric, isTemporal } from '../../fields/field-sql.js';
import { FORMATS } from '../../fields/formats.js';
import { DAY } from '../../support/time.js';
import { percent } from '../../support/wording.js';
import { spaced } from '../profile/meaning.js';
import { totalOf } from '../profile/profile.js';
import type { Agreement } from '../profile/relations.js';
import type { Findings } from '../profile/table.js';
import { bestDeterminant, dependencyDraft, gapsAreFillable } from './dependencies.js';
import { patternDraft, unitDraft } from './shapes.js';
import type { Column, Draft } from './suggestion.js';
import { vocabularyDraft } from './vocabulary.js';

const IDENTIFIER = /(^| )(id|key|code|no|nr|number|sku|uuid|index)$|^id /;
const RARE = 0.02;

/** Rules that hold today and guard the future, and rules that nearly hold and so expose today's errors. */
export function draftRules({ profile, columns, agreements }: Findings, isWindowed: boolean, now: Date): Draft[] {
  const ofColumns = columns.flatMap((column, position) => {
    if (!column.profile.distinct) return [];
    const determinant = bestDeterminant(column, agreements);
    const established = new Set([...(determinant?.usual ?? [])].flatMap((code) => column.coded.values[code] ?? []));
    const drafts = [
      requiredDraft(column, determinant),
      uniqueDraft(column, position),
      formDraft(column, !determinant),
      vocabularyDraft(column, established),
      rangeDraft(column),
      freshnessDraft(column, now),
      determinant && dependencyDraft(determinant),
    ];
    return drafts.flatMap((draft) => (draft ? { ...draft, label: `${column.profile.name}_${draft.label}` } : []));
  });
  const pair =
    ofColumns.some(({ rule }) => rule.kind === 'unique') || profile.rows < 100
      ? undefined
      : profile.keys.find((key) => key.length > 1);
  return [
    ...ofColumns,
    ...(pair
      ? [{ label: 'key_unique', rule: { kind: 'unique', fields: pair }, reason: 'No two rows share both.' }]
      : []),
    {
      label: 'columns_stay',
      rule: { kind: 'schema' },
      reason: 'It tells when a column goes, comes or changes its type.',
    },
    isWindowed
      ? {
          label: 'volume',
          rule: { kind: 'anomaly', metric: 'row_count' },
          reason: 'It learns how many rows a window usually has.',
        }
      : {
          label: 'volume',
          rule: { kind: 'change', metric: 'row_count', maxDecrease: '50%' },
          reason: 'It tells when half of the rows have gone.',
        },
  ];
}

function requiredDraft({ profile: { name, missing, count } }: Column, determinant?: Agreement): Draft | undefined {
  const isExpected = missing <= RARE * count || (missing < count / 2 && determinant && gapsAreFillable(determinant));
  const reason = missing ? `${percent(100 * (1 - missing / count))}% of rows have it.` : 'Every row has it.';
  return isExpected ? { label: 'present', rule: { kind: 'required', field: name }, reason } : undefined;
}

/** Amounts and times are often all different by chance, so only what looks like an identifier is held to it. */
function uniqueDraft(
  { profile: { name, distinct, count, missing, meaning, type } }: Column,
  position: number,
): Draft | undefined {
  const isIdentifier =
    IDENTIFIER.test(spaced(name)) ||
    meaning === 'uuid' ||
    meaning === 'email' ||
    (!position && type !== 'number' && !isTemporal(type));
  const present = count - missing;
  if (!isIdentifier || present < 10 || distinct < (1 - RARE) * present) return undefined;
  return {
    label: 'unique',
    rule: { kind: 'unique', field: name },
    reason: `${distinct === present ? 'No' : 'Hardly any'} value repeats.`,
  };
}

/** The best description of what its values look like: a format, a type or a pattern. */
function formDraft(column: Column, mayFlagShapes: boolean): Draft | undefined {
  const { name: field, meaning, type, invalid, count, missing } = column.profile;
  if (meaning && meaning in FORMATS)
    return {
      label: `is_${meaning}`,
      rule: { kind: 'format', field, format: meaning },
      reason: `It looks like a column of ${meaning} values.`,
    };
  if (column.own.type !== 'text') return undefined;
  const placeholders = column.profile.disguised.reduce((total, one) => total + one.count, 0);
  const share = 1 - (invalid - placeholders) / (count - missing - placeholders);
  if (type === 'text' || share < 0.8) return unitDraft(column) ?? patternDraft(column, mayFlagShapes);
  // Tomorrow's amount may have a fraction, even if none has today.
  const wanted = type === 'integer' && !IDENTIFIER.test(spaced(field)) ? 'number' : type;
  const reason = invalid
    ? `${percent(100 * (1 - invalid / (count - missing)))}% of its values are of this type.`
    : 'Every value is of this type.';
  return { label: `is_${wanted}`, rule: { kind: 'type', field, type: wanted }, reason };
}

function rangeDraft({ profile, frequencies }: Column): Draft | undefined {
  const { name: field, type, meaning, isPersonal, invalid, percentiles, count } = profile;
  const isAmount = isNumeric(type) && !meaning && !isPersonal && !IDENTIFIER.test(spaced(field));
  if (!isAmount || !percentiles || invalid || count < 20) return undefined;
  const negatives = totalOf(frequencies, (value) => value.trim().startsWith('-')) / totalOf(frequencies);
  // The slack is a whole order of magnitude: this is to catch a slipped unit or a sentinel, not a good day.
  const beyond = (value: number): number => 10 ** Math.ceil(Math.log10(10 * Math.max(Math.abs(value), 0.1)));
  const [low = 0, high = 0] = [percentiles.p1, percentiles.p99];
  const isPositive = negatives <= RARE / 2 && low >= 0;
  const rule = {
    kind: 'range',
    field,
    min: isPositive ? 0 : -beyond(Math.min(low, -high)),
    max: beyond(Math.max(high, -low)),
  };
  return {
    label: 'plausible',
    rule,
    reason: 'The bounds are round numbers far beyond the usual values, to catch a slipped unit.',
  };
}

function freshnessDraft({ profile: { name, type, max, distinct, isPersonal } }: Column, now: Date): Draft | undefined {
  const isRecent = max && Math.abs(now.getTime() - Date.parse(max)) <= 2 * DAY;
  if (!isTemporal(type) || isPersonal || !isRecent || (distinct > 1 && distinct < 10)) return undefined;
  return {
    label: 'fresh',
    rule: { kind: 'freshness', field: name, maxAge: '4d' },
    reason: 'Its newest value is recent; four days allows for a long weekend.',
  };
}
