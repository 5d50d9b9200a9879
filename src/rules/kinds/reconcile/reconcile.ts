import { ROW } from '../../../fields/bound-table.js';
import { allRowsOf, groupColumns, outerQuery, selectFrom, type SelectedColumn } from '../../../metrics/row-set.js';
import { unionByName } from '../../../sources/duckdb/dialect.js';
import type { Values } from '../../../sources/scan.js';
import { singleQuoted, type Dialect } from '../../../sql/dialect.js';
import { ALWAYS } from '../../../sql/predicate.js';
import type { Named } from '../../../sql/select.js';
import { bare, predicate, relation, sql, type Relation } from '../../../sql/sql.js';
import { grouped, listed, percent } from '../../../support/wording.js';
import type { RuleKind, Verdict } from '../../kind.js';
import { requireMaskedLabels } from '../../other-table.js';
import { judgeRows } from '../../row-rule.js';
import { candidatesByKey } from './candidates.js';
import { keepDifferences } from './differences.js';
import { ReconcileOptions, sidesOf, type Side } from './sides.js';

const DIFFERENCES = ['changed', 'new', 'deleted'] as const;

function selected(name: string, column: string, sensitive = false): SelectedColumn {
  return { name, sql: sql`${ROW}.${bare(column)}`, type: 'text', sensitive };
}

export const reconcile: RuleKind<ReconcileOptions, { sides: [Side, ...Side[]]; fields: string[]; table: Relation }> = {
  name: 'reconcile',
  summary:
    'Compares rows by key with other tables. A row fails when it is changed, new (only here) or deleted (only there).',
  family: 'row',
  dimension: 'consistency',
  Options: ReconcileOptions,
  comparesRows: true,
  oneWindowAtATime: true,
  candidates: candidatesByKey,
  borrows: (options, field) => options.with.map((table) => ({ table, field })),
  async prepare(options, rows, context) {
    const { sides, fields, scratch } = await sidesOf(options, rows, context);
    requireMaskedLabels(sides.map(({ groups }) => groups));
    return { sides, fields, table: await keepDifferences(sides, fields, options.tolerance, scratch) };
  },
  plan(options, { sides, fields, table }) {
    const [own] = sides;
    const { source } = own.rows;
    const pairs = sides.flatMap((_, side) =>
      fields.flatMap((__, field) => (hasVote(sides, side, field) ? `${side}_${field}` : [])),
    );
    const isSensitive = (part: 'key' | 'fields', index: number): boolean =>
      sides.some((side) => side[part][index]?.sensitive);

    const key = own.key.map(({ name, rawType }, index) => ({
      ...selected(name, `key${index}`, isSensitive('key', index)),
      type: rawType,
    }));
    const groups = own.groups.map((group, index) => ({ ...group, sql: sql`${ROW}.g${index}` }));
    const versionsOf = (name: string, field: number): SelectedColumn[] =>
      sides.flatMap(({ names, fields: held }, side) => {
        const heading = side ? `${name} (${names[0]})` : name;
        return held[field] ? selected(heading, `shown${side}_${field}`, isSensitive('fields', field)) : [];
      });
    const shown = [
      selected('_difference', 'difference'),
      selected('_changed', 'changed'),
      ...fields.flatMap(versionsOf),
    ];
    const ownRows = selectFrom(own.rows, { columns: { ...groupColumns(own), difference: sql`'own'` } });
    const differing = { ...allRowsOf(source, relation`${table} ${ROW}`, [...key, ...shown]), groups, key };
    const all = unionByName([source.dialect.select({ from: table }), ownRows]);
    return {
      query: outerQuery(differing, all, aggregatesOf(source.dialect, fields, pairs)),
      columns: own.values.flatMap(({ columns }) => columns),
      failing: { rows: differing, joins: [], checked: ALWAYS, condition: ALWAYS, own: shown, isDetached: true },
      judge(measured, judging): Verdict {
        const [changed = 0, added = 0, deleted = 0] = DIFFERENCES.map((difference) => Number(measured[difference]));
        const counts = { identical: Number(measured.own) - changed - added, changed, new: added, deleted };
        const atFault = fields.flatMap((name, field) =>
          Number(measured[`bad${field}`]) ? { name, columns: own.fields[field]?.columns ?? [] } : [],
        );
        const parts = DIFFERENCES.filter((difference) => counts[difference]).map(
          (difference) => `${grouped(counts[difference])} ${difference}`,
        );
        const agreement = pairs.length ? agreementOf(sides, fields, measured, counts.identical) : undefined;
        const wording = `differ: ${parts.join(', ')}${atFault.length ? ` (in ${listed(atFault.map(({ name }) => name))})` : ''}${leastAgreeing(agreement)}`;

        const columns = [...(added + deleted ? own.key : []), ...atFault].flatMap((value) => value.columns);
        return { ...judgeRows(options, measured, judging, wording), counts, agreement, columns };
      },
    };
  },
};

function aggregatesOf({ countIf }: Dialect, fields: string[], pairs: string[]): Named {
  const aggregates: Named = {
    checked: countIf(predicate`difference in ('own', 'deleted')`),
    failed: countIf(predicate`difference <> 'own'`),
  };
  for (const name of ['own', ...DIFFERENCES]) aggregates[name] = countIf(predicate`difference = ${singleQuoted(name)}`);
  for (const field of fields.keys()) aggregates[`bad${field}`] = sql`sum(bad${field})`;
  for (const pair of pairs) {
    aggregates[`agrees${pair}`] = sql`sum(agrees${bare(pair)})`;
    aggregates[`voted${pair}`] = sql`count(agrees${bare(pair)})`;
  }
  return aggregates;
}

/** It takes three tables to have a majority. */
const hasVote = (sides: Side[], side: number, field: number): boolean =>
  !!sides[side]?.fields[field] && sides.filter(({ fields }) => fields[field]).length > 2;

/** Identical rows agree everywhere, so only the others had to be counted. */
function agreementOf(sides: Side[], fields: string[], measured: Values, identical: number): Verdict['agreement'] {
  const ofSide = (side: number): Record<string, number> =>
    Object.fromEntries(
      fields.flatMap((name, field) => {
        const [agreeing = 0, voted = 0] = ['agrees', 'voted'].map(
          (what) => identical + Number(measured[`${what}${side}_${field}`]),
        );
        return voted && hasVote(sides, side, field) ? [[name, (100 * agreeing) / voted]] : [];
      }),
    );
  return Object.fromEntries(sides.map(({ names }, side) => [names[0], ofSide(side)]));
}

function leastAgreeing(agreement: Verdict['agreement'] = {}): string {
  const all = Object.entries(agreement).flatMap(([table, shares]) =>
    Object.entries(shares).map(([field, share]) => ({ table, field, share })),
  );
  const [least] = all.filter(({ share }) => share < 100).sort((a, b) => a.share - b.share);
  return least ? `; ${least.table} agrees least with the majority, on ${least.field} (${percent(least.share)}%)` : '';
}
