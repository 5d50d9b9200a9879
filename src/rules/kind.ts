import type { DateTime } from 'luxon';
import type { Metric } from '../metrics/metrics.js';
import type { RowAccess } from '../metrics/row-access.js';
import type { RowSet, SelectedColumn, TableRowSet } from '../metrics/row-set.js';
import type { OptionsClass } from '../options/registry.js';
import type { Scratch } from '../sources/duckdb/scratch.js';
import type { AggregateQuery, Measured, Values } from '../sources/scan.js';
import type { Row } from '../sources/source.js';
import type { Predicate, Sql, Statement } from '../sql/sql.js';
import type { Mask } from '../support/mask.js';
import type { Status } from '../support/status.js';
import type { Baselines } from './baselines.js';
import type { Sides } from '../matching/clusters.js';
import type { Listing } from './listing.js';
import type { Dimension, OtherTable, RuleOptions } from './options.js';

/** A kind of rule describes itself here; nothing outside its file branches on its name. */
export interface RuleKind<O extends RuleOptions = RuleOptions, Prepared = unknown> {
  name: string;
  /** When it fails, in one sentence. */
  summary: string;
  family: 'row' | 'set';
  dimension: Dimension;
  Options: OptionsClass<O>;
  /** Whether it looks at the whole table even if the task has a window. */
  ignoresWindow?: boolean;
  /** Whether it looks at the columns alone, so that no filter or window changes what it measures. */
  ignoresRows?: boolean;
  /** Whether it holds the data against the clock or the last run, so that its verdict on an earlier drop would mean nothing. */
  judgesPresent?: boolean;
  /** Whether a row's verdict may hang on the rows that are checked with it. */
  comparesRows?: boolean;
  /** Whether filling history takes a run for each window, because it cannot treat windows as groups. */
  oneWindowAtATime?: boolean;
  /** Whether it hands the table to a user's query, which must find no other columns than the table's own. */
  readsWholeTable?: boolean;
  /** What its value measures, if that is not a metric. */
  unit?: string;
  /** How many past results its judge wants to see. */
  remembers?: number;
  /** How old, in milliseconds, the newest of them must be. */
  looksBack?(options: O): number;
  /** The fields of other tables whose values it keeps under this name, which is a field's or `PROPOSED`. */
  borrows?(options: O, name: string): { table: OtherTable; field: string }[];
  /** Whether it compares rows with those of an earlier run, and so needs `baselines`. */
  keepsRows?: boolean;
  /** Rewrites keys that have a second spelling, before they are validated. */
  normalize?(keys: Record<string, unknown>): Record<string, unknown>;
  /** Present where `assay consolidate` can merge what the rule brings together. */
  candidates?(options: O, rows: TableRowSet, context: PrepareContext, prefer: string[]): Promise<Candidates>;
  /** Does all that needs the source: looks fields up, opens other tables, copies rows. */
  prepare(options: O, rows: TableRowSet, context: PrepareContext): Promise<Prepared>;
  /** Pure. Says what to measure, and how to judge the measurement. */
  plan(options: O, prepared: Prepared, rows: RowSet): Plan;
}

export interface PrepareContext extends RowAccess {
  now: DateTime;
  /** The SQL of each custom metric. */
  metrics: Record<string, string>;
  /** Whether failing rows will be wanted whole, and not only by key. */
  wholeRows: boolean;
  /** Absent where there is no store, or the plan is only to be looked at. */
  baselines?: Baselines;

  task: { name: string; key: string[] };
  /** Tells by a row's key which rows stewards have said that it is not. Undefined if they have said it of none. */
  distinctions(key: SelectedColumn[]): Promise<((cells: Row) => Sides | undefined) | undefined>;
  open(table: OtherTable, inSameWindow?: boolean): Promise<TableRowSet>;
  /** Where the given tables can meet: in one that is embedded already, if there is one. */
  scratch(among: RowSet[]): Promise<Scratch>;
}

/** The name under which a proposal is kept among a failing row's fields. */
export const PROPOSED = '_proposed';
/** A rule whose rows fail together has the name of their cluster as its first field, and says why each is in it. */
export const [CLUSTER_FIELD, WHY_FIELD] = ['_cluster', '_why'];

/** The rule's own fields, without what it has found out about a row. */
export const fieldsJudged = ({ own, extra = [] }: FailingRows): SelectedColumn[] =>
  own.filter((column) => !extra.includes(column) && column.name !== WHY_FIELD);

export interface Plan {
  query: AggregateQuery;
  /** The columns at fault if it fails. */
  columns: string[];
  /** Whether the verdict's value gives a sensitive one away. */
  sensitive?: boolean;
  /** Present for row rules, whose query then has the aggregates `checked` and `failed`. */
  failing?: FailingRows;
  /** Present for a rule whose rows fail by sharing their values. */
  repeats?: Repeats;
  /** Present for a rule that judges one number, which may be broken down to find what has moved it. */
  metric?: Metric;
  /** What a group without rows measures, where the source would give NULL: a sum of nothing is 0. */
  ofNoRows?: Values;
  /** Which groups to judge. By default, those that have rows. */
  groupsOf?(measured: Measured[]): Measured[];
  /** Pure. Called once for each group. */
  judge(values: Values, context: JudgeContext): Verdict;
  /** Judges a value that was recorded earlier, for a preview of new limits. */
  judgeValue?(value: string, context: JudgeContext): Pick<Verdict, 'status' | 'state'>;
}

/** Once the repeated values are known, the rows that have them are found without a join. */
export interface Repeats {
  /** Gives each with its number of rows, which comes first. It stops after `most` and one. */
  select(most: number): Statement;
  /** Undefined if these values make no quick condition. */
  failingAmong(values: Row[]): FailingRows | undefined;
}

/** Quick tests that, if all are true, show a row to be checked and to pass. They need not be true of every such row. */
export interface Proof {
  tests: Predicate[];
  /** What else is then true, and need not be tested for this rule or another. */
  implied: Predicate[];
}

/** Records that may describe the same thing. */
export interface Candidates {
  /** The tables that they come from, each with every name that it goes by. Empty if they are rows of one table. */
  tables: [string, ...string[]][];
  key: SelectedColumn[];
  fields: SelectedColumn[];
  /** The records of each thing in turn, the preferred first. */
  things: AsyncIterable<Candidate[]>;
}

export interface Candidate {
  /** A table's name, or a row's key. */
  origin: string;
  key: Row;
  /** As the origin holds them; null where missing. */
  fields: Row;
  /** The same as plain numbers, where they are numbers. */
  numbers: Row;
}

/** How to list the rows that fail. */
export interface FailingRows {
  rows: RowSet;
  /** Joins that `condition` refers to. */
  joins: Sql[];
  /** True for the rows that the rule judges. */
  checked: Predicate;
  condition: Predicate;
  /** Present where the plan's query only counts these conditions, so that a screen can stand in for it. */
  screening?: { invalid: Predicate; proof: Proof; isEnforced?: boolean };
  /** The rule's own fields. */
  own: SelectedColumn[];
  proposed?: SelectedColumn;
  /** What the rule has found out about the row, such as its cluster. */
  extra?: SelectedColumn[];
  /** What the rows have in common that fail together, and so are one piece of evidence for a cause. */
  cluster?: Sql[];
  /** What to sort by, so that rows which belong together are listed together. */
  order?: Sql;
  /** Whether they come from a query of their own, and need not be rows of the task's table. */
  isDetached?: boolean;
  /** Pure. The statement that shows a person those of one result. */
  list?(listing: Listing): Statement;
}

export interface Past {
  at: Date;
  value: string | null;
  state: unknown;
  /** It passed, laid a baseline, or a steward marked it as expected. */
  good: boolean;
}

export interface JudgeContext {
  /** The moment that the measurement stands for: the start of its window, or the time of the run. */
  at: DateTime;
  /** Earlier results of this check and group, oldest first. */
  history: Past[];
  /** How many of the failing rows a steward has accepted. */
  accepted: number;
  mask: Mask;
}

export interface Bounds {
  min?: number;
  max?: number;
  /** For a row rule: the count above which it warns. */
  warn?: number;
  /** Set where the bounds are a band learned from history. */
  expected?: number;
}

export interface Verdict {
  status: Status;
  message: string;
  checked?: number;
  failed?: number;
  value?: string | null;
  bounds?: Bounds;
  /** Kept with the result, for later runs to read. */
  state?: unknown;
  counts?: Record<string, number>;
  /** By table and field: the percentage of values that agree with the majority. */
  agreement?: Record<string, Record<string, number>>;
  columns?: string[];
}
