import { singleQuoted } from '../../../sql/dialect.js';
import { listOf } from '../../../support/collections.js';
import { NUMBER } from '../../../support/exact.js';
import type { Section } from '../../options.js';
import { amended, joined, looksForBlanks, mapOf, skipped, textOf, type Finding, type Translation } from '../finding.js';

export interface Place {
  /** What the contract calls the table. */
  names: string[];
  field?: string;
  columnNamed(property: unknown): string;
}

const DIMENSIONS: Record<string, string> = {
  conformity: 'validity',
  coverage: 'completeness',
  ac: 'accuracy',
  cp: 'completeness',
  cf: 'validity',
  cs: 'consistency',
  cv: 'completeness',
  tm: 'timeliness',
  uq: 'uniqueness',
};
// 3.0 had other names.
const METRICS: Record<string, string> = { duplicateCount: 'duplicateValues', validValues: 'invalidValues' };
const OPERATORS = { min: '>=', max: '<=', above: '>', below: '<' };
// Quotes around it would hide the field that takes its place.
const PROPERTY = /(['"`]?)\$?\{(?:property|column|field)\}\1/;
type Limits = Partial<Record<keyof typeof OPERATORS, unknown>>;

function limitsOf(quality: Section): Limits {
  const [from, to] = listOf(quality.mustBeBetween);
  const limits = {
    min: quality.mustBe ?? quality.mustBeGreaterOrEqualTo ?? from,
    max: quality.mustBe ?? quality.mustBeLessOrEqualTo ?? to,
    above: quality.mustBeGreaterThan,
    below: quality.mustBeLessThan,
  };
  return Object.fromEntries(Object.entries(limits).filter(([, value]) => value !== undefined));
}

export function qualityOf(quality: Section, place: Place): Finding {
  const metric = textOf(quality.metric ?? quality.rule) ?? '';
  const type = textOf(quality.type) ?? (metric ? 'library' : 'text');
  const test = textOf(quality.name) ?? [place.field, metric || type].filter(Boolean).join(' ');
  if (type === 'text') return { test, note: 'It is only words.' };
  if (type !== 'library' && type !== 'sql')
    return { test, note: `It is written for ${quality.engine ?? 'another engine'}.` };
  if ('mustNotBe' in quality || 'mustNotBeBetween' in quality)
    return { test, note: 'No rule forbids a figure or a range of figures.' };
  if (!Object.values(limitsOf(quality)).every((limit) => NUMBER.test(String(limit))))
    return { test, note: 'Its limit is not a number.' };
  const translation = type === 'sql' ? ofSql(quality, place) : ofLibrary(METRICS[metric] ?? metric, quality, place);
  const dimension = textOf(quality.dimension);
  const keys = {
    description: quality.description,
    dimension: dimension && (DIMENSIONS[dimension] ?? dimension),
    severity: /^(warn|info)/i.test(String(quality.severity)) ? 'warn' : undefined,
  };
  return {
    test,
    ...amended(translation, keys, quality.mustBeBetween ? 'Both ends of the range count as good.' : undefined),
  };
}

function ofSql(quality: Section, { names, field }: Place): Translation {
  const limits = Object.entries(limitsOf(quality));
  if (!limits.length) return skipped('It sets no limit.');
  if (!quality.query) return skipped('It has no query.');
  if (!field && PROPERTY.test(String(quality.query)))
    return skipped('Its query names a property, and it belongs to none.');
  const written = withTable(String(quality.query).trim().replace(/;$/, ''), names);
  const query = field ? withField(written, field) : written;
  const holds = limits.map(([key, value]) => `figure ${OPERATORS[key as keyof Limits]} ${value}`).join(' and ');
  return {
    rule: {
      kind: 'sql',
      query: `select figure from (select (${query}\n) as figure) q where figure is null or not (${holds})`,
    },
    note: joined(looksForBlanks(query) && query.includes(`{${field}}`) && `The query sees a blank ${field} as NULL.`),
  };
}

function withTable(query: string, names: string[]): string {
  return query
    .replace(/(["`]?)\$?\{(?:object|table|model)\}\1/g, '{table}')
    .replace(/\b(from|join)\s+(\w+)(?![\w.])/gi, (whole, word: string, name: string) =>
      names.includes(name) ? `${word} {table}` : whole,
    );
}

/** As a field, the column is quoted, and converted if it is a number in a text file. */
function withField(query: string, field: string): string {
  const column = looksForBlanks(query) && /^\w+$/.test(field) ? field : `{${field}}`;
  return query
    .replace(new RegExp(PROPERTY, 'g'), (_, quote) => (quote === "'" ? singleQuoted(field) : column))
    .replace(/'[^']*'|"[^"]*"|\{[^{}]*\}|(?<![\w.]|\bas )\w+(?![\w(.])/gi, (word) => (word === field ? column : word));
}

function mostFaults({ max, below }: Limits, isPercent: boolean): number {
  if (below === undefined) return Number(max ?? 0);
  const under = isPercent ? Number(below) : Math.ceil(Number(below)) - 1;
  return Math.min(under, Number(max ?? Infinity));
}

function ofLibrary(metric: string, quality: Section, { field, columnNamed }: Place): Translation {
  const limits = limitsOf(quality);
  if (metric === 'rowCount') return { rule: { kind: 'metric', metric: 'row_count', ...limits } };
  const unit = textOf(quality.unit)?.toLowerCase() ?? 'rows';
  if (unit !== 'rows' && unit !== 'percent') return skipped(`Its unit, ${unit}, is neither rows nor percent.`);
  const isPercent = unit === 'percent';
  if (metric === 'nullValues' && Number(limits.max) !== 0)
    return { rule: { kind: 'metric', metric: isPercent ? 'null_percent' : 'null_count', field, ...limits } };
  if (Number(limits.min ?? 0) > 0 || limits.above !== undefined) return skipped('It demands a least number of faults.');

  const { validValues = quality.validValues, pattern, missingValues, properties } = mapOf(quality.arguments);
  const texts = (values: unknown): string[] => listOf(values).flatMap((value) => textOf(value) || []);
  const spellings = texts(missingValues).map(singleQuoted);
  const rule = {
    nullValues: { kind: 'required', field },
    missingValues: spellings.length
      ? {
          kind: 'expression',
          expect: `{${field}} is not null and {${field}} not in (${spellings.join(', ')})`,
        }
      : { kind: 'required', field },
    invalidValues: validValues
      ? { kind: 'values', field, allowed: texts(validValues) }
      : { kind: 'pattern', field, match: pattern },
    duplicateValues: { kind: 'unique', fields: field ? [field] : listOf(properties).map(columnNamed) },
  }[metric];
  if (!rule) return skipped(`No rule stands for ${metric}.`);
  if (!field && metric !== 'duplicateValues') return skipped(`${metric} needs a property, and it belongs to none.`);
  const most = mostFaults(limits, isPercent);
  if (most < 0) return skipped('No number of faults meets its limit.');
  const notes = [
    most > 0 && metric === 'duplicateValues' && 'Every row that shares a value counts.',
    most > 0 && isPercent && metric === 'invalidValues' && 'The share is of the rows that have a value.',
    most > 0 && isPercent && limits.max === undefined && 'A share exactly at the limit passes.',
    !!validValues && !!pattern && 'Its pattern is left out.',
  ];
  return amended({ rule }, { failAbove: most > 0 ? `${most}${isPercent ? '%' : ''}` : undefined }, joined(...notes));
}
