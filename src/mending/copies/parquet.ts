import { createReadStream } from 'node:fs';
import { parquet } from '../../sources/files/formats/parquet.js';
import type { Row } from '../../sources/source.js';
import { copyToParquet } from '../../sql/changes.js';
import { singleQuoted, typeName } from '../../sql/dialect.js';
import { isNull } from '../../sql/predicate.js';
import { subquery } from '../../sql/select.js';
import { relation, sql, type Sql } from '../../sql/sql.js';
import type { Rewriter } from './rewriter.js';

/** The same columns, types and order of rows. How they are packed is the embedded database's choice. */
export const parquetCopy: Rewriter = async function* ({ file, options, changes, scratch }) {
  const { from, columns } = await parquet.read(file, options, scratch);
  const changed: string[] = [];
  async function* rows(): AsyncGenerator<Row[]> {
    for await (const batch of changes)
      yield batch.map(({ number, cells }) => {
        for (const { column } of cells) if (!changed.includes(column.name)) changed.push(column.name);
        return [
          String(number),
          ...changed.map((name) => cells.find(({ column }) => column.name === name)?.value ?? null),
        ];
      });
  }
  const values = await scratch.load(1, rows());
  const cellOf = ({ name, nativeType, sql: own }: (typeof columns)[number]): [string, Sql] => {
    const [old, value] = [sql`_t.${own}`, sql`_v.c${1 + changed.indexOf(name)}`];
    return [
      own,
      changed.includes(name)
        ? sql`case when ${isNull(value)} then ${old} else cast(${value} as ${typeName(nativeType)}) end`
        : old,
    ];
  };
  const { select } = scratch.dialect;
  const numbered = select({
    allOf: sql`_p`,
    columns: { assay_place: sql`row_number() over ()` },
    from: relation`${from} _p`,
  });
  const all = select({
    columns: Object.fromEntries(columns.map(cellOf)),
    from: subquery(numbered, sql`_t`),
    joins: [sql`left join ${values} _v on cast(_v.c0 as bigint) = _t.assay_place`],
    orderBy: [sql`_t.assay_place`],
  });
  const path = scratch.pathFor('corrected.parquet');
  await scratch.execute(copyToParquet(all, singleQuoted(path)));
  yield* createReadStream(path) as AsyncIterable<Buffer>;
};
