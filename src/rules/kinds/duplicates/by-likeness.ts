import { setFlagsFromString } from 'node:v8';
import type { Sides } from '../../../matching/clusters.js';
import { plainWords, type Sensitivity } from '../../../matching/match-code.js';
import { reasonsFor } from '../../../matching/reasons.js';
import { Rows } from '../../../matching/rows.js';
import { matchRows } from '../../../matching/similar.js';
import { expressionsOf, readFrom } from '../../../metrics/row-set.js';
import type { Row } from '../../../sources/source.js';
import { not, or } from '../../../sql/predicate.js';
import { ROW_COUNT, sql } from '../../../sql/sql.js';
import { collect } from '../../../support/collections.js';
import { UserError } from '../../../support/errors.js';
import { inSlices } from '../../../support/steps.js';
import { grouped } from '../../../support/wording.js';
import type { Copy, Reading } from './copy.js';
import type { Match } from './options.js';

const [MANY_ROWS, MOST_ROWS] = [100_000, 3_000_000];

/** Gives the id of each row that is like another, that of its cluster's first, and why. Each group is a table of its own. */
export async function* matchedByLikeness(copy: Copy, matches: Match[], sensitivity: Sensitivity): AsyncGenerator<Row> {
  const { rows: rowSet, scratch, values } = copy;
  const fields = matches.map(({ field }) => field);
  const readers = matches.map((match) => {
    const { standardise } = copy.readings.get(match) as Reading;
    return (text: string): string[] => plainWords(standardise(text), match.as);
  });
  const [groups, where] = [expressionsOf(rowSet.groups), or(...values.map(({ missing }) => not(missing)))];
  const sizes = await collect(readFrom(rowSet, { columns: [ROW_COUNT], where, groupBy: groups, orderBy: groups }));
  if (sizes.some(([size]) => Number(size) > MOST_ROWS))
    throw new UserError(
      `"similar" compares at most ${grouped(MOST_ROWS)} rows with each other. Split them with "groupBy" or "where".`,
    );
  // V8 would let its heap grow to four times what is in use, which for a million rows is 200 MB more.
  if (sizes.some(([size]) => Number(size) > MANY_ROWS)) setFlagsFromString('--heap-growing-percent=100');

  // In an order of their own, so that the same rows give the same clusters however the source has them.
  const orderBy = [...groups, ...expressionsOf([...values, ...rowSet.key])];
  let [rows, ids, verdicts] = [new Rows(readers), new Array<number>(), new Map<number, Sides>()];
  let group = 0;
  for await (const batch of readFrom(rowSet, { columns: [sql`rowid`, ...expressionsOf(values)], where, orderBy })) {
    for (const [id, ...texts] of batch) {
      const sides = copy.verdicts.get(Number(id));
      if (sides) verdicts.set(rows.count, sides);
      ids.push(Number(id));
      rows.add(texts);
      if (rows.count < Number(sizes[group]?.[0])) continue;
      const { matches: found } = await inSlices(matchRows(rows, sensitivity, verdicts), scratch.settings.signal);
      for (const { row, cluster, levels } of found)
        yield [`${ids[row]}`, `${ids[cluster]}`, reasonsFor(levels, fields)];
      [rows, ids, verdicts, group] = [new Rows(readers), [], new Map<number, Sides>(), group + 1];
    }
  }
}
