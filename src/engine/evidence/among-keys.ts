import { literalOf } from '../../fields/field-sql.js';
import type { RowSet } from '../../metrics/row-set.js';
import type { Row } from '../../sources/source.js';
import { or, isIn, isNull, and } from '../../sql/predicate.js';
import type { Predicate } from '../../sql/sql.js';
import { distinct } from '../../support/collections.js';
import { MASK_MARK } from '../../support/mask.js';

/** More keys than this would cost more to name than to read. */
const MOST_NAMED = 10_000;

/** A condition that each of the ledger's keys meets. Undefined if they cannot all be written as the source holds them. */
export function amongKeys({ source, key }: RowSet, keys: string[]): Predicate | undefined {
  if (
    !key.every(({ hasLiterals }) => hasLiterals) ||
    keys.length > MOST_NAMED ||
    keys.some((one) => one.includes(MASK_MARK))
  )
    return undefined;
  const rows = keys.map((one) => JSON.parse(one) as Row);
  const parts = key.map(({ sql, type }, index) => {
    const values = distinct(rows.map((row) => row[index] ?? null));
    const literals = values.flatMap((value) =>
      value === null ? [] : (literalOf(source.dialect, value, type, 'utc') ?? []),
    );
    return or(isIn(sql, literals), values.includes(null) ? isNull(sql) : undefined);
  });
  return and(...parts);
}
