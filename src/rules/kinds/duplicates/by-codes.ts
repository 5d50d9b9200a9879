import { Clusters } from '../../../matching/clusters.js';
import { matchCodes, type Sensitivity } from '../../../matching/match-code.js';
import { expressionsOf, readFrom } from '../../../metrics/row-set.js';
import type { Row } from '../../../sources/source.js';
import { predicate, sql } from '../../../sql/sql.js';
import { runsOf } from '../../../support/collections.js';
import type { Copy, Reading } from './copy.js';
import type { Match } from './options.js';

/** Rows that share any code are one cluster. Gives each such row's id, that of the cluster's first, and why. */
export async function* matchedByCodes(copy: Copy, lists: Match[][], sensitivity: Sensitivity): AsyncGenerator<Row> {
  const { scratch, verdicts } = copy;
  const codes = await scratch.load(3, codesOf(copy, lists, sensitivity));
  const { select } = scratch.dialect;
  const shared = select({ columns: { c1: sql`c1` }, from: codes, groupBy: [sql`c1`], having: predicate`count(*) > 1` });
  const sharers = select({
    columns: { id: sql`c0`, code: sql`c1`, list: sql`c2` },
    from: codes,
    joins: [sql`join (${shared}) using (c1)`],
    orderBy: [sql`c1`, sql`cast(c0 as bigint)`],
  });
  const clusters = new Clusters(verdicts);
  const linkedBy = new Map<number, number>();
  for await (const rows of runsOf(scratch.query(sharers), ([, code]) => code)) {
    const firsts: number[] = [];
    for (const [id, , list] of rows.map((row) => row.map(Number)) as [number, number, number][]) {
      const first = firsts.find((one) => clusters.join(one, id));
      if (first === undefined) firsts.push(id);
      else for (const one of [first, id]) linkedBy.set(one, Math.min(list, linkedBy.get(one) ?? list));
    }
  }
  const reasons = lists.map((list) => `same code for ${list.map(({ field }) => field).join(', ')}`);
  for (const members of clusters.all()) {
    const first = members.reduce((a, b) => Math.min(a, b));
    for (const id of members) yield [String(id), String(first), reasons[linkedBy.get(id) as number] as string];
  }
}

async function* codesOf(copy: Copy, lists: Match[][], sensitivity: Sensitivity): AsyncGenerator<Row[]> {
  const { rows, values, readings } = copy;
  for await (const batch of readFrom(rows, { columns: [sql`rowid`, ...expressionsOf([...values, ...rows.groups])] })) {
    yield batch.flatMap(([id = null, ...row]) =>
      lists.flatMap((list, position) => {
        const pairs = list.map((match) => {
          const { place, standardise } = readings.get(match) as Reading;
          const value = row[place] ?? null;
          return value === null ? null : matchCodes(standardise(value), match.as, sensitivity);
        });
        if (!pairs.every((pair) => pair !== null)) return [];
        return [0, 1].map((form) => [
          id,
          JSON.stringify([position, form, row.slice(values.length), pairs.map((pair) => pair[form])]),
          String(position),
        ]);
      }),
    );
  }
}
