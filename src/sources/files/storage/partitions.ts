import { unescape } from 'node:querystring';
import { singleQuoted, typeName } from '../../../sql/dialect.js';
import { NULL, sql } from '../../../sql/sql.js';
import { groupBy } from '../../../support/collections.js';
import { columnOf } from '../../duckdb/columns.js';
import type { DataFile, FileTable, FolderValue } from '../formats/format.js';

const NO_VALUE = '__HIVE_DEFAULT_PARTITION__';

/** What the `key=value` folders among these say. Hive writes a character that a path cannot hold as `%2F`. */
export function partitionsIn(folders: string[]): FolderValue[] {
  return folders.flatMap((folder): FolderValue[] => {
    const [, key, value = ''] = /^([^=]+)=(.*)$/.exec(folder) ?? [];
    return key ? [[unescape(key), value === NO_VALUE || !value ? null : unescape(value)]] : [];
  });
}

/** Gives each file the columns that its folders name, unless it has them already. Among typed files they get a type. */
export function withPartitionColumns<T extends FileTable & { file: DataFile }>(parts: T[]): T[] {
  const values = parts.flatMap(({ file }) => file.partitions ?? []);
  const byKey = groupBy(values, ([key]) => key);
  const types = new Map([...byKey].map(([key, all]) => [key, typeOf(all.flatMap(([, value]) => value ?? []))]));
  return parts.map((part) => {
    if (!part.columns.length) return part;
    const untyped = part.columns.some((column) => column.untyped);
    const added = (part.file.partitions ?? [])
      .filter(([key]) => !part.columns.some(({ name }) => name.toLowerCase() === key.toLowerCase()))
      .map(([key, value]) => {
        const type = (untyped ? undefined : types.get(key)) ?? 'varchar';
        const cast = sql`cast(${value === null ? NULL : singleQuoted(value)} as ${typeName(type)})`;
        return { ...columnOf(key, type), untyped: type === 'varchar' || undefined, sql: cast };
      });
    return { ...part, columns: [...part.columns, ...added] };
  });
}

/** Only where no value would change, so that `007` keeps its zeros. */
function typeOf(values: string[]): string | undefined {
  const isDate = (value: string): boolean =>
    /^\d{4}-\d\d-\d\d$/.test(value) && !!(new Date(value).toJSON() as string | null)?.startsWith(value);
  if (!values.length) return undefined;
  if (values.every((value) => /^(0|-?[1-9]\d{0,17})$/.test(value))) return 'bigint';
  return values.every(isDate) ? 'date' : undefined;
}
