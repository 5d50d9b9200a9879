import { ROW } from '../../../fields/bound-table.js';
import type { FieldSql } from '../../../fields/field-sql.js';
import { rowsIn } from '../../../metrics/row-set.js';
import { and, not, or } from '../../../sql/dialect.js';
import { plural } from '../../../support/wording.js';
import type { RuleKind } from '../../kind.js';
import { joinOn, rowPlan } from '../../row-rule.js';
import { candidatesByCluster } from './candidates.js';
import { CLUSTER, clustered, DuplicatesOptions } from './clusters.js';

export const duplicates: RuleKind<DuplicatesOptions> = {
  name: 'duplicates',
  summary:
    'A row fails when another row has the same match code: the same but for accents, case, punctuation, word order or sound.',
  family: 'row',
  dimension: 'uniqueness',
  Options: DuplicatesOptions,
  candidates: candidatesByCluster,
  // YAML gives `any` as lists within a list.
  normalize: ({ any, ...keys }) =>
    Array.isArray(any)
      ? { ...keys, any: any.map((list: unknown) => (Array.isArray(list) ? { match: list } : list)) }
      : { ...keys, any },
  async plan(options, rowSet, context) {
    const { rows, values, lists } = await clustered(options, rowSet, context);
    const first = values[0] as FieldSql;
    const name = rows.key.length
      ? `concat_ws(' ', ${rows.key.map(({ sql }) => sql).join(', ')})`
      : `cast(${ROW}.assay_row + 1 as varchar)`;
    const spellings = `select ${CLUSTER} as cluster, ${first.sql} as spelling, count(${first.sql}) as n, arg_min(${name}, (length(${name}), ${name})) as name
      from ${rowsIn(rows, `${CLUSTER} is not null`)} group by 1, 2`;
    const { joins, alias, isFound } = joinOn(
      `select cluster as assay_k0, first(spelling order by n desc, spelling) as assay_usual, arg_min(name, (length(name), name)) as assay_name from (${spellings}) _s group by 1`,
      [CLUSTER],
    );
    const plan = rowPlan(options, rows, {
      values,
      joins,
      checked: or(...lists.map((list) => `(${and(...list.map(({ missing }) => not(missing)))})`)),
      fails: isFound,
      proposed: { name: first.name, sql: `${alias}.assay_usual`, type: 'text', sensitive: first.sensitive },
      wording: `look like another row by ${values.map((value) => value.name).join(', ')}`,
    });
    const cluster = {
      name: '_cluster',
      sql: `${alias}.assay_name`,
      type: 'text' as const,
      sensitive: rows.key.some(({ sensitive }) => sensitive),
    };
    const aggregates = { ...plan.query.aggregates, clusters: `count(distinct ${CLUSTER})` };
    return {
      ...plan,
      query: { ...plan.query, aggregates },
      failing: plan.failing && {
        ...plan.failing,
        own: [cluster, ...plan.failing.own],
        extra: [cluster],
        order: cluster.sql,
        isDetached: true,
      },
      judge(measured, judging) {
        const verdict = plan.judge(measured, judging);
        const clusters = Number(measured.clusters);
        return {
          ...verdict,
          counts: { clusters },
          message: verdict.message + (clusters ? `, in ${plural(clusters, 'cluster')}` : ''),
        };
      },
    };
  },
};
