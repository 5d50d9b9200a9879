import { createRequire } from 'node:module';

/** A column of an answer, as the driver describes it. */
export interface Description {
  name: string;
  /** One of ODBC's `SQL_…` numbers. */
  dataType: number;
  dataTypeName: string;
  columnSize: number;
  decimalDigits: number;
}

export type Cell = string | number | bigint | ArrayBuffer | null;
export type Answer = Cell[][] & { columns: Description[] };
export type Pattern = string | null;

interface Cursor {
  fetch(): Promise<Answer>;
  close(): Promise<void>;
}

/** What Assay uses of the `odbc` package, which need not be installed for Assay to build. */
export interface Connection {
  query(sql: string, options: { cursor: true; fetchSize: number; initialBufferSize?: number }): Promise<Cursor>;
  tables(catalog: Pattern, schema: Pattern, table: Pattern, type: Pattern): Promise<Answer>;
  columns(catalog: Pattern, schema: Pattern, table: Pattern, column: Pattern): Promise<Answer>;
  primaryKeys(catalog: Pattern, schema: Pattern, table: Pattern): Promise<Answer>;
  beginTransaction(): Promise<void>;
  rollback(): Promise<void>;
  cancel(): Promise<void>;
  close(): Promise<void>;
}

interface Binding {
  connect(options: { connectionString: string; fetchArray: true }): Promise<Connection>;
}

export function connect(connectionString: string): Promise<Connection> {
  return (createRequire(import.meta.url)('odbc') as Binding).connect({ connectionString, fetchArray: true });
}
