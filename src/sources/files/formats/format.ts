import type { Column } from '../../../sql/column.js';
import { singleQuoted } from '../../../sql/dialect.js';
import { relation, sql, type Relation, type Sql } from '../../../sql/sql.js';
import type { Scratch } from '../../duckdb/scratch.js';
import type { ReadOptions } from '../read-options.js';
import type { Spelling } from './grid/spelling.js';
import type { Account } from './lines.js';

export type FolderValue = [key: string, value: string | null];

export interface DataFile {
  path: string;
  /** Relative to the source's folder. */
  name: string;
  /** What the `key=value` folders above it say. */
  partitions?: FolderValue[];
}

export interface FileColumn extends Column {
  /** Reads it from its file's table. */
  sql: Sql;
  /** For text whose spelling has been followed: the same in the `storageOf` that spelling. */
  stored?: { sql: Sql; spelling: Spelling };
}

export interface FileTable extends Account {
  from: Relation;
  columns: FileColumn[];
  dotMayGroup?: boolean;
  /** Whether a column that holds nothing may be left out of the file. */
  omitsNulls?: boolean;
}

export interface FileFormat {
  read(file: DataFile, options: ReadOptions, scratch: Scratch): Promise<FileTable>;
}

export const NOTHING: FileTable = { from: relation``, columns: [] };

export const LONGEST_LINE = 16 * 1024 * 1024;
export const MOST_COLUMNS = 5000;

export function textColumns(names: string[]): FileTable['columns'] {
  const traits = { type: 'text', nativeType: 'varchar', untyped: true } as const;
  return names.map((name, index) => ({ name, sql: sql`c${index}`, ...traits }));
}

/** DuckDB reads every path as a glob. */
export function pathLiteral(path: string): Sql {
  return singleQuoted(path.replace(/[[*?]/g, '[$&]'));
}
