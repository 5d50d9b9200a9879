import { ROW } from '../../../fields/bound-table.js';
import {
  allRowsOf,
  ownQuery,
  selectFrom,
  sharedQuery,
  type RowSet,
  type SelectedColumn,
  type TableRowSet,
} from '../../../metrics/row-set.js';
import { Field } from '../../../options/decorators.js';
import type { Scratch } from '../../../sources/duckdb/scratch.js';
import { valuesOf } from '../../../sources/scan.js';
import { ALWAYS } from '../../../sql/predicate.js';
import { subquery } from '../../../sql/select.js';
import { relation, ROW_COUNT, sql, type Relation } from '../../../sql/sql.js';
import { distinct, sum } from '../../../support/collections.js';
import { UserError } from '../../../support/errors.js';
import { grouped, listed, plural } from '../../../support/wording.js';
import type { Plan, PrepareContext, RuleKind, Verdict } from '../../kind.js';
import { FailAbove, RuleOptions, WarnAbove } from '../../options.js';
import { judgeRows } from '../../row-rule.js';
import { Buckets } from './buckets.js';
import { Comparison } from './comparison.js';
import { hashRows, watchedFields, type Watched } from './hashed-rows.js';

const MOST_ROWS = 10_000_000;
const MOST_CELLS = 200_000_000;

class UnchangedOptions extends RuleOptions {
  @Field('The fields that must not change. The default is every column.', { list: true }) fields?: string[];
  @FailAbove() failAbove?: string;
  @WarnAbove() warnAbove?: string;

  conflicts(): string[] {
    return this.scope === 'window'
      ? ['cannot take "scope: window", since each window has other rows than the last. Narrow it with "where".']
      : [];
  }
}

interface Prepared {
  watched: Watched[];
  /** Kept with the result. It makes a first run a good one. */
  state: object;
  /** Absent if there is no earlier good run. */
  found?: { comparison: Comparison; scratch: Scratch; failing: Relation; keyOrder: number[] };
}

export const unchanged: RuleKind<UnchangedOptions, Prepared> = {
  name: 'unchanged',
  summary: 'Compares rows by key with the last good run. A row fails when it is changed or deleted; a new one passes.',
  family: 'row',
  dimension: 'stability',
  Options: UnchangedOptions,
  ignoresWindow: true,
  // An earlier drop, checked again, would lack all that came after it.
  judgesPresent: true,
  comparesRows: true,
  keepsRows: true,
  async prepare({ fields }, rows, context) {
    const { baselines } = context;
    if (!rows.key.length) throw new UserError('Rows are matched up by key. Give the task a "key".');
    const watched = await watchedFields(rows, fields, baselines?.mask);
    const last = await baselines?.last();
    if (!baselines || !(last ?? baselines.writer)) return { watched, state: {} };

    await requireFewEnough(rows, watched.length, context);
    const scratch = await context.scratch([rows]);
    const keyOrder = last?.keyOrder ?? [...rows.key.keys()];
    const key = keyOrder.flatMap((place) => rows.key[place] ?? []);
    const comparison = new Comparison(key, watched, baselines, last);
    const buckets = new Buckets(scratch.pathFor(`${scratch.newTableName()}.buckets`));
    try {
      await hashRows({ ...rows, key }, watched, baselines.mask, buckets);
      const failing = await scratch.load(rows.key.length + 2, comparison.failingRows(buckets));
      const state = (await baselines.writer?.finish(comparison.snapshots)) ?? { baseline: null };
      return { watched, state, found: last && { comparison, scratch, failing, keyOrder } };
    } finally {
      buckets.close();
    }
  },
  plan(options, { watched, state, found }, rows) {
    const columns = distinct(watched.flatMap((field) => field.columns));
    if (!found) return { ...withoutBaseline(rows, state), columns };
    const { comparison, scratch, failing, keyOrder } = found;
    const { counts, atFault } = comparison;
    const column = (name: string, place: number): SelectedColumn => ({
      name,
      sql: sql`${ROW}.c${place}`,
      type: 'text',
      sensitive: false,
    });
    const key = rows.key.map(({ name, sensitive }, place) => ({
      ...column(name, keyOrder.indexOf(place)),
      sensitive,
      isShown: true,
    }));
    const own = [column('_difference', key.length), column('_changed', key.length + 1)];
    const differing = { ...allRowsOf(scratch, relation`${failing} ${ROW}`, [...key, ...own]), key };
    const checked = sql`${sum(Object.values(counts))}`;
    const isFiltered = rows.filter !== ALWAYS || rows.where !== ALWAYS;
    const parts = [
      counts.changed &&
        `${grouped(counts.changed)} changed (in ${listed(
          atFault.map(({ shown }) => shown),
          10,
        )})`,
      counts.deleted && `${grouped(counts.deleted)} deleted${isFiltered ? ' or no longer within "where"' : ''}`,
    ];
    const wording = `differ from the last good run: ${parts.filter(Boolean).join(', ')}`;
    return {
      query: ownQuery(differing, { from: differing.from }, { checked, failed: ROW_COUNT }),
      columns,
      failing: { rows: differing, joins: [], checked: ALWAYS, condition: ALWAYS, own, isDetached: true },
      judge: (measured, context): Verdict => ({
        ...judgeRows(options, measured, context, wording),
        state,
        counts,
        columns: distinct(atFault.flatMap((field) => field.columns)),
      }),
    };
  },
};

function withoutBaseline(rows: RowSet, state: object): Pick<Plan, 'query' | 'judge'> {
  return {
    query: sharedQuery(rows, {}),
    judge: (measured) => ({
      status: 'skip',
      state,
      counts: { identical: 0, changed: 0, new: Number(measured.rows), deleted: 0 },
      columns: [],
      message: `There is no earlier good run to compare ${plural(Number(measured.rows), 'row')} with`,
    }),
  };
}

/** The count stops at the limit, so that a table of any size is refused in the same time. */
async function requireFewEnough(rows: TableRowSet, width: number, { measure }: PrepareContext): Promise<void> {
  const most = Math.min(MOST_ROWS, Math.floor(MOST_CELLS / width));
  const first = subquery(selectFrom(rows, { columns: [sql`1`], limit: most + 1 }), sql`_s`);
  if (Number(valuesOf(await measure(ownQuery(rows, { from: first }, {}))).rows) > most)
    throw new UserError(
      `There are more than ${plural(most, 'row')}, which is the limit${most < MOST_ROWS ? ` for ${grouped(width)} fields. Name fewer "fields", or split` : '. Split'} them among several rules with "where".`,
    );
}
