import { isFaultOfStatement } from '../../../sources/faults.js';
import { ALWAYS, and, bracketed, not, when } from '../../../sql/predicate.js';
import { numberedNames, subquery } from '../../../sql/select.js';
import { sql, type Sql } from '../../../sql/sql.js';
import { collect, distinct } from '../../../support/collections.js';
import { attempt } from '../../../support/errors.js';
import type { Screened } from './screen.js';

/** A rule is sparse if it leaves so many of the table's first rows unchecked. */
const GLANCE = { rows: 1000, unchecked: 50 };

/**
 * A proof returns every row in which its rule has nothing to check, so a column that is often empty would flood the
 * screen. This takes the proof from such rules beforehand. It is a guess, which changes no answer.
 */
export async function withoutSparseProofs<T extends Screened>(rules: T[]): Promise<T[]> {
  const doubtful = rules.filter(({ proof, failing }) => proof && failing.checked !== ALWAYS);
  if (!doubtful[0]) return rules;
  const { source, from, where } = doubtful[0].failing.rows;
  // The first rows of a window may take a whole scan to find, and those of the table are none of the run's business.
  if (where !== ALWAYS) return rules;
  const { select } = source.dialect;
  const flags = distinct(doubtful.map(flagOf));
  const first = subquery(select({ columns: flags, from, limit: GLANCE.rows }), sql`_g`);
  const columns = numberedNames('c', flags).map((flag) => sql`count(${flag})`);
  const found = await attempt(() => collect(source.query(select({ columns, from: first }))));
  if (!found.ok && !isFaultOfStatement(found.error)) throw found.error;
  const counts = (found.ok && found.value[0]) || [];
  const isSparse = (rule: T): boolean => Number(counts[flags.indexOf(flagOf(rule))]) >= GLANCE.unchecked;
  return rules.map((rule) => (isSparse(rule) ? { ...rule, proof: undefined } : rule));
}

const flagOf = ({ failing: { rows, checked } }: Screened): Sql => when(and(rows.filter, bracketed(not(checked))), 1);
