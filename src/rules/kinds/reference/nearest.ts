import { setImmediate } from 'node:timers/promises';
import { Register } from '../../../matching/register.js';
import { readFrom } from '../../../metrics/row-set.js';
import type { Staged } from '../../../metrics/stage.js';
import type { Scratch } from '../../../sources/duckdb/scratch.js';
import type { Row } from '../../../sources/source.js';
import { and, isNotNull, not } from '../../../sql/predicate.js';
import { numbered } from '../../../sql/select.js';
import { sql, type Sql } from '../../../sql/sql.js';
import { batched, cached, chunks, collect, groupBy } from '../../../support/collections.js';
import { UserError } from '../../../support/errors.js';
import { grouped } from '../../../support/wording.js';
import { joinOn } from '../../row-rule.js';

const MOST_ENTRIES = 1_000_000;

/** The value to propose, and the joins that it needs. */
export interface Nearest {
  sql: Sql;
  joins: Sql[];
}

const textsOf = ({ values }: Staged): Sql[] => values.map((value) => sql`cast(${value.sql} as varchar)`);
const restOf = ([, ...rest]: Row): string => JSON.stringify(rest);

/** For each unknown value of the first field, the nearest one among the entries that agree in all the other fields. */
export async function nearestValues(
  own: Staged,
  other: Staged,
  { joins, isFound }: ReturnType<typeof joinOn>,
  scratch: Scratch,
): Promise<Nearest> {
  const whole = (side: Staged): Parameters<typeof readFrom>[1] => ({
    columns: textsOf(side),
    isDistinct: true,
    where: and(...textsOf(side).map(isNotNull)),
  });
  const listed = await collect(readFrom(other.rows, { ...whole(other), limit: MOST_ENTRIES + 1 }));
  if (listed.length > MOST_ENTRIES)
    throw new UserError(`"match: similar" takes a list of at most ${grouped(MOST_ENTRIES)} different entries.`);
  const [entries, registers] = [groupBy(listed, restOf), new Map<string, Register>()];
  const registerOf = (rest: string): Register =>
    cached(registers, rest, () => new Register(entries.get(rest)?.map(([text]) => text as string) ?? []));

  async function* proposals(): AsyncGenerator<Row> {
    const unknown = { ...whole(own), joins, where: and(whole(own).where, not(isFound)) };
    for await (const batch of readFrom(own.rows, unknown))
      for (const rows of chunks(batch, 100)) {
        for (const row of rows) {
          const nearest = entries.has(restOf(row)) && registerOf(restOf(row)).nearest(row[0] as string);
          if (nearest) yield [...row, nearest];
        }
        await setImmediate();
      }
  }
  const width = own.values.length;
  const from = await scratch.load(width + 1, batched(proposals()));
  const cells = own.values.map((_, index) => sql`c${index}`);
  const columns = { ...numbered('assay_k', cells), assay_nearest: sql`c${width}` };
  const found = joinOn(scratch.dialect.select({ columns, from }), textsOf(own));
  return { sql: sql`${found.alias}.assay_nearest`, joins: found.joins };
}
