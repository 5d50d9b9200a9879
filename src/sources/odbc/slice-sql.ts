import type { DateTime } from 'luxon';
import { singleQuoted } from '../../sql/dialect.js';
import { and, or } from '../../sql/predicate.js';
import { bare, predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';
import type { Stretch } from '../source.js';
import { isTime, type Kind } from './kinds.js';

/** The server compares an instant on the clock of its session, which Assay does not know. No zone is further from UTC. */
const WIDEST_OFFSET = { hours: 15 };

/** In ODBC's own spelling of dates and times, which each driver turns into its server's. */
function literalOf(edge: DateTime | string, side: 'from' | 'until', kind: Kind, zone: string): Sql | undefined {
  if (typeof edge === 'string')
    return (kind === 'integer' || kind === 'decimal') && /^-?[\d.]+$/.test(edge) ? bare(edge) : undefined;
  if (kind === 'date') return sql`{d ${singleQuoted(String(edge.toISODate()))}}`;
  if (!isTime(kind)) return undefined;
  const own = edge.setZone(zone);
  // Around a change of the clocks, a time may stand for either of two.
  const isNearChange = own.minus({ hours: 3 }).offset !== own.plus({ hours: 3 }).offset;
  const [clock, margin] = kind === 'timestamp' ? [own, { hours: isNearChange ? 3 : 0 }] : [edge.toUTC(), WIDEST_OFFSET];
  const time = side === 'from' ? clock.minus(margin) : clock.plus(margin).plus({ milliseconds: 999 });
  return sql`{ts ${singleQuoted(time.toFormat('yyyy-MM-dd HH:mm:ss'))}}`;
}

/** Holds for at least the rows of the stretches. Undefined if the server cannot be asked for them. */
export function conditionFor(value: Sql, kind: Kind, stretches: Stretch[], zone: string): Predicate | undefined {
  const conditions = stretches.map(({ start, end }) => {
    const [from, until] = [literalOf(start, 'from', kind, zone), end && literalOf(end, 'until', kind, zone)];
    return from && and(predicate`${value} >= ${from}`, until && predicate`${value} < ${until}`);
  });
  return conditions.every((one) => !!one) ? or(...conditions) : undefined;
}
