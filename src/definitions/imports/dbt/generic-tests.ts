import { listOf } from '../../../support/collections.js';
import type { Section } from '../../options.js';
import { joined, looksForBlanks, skipped, type Translation } from '../finding.js';
import { columnIn, constantIn, durationOf, placeholderOf, Untranslatable } from './arguments.js';
import type { Relation } from './resource.js';
import { pythonText } from './yaml.js';

/** The table behind a `ref()` or `source()`. */
export type RelationOf = (reference: unknown) => Relation;

interface GenericTest {
  /** The arguments that are understood, besides `column_name`. */
  takes?: string[];
  translate(given: Section, relationOf: RelationOf): Translation;
}

const onColumn = (kind: string, { column_name }: Section, keys?: Section): Section => ({
  kind,
  field: columnIn(column_name),
  ...keys,
});

function groups({ group_by_columns }: Section): Section {
  const columns = listOf(group_by_columns).map(columnIn);
  return { groupBy: columns.length ? columns : undefined };
}

const metricOf = (metric: string, given: Section, limits: Section): Section =>
  onColumn('metric', given, { metric, ...limits, ...groups(given) });

/** dbt writes each value into its SQL as it stands: between quotes, unless `quote` is off. */
function listedValues(key: 'allowed' | 'forbidden'): GenericTest {
  return {
    takes: ['values', 'quote'],
    translate(given) {
      const { values, quote = true } = given;
      if (!Array.isArray(values)) return skipped('Its "values" is not a list.');
      const texts = values.map(pythonText);
      const constants = texts.map((text) => (quote ? text.replaceAll("''", "'") : unquoted(text)));
      const note = joined(
        key === 'forbidden' && constants.some((text) => !text.trim()) && 'Blank text counts as missing, so it passes.',
        !!quote &&
          texts.some((text) => constantIn(`'${text}'`) === undefined) &&
          "A lone apostrophe breaks dbt's SQL, and is part of the value here.",
      );
      return { rule: onColumn('values', given, { [key]: constants }), note };
    },
  };
}

function unquoted(sql: string): string {
  const constant = constantIn(sql);
  if (constant === undefined)
    throw new Untranslatable(`dbt reads ${sql} as SQL, not as a value. Write the test as an expression rule.`);
  return constant;
}

const acceptedRange: GenericTest = {
  takes: ['min_value', 'max_value', 'inclusive'],
  translate(given) {
    const { min_value, max_value, inclusive = true } = given;
    const isBareDate = (bound: unknown): boolean => /^\d{4}-\d\d-\d\d/.test(String(bound));
    const [min, max] = [min_value, max_value].map((bound) => {
      if (bound === undefined || bound === null) return undefined;
      return isBareDate(bound) ? bound : unquoted(pythonText(bound));
    });
    return {
      rule: onColumn('range', given, inclusive ? { min, max } : { above: min, below: max }),
      note: joined(
        [min_value, max_value].some(isBareDate) && "A date without SQL's quotes is a date here, and not in dbt.",
      ),
    };
  },
};

const relationships: GenericTest = {
  takes: ['to', 'field', 'from_condition', 'to_condition'],
  translate(given, relationOf) {
    const { table, note } = relationOf(given.to);
    if (!table) return { note };
    const other = { table, column: columnIn(given.field), ...(!!given.to_condition && { where: given.to_condition }) };
    return { rule: onColumn('reference', given, { in: other, where: given.from_condition }), note };
  },
};

const expressionIsTrue: GenericTest = {
  takes: ['expression', 'condition'],
  translate({ column_name, expression, condition }) {
    if (!expression) return skipped('It has no expression.');
    const sql = String(expression);
    const subject =
      column_name && (looksForBlanks(sql) ? bareColumn(column_name) : placeholderOf(columnIn(column_name)));
    // In dbt a condition that comes out NULL passes.
    const expect = `coalesce(${subject ? `${subject} ` : ''}${sql}${sql.includes('--') ? '\n' : ''}, true)`;
    return { rule: { kind: 'expression', expect, where: condition } };
  },
};

function bareColumn(sql: unknown): string {
  const column = columnIn(sql);
  if (/^["`]/.test(String(sql)))
    throw new Untranslatable('It compares a quoted column with blank text. Write it as a required rule.');
  return column;
}

const notEmptyString: GenericTest = {
  takes: ['trim_whitespace'],
  translate({ column_name, trim_whitespace = true }) {
    const field = columnIn(column_name);
    // In its own binding a field is the column as it stands, quoted in the source's way.
    const bind = { [field]: { sql: `coalesce(${placeholderOf(field)}, 'NULL is allowed')` } };
    return { rule: { kind: 'required', field, bind }, note: joined(!trim_whitespace && 'Spaces alone fail too.') };
  },
};

const uniqueCombination: GenericTest = {
  takes: ['combination_of_columns', 'quote_columns'],
  translate({ combination_of_columns, quote_columns }) {
    const fields = listOf(combination_of_columns).map((name) => (quote_columns ? String(name) : columnIn(name)));
    return {
      rule: { kind: 'unique', fields },
      note: 'Rows that lack all of these columns are left out, and dbt compares them.',
    };
  },
};

const notNullProportion: GenericTest = {
  takes: ['at_least', 'at_most', 'group_by_columns'],
  translate(given) {
    const percentMissing = (share: unknown): number | undefined =>
      share === undefined ? undefined : Number((100 - 100 * Number(share)).toFixed(10));
    const limits = { max: percentMissing(given.at_least), min: percentMissing(given.at_most) };
    return { rule: metricOf('null_percent', given, limits) };
  },
};

const equalRowCount: GenericTest = {
  takes: ['compare_model', 'group_by_columns'],
  translate(given, relationOf) {
    const { table, note } = relationOf(given.compare_model);
    return table ? { rule: { kind: 'metric', metric: 'row_count', equals: table, ...groups(given) }, note } : { note };
  },
};

const recency: GenericTest = {
  takes: ['field', 'datepart', 'interval', 'ignore_time_component', 'group_by_columns'],
  translate(given) {
    const maxAge = durationOf(given.interval, given.datepart);
    return {
      rule: { kind: 'freshness', field: columnIn(given.field), maxAge, ...groups(given) },
      note: joined(!!given.ignore_time_component && "A timestamp's time of day counts, so it may fail sooner."),
    };
  },
};

/** By the test's name, without `dbt.` or `dbt_utils.`. */
export const GENERIC_TESTS: Record<string, GenericTest> = {
  not_null: { translate: (given) => ({ rule: onColumn('required', given) }) },
  unique: { translate: (given) => ({ rule: onColumn('unique', given) }) },
  accepted_values: listedValues('allowed'),
  not_accepted_values: listedValues('forbidden'),
  accepted_range: acceptedRange,
  relationships,
  relationships_where: relationships,
  expression_is_true: expressionIsTrue,
  not_empty_string: notEmptyString,
  unique_combination_of_columns: uniqueCombination,
  not_null_proportion: notNullProportion,
  equal_rowcount: equalRowCount,
  recency,
  at_least_one: {
    takes: ['group_by_columns'],
    translate: (given) => ({ rule: metricOf('null_percent', given, { below: 100 }) }),
  },
  not_constant: {
    takes: ['group_by_columns'],
    translate: (given) => ({
      rule: metricOf('distinct_count', given, { min: 2 }),
      note: 'A column with no value at all fails too.',
    }),
  },
};
