import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { singleQuoted, typeName } from '../../../../sql/dialect.js';
import { joined, sql, statement, type Relation, type Sql, type Statement } from '../../../../sql/sql.js';
import { attempt, unwrap, type Attempt } from '../../../../support/errors.js';
import type { Scratch } from '../../../duckdb/scratch.js';
import { pathLiteral } from '../format.js';
import { storageOf } from './spelling.js';
import type { TidyCsv } from './tidy-csv.js';

/** DuckDB appends smaller parts slowly. Two are on disk at a time. */
const PART_CHARACTERS = 2 ** 27;
const BUFFER_BYTES = 2 ** 23;

/** Loads the text of `csv` into a table of the columns `c0`, `c1` and so on. DuckDB reads one part while the next is written. */
export async function loadInParts(
  csv: TidyCsv,
  texts: AsyncGenerator<string>,
  scratch: Scratch,
  partCharacters = PART_CHARACTERS,
): Promise<Relation> {
  const table = scratch.newTableName();
  let isOver = false;
  async function* part(): AsyncGenerator<string> {
    // At the very start of a file, a cell's own byte-order mark would be dropped.
    yield `${'h'.concat(csv.separator.repeat(csv.length - 1))}\n`;
    for (let size = 0; size < partCharacters && !isOver;) {
      scratch.settings.signal.throwIfAborted();
      const { done, value = '' } = (await texts.next()) as IteratorResult<string, undefined>;
      isOver = !!done;
      size += value.length;
      yield value;
    }
  }

  let stored: string[] | undefined;
  let loading: Promise<Attempt<void>> | undefined;
  try {
    while (!isOver) {
      const path = scratch.pathFor(`${scratch.newTableName()}.csv`);
      await pipeline(part(), createWriteStream(path, { highWaterMark: BUFFER_BYTES }));
      if (loading) unwrap(await loading);
      const types = csv.spellings.map(storageOf);
      const load = stored
        ? statement`${widening(table, stored, types)}insert into ${table} ${reading(path, types, csv)}`
        : statement`create table ${table} as ${reading(path, types, csv)}`;
      loading = attempt(() => scratch.execute(load).then(() => rm(path)));
      stored = types;
    }
    if (loading) unwrap(await loading);
    return table;
  } finally {
    await Promise.all([loading, texts.return(undefined)]);
  }
}

/** No cast between these types changes how a value is printed. */
function widening(table: Relation, before: string[], now: string[]): Sql {
  const changes = now.flatMap((type, column) =>
    type === before[column] ? [] : sql`alter table ${table} alter c${column} type ${typeName(type)};`,
  );
  return joined(changes, sql` `);
}

function reading(path: string, types: string[], { separator, length, longest, hasBreaks }: TidyCsv): Statement {
  const columns = Array.from({ length }, (_, column) => sql`c${column}: ${singleQuoted(types[column] ?? 'varchar')}`);
  const lineBytes = Math.max(BUFFER_BYTES / 4, 3 * longest + 16);
  // A thread that starts in the middle of the file could take the line of a cell for a row.
  return statement`select ${joined(types.map((_, column) => sql`c${column}`))} from read_csv(${pathLiteral(path)},
    auto_detect = false, header = true, strict_mode = true, hive_partitioning = false, columns = {${joined(columns)}},
    delim = ${singleQuoted(separator)}, quote = '"', escape = '"', new_line = '\\n', parallel = ${hasBreaks ? sql`false` : sql`true`},
    max_line_size = ${lineBytes}, buffer_size = ${Math.max(BUFFER_BYTES, lineBytes)})`;
}
