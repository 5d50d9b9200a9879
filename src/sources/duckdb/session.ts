import type { DuckDBConnection, DuckDBPreparedStatement } from '@duckdb/node-api';
import type { Statement } from '../../sql/sql.js';
import type { Row } from '../source.js';

// Only a prepared statement can be streamed, and DuckDB plans one both to prepare and to run it. As a parameter, a query is planned once.
// A filter that keeps few rows gives thousands of tiny chunks, and each column of each has a cost of its own. So a row is one value.
const READ = 'select cast(to_json([unpack(cast(columns(*) as varchar))]) as varchar) from query($1) _q';
const SERIALIZE = 'select json_serialize_sql($1::varchar)';

/** A connection, with the statements that it has prepared. It does one thing at a time. */
export class Session {
  /** A seed stays with the connection, where it would fix what other rules draw by chance. */
  mayBeSeeded = false;
  private readonly prepared = new Map<string, DuckDBPreparedStatement>();

  constructor(readonly connection: DuckDBConnection) {}

  async *rows(select: Statement): AsyncIterable<Row[]> {
    this.noteSeed(select);
    const result = await (await this.bound(READ, select)).stream();
    try {
      for await (const rows of result.yieldRows()) yield rows.map(([cells]) => JSON.parse(cells as string) as Row);
    } finally {
      // One that is left unread would hold its tables in memory until it is collected, against the cap of a later run.
      result.closeSync();
    }
  }

  async run(statement: Statement): Promise<void> {
    this.noteSeed(statement);
    await this.connection.run(statement);
  }

  /** The statement's syntax tree, as JSON. */
  async serialize(select: Statement): Promise<string> {
    const result = await (await this.bound(SERIALIZE, select)).run();
    return String(result.getChunk(0).getRows()[0]?.[0]);
  }

  private noteSeed(statement: Statement): void {
    this.mayBeSeeded ||= /setseed/i.test(statement);
  }

  private async bound(text: string, value: string): Promise<DuckDBPreparedStatement> {
    const statement = this.prepared.get(text) ?? (await this.connection.prepare(text));
    this.prepared.set(text, statement);
    statement.bindVarchar(1, value);
    return statement;
  }
}
