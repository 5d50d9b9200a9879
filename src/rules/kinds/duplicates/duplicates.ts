import { ROW } from '../../../fields/bound-table.js';
import type { FieldSql } from '../../../fields/field-sql.js';
import { expressionsOf, selectFrom, type RowSet, type SelectedColumn } from '../../../metrics/row-set.js';
import { isNotNull } from '../../../sql/predicate.js';
import { subquery } from '../../../sql/select.js';
import { joined, sql, type Sql, type Statement } from '../../../sql/sql.js';
import { plural } from '../../../support/wording.js';
import { CLUSTER_FIELD, WHY_FIELD, type RuleKind } from '../../kind.js';
import { joinOn, rowPlan } from '../../row-rule.js';
import { candidatesByCluster } from './candidates.js';
import { CLUSTER, clustered, WHY, type Clustered } from './clusters.js';
import { DuplicatesOptions, normalize } from './options.js';

export const duplicates: RuleKind<DuplicatesOptions, Clustered> = {
  name: 'duplicates',
  summary:
    'A row fails when another row describes the same thing: by learned weights, or by codes that ignore accents, case, word order and sound.',
  family: 'row',
  dimension: 'uniqueness',
  Options: DuplicatesOptions,
  comparesRows: true,
  candidates: candidatesByCluster,
  normalize,
  prepare: clustered,
  plan(options, { rows, values, isComparable }) {
    const first = values[0] as FieldSql;
    const { joins, alias, isFound } = joinOn(clusterFacts(rows, first), [CLUSTER]);
    const usual: SelectedColumn = {
      name: first.name,
      sql: sql`${alias}.assay_usual`,
      type: 'text',
      sensitive: first.sensitive,
    };
    const plan = rowPlan(options, rows, {
      values,
      joins,
      cluster: [CLUSTER],
      checked: isComparable,
      fails: isFound,
      // Rows that are only alike may well differ in their first field, and nothing says which is right.
      proposed: options.similar ? undefined : usual,
      wording: `look like another row by ${values.map((value) => value.name).join(', ')}`,
    });
    const sensitive = rows.key.some((part) => part.sensitive);
    const cluster: SelectedColumn = { name: CLUSTER_FIELD, sql: sql`${alias}.assay_name`, type: 'text', sensitive };
    const why: SelectedColumn = { name: WHY_FIELD, sql: WHY, type: 'text', sensitive: false };
    const aggregates = { ...plan.query.aggregates, clusters: sql`count(distinct ${CLUSTER})` };
    return {
      ...plan,
      query: { ...plan.query, aggregates },
      failing: {
        ...plan.failing,
        own: [cluster, ...plan.failing.own, why],
        extra: options.similar ? [cluster, why] : [cluster],
        order: cluster.sql,
        isDetached: true,
        screening: undefined,
      },
      judge(measured, judging) {
        const verdict = plan.judge(measured, judging);
        const clusters = Number(measured.clusters);
        const message = verdict.message + (clusters ? `, in ${plural(clusters, 'cluster')}` : '');
        return { ...verdict, counts: { clusters }, message };
      },
    };
  },
};

/** Each cluster's commonest spelling, and the lowest key among its rows as its name. */
function clusterFacts(rows: RowSet, { sql: spelling }: FieldSql): Statement {
  const lowest = (name: Sql): Sql => sql`arg_min(${name}, (length(${name}), ${name}))`;
  const name = rows.key.length
    ? sql`nullif(concat_ws(' ', ${joined(expressionsOf(rows.key))}), '')`
    : sql`cast(${ROW}.assay_row + 1 as varchar)`;
  const columns = { cluster: CLUSTER, spelling, n: sql`count(${spelling})`, name: lowest(name) };
  const spellings = selectFrom(rows, { columns, where: isNotNull(CLUSTER), groupBy: [CLUSTER, spelling] });
  return rows.source.dialect.select({
    columns: {
      assay_k0: sql`cluster`,
      assay_usual: sql`first(spelling order by n desc, spelling)`,
      assay_name: sql`coalesce(${lowest(sql`name`)}, 'row ' || (cluster + 1))`,
    },
    from: subquery(spellings, sql`_s`),
    groupBy: [sql`cluster`],
  });
}
