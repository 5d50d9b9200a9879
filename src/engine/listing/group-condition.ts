import { literalOf, type FieldSql } from '../../fields/field-sql.js';
import type { Row, Source } from '../../sources/source.js';
import type { ClientSql } from '../../sql/client-sql.js';
import { dateLiteral } from '../../sql/dialect.js';
import { and, or } from '../../sql/predicate.js';
import { bare, predicate, type Predicate, type Sql } from '../../sql/sql.js';
import { NUMBER } from '../../support/exact.js';

/** A decimal of this many digits has one nearest double in every source. */
const SURE_DIGITS = 15;

/** The condition for the rows of one group. Undefined if it would give a sensitive value away. */
export function groupCondition(
  groups: FieldSql[],
  labels: Row,
  source: Source,
  client: ClientSql,
): Predicate | undefined {
  const conditions = groups.map((group, index) => {
    const label = labels[index] as string | null;
    if (label === null) return or(group.missing, group.invalid);
    const literal = !group.sensitive && literalOfLabel(label, group, source, client);
    return literal ? predicate`${group.sql} = ${literal}` : undefined;
  });
  return conditions.includes(undefined) ? undefined : and(...conditions);
}

/** A label is as the source printed it, with every digit. */
function literalOfLabel(label: string, group: FieldSql, source: Source, client: ClientSql): Sql | undefined {
  const { type, isDouble } = group;
  if (type === 'date') return dateLiteral(label);
  if (type === 'timestamp') return client.timestamp(label);
  if (type === 'number' && NUMBER.test(label)) {
    if (/e/i.test(label)) return bare(label);
    if (isDouble && label.length > SURE_DIGITS) return bare(`${label}e0`);
  }
  return literalOf(source.dialect, label, type, source.settings.timezone);
}
