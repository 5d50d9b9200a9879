import type { Connection } from 'mysql2';
import { Locked, TableChanged } from '../faults.js';
import type { Driver } from '../server/session.js';
import { briefly } from '../server/statement.js';
import type { SourceSettings } from '../source.js';
import { connect, drop, rowsOf, sessionSettings, statementFault } from './connection.js';
import type { ServerTraits } from './dialect.js';

const LOCK_FAULTS = [1205, 1213];
const TABLE_DEFINITION_CHANGED = 1412;

export function mysqlDriver(url: string, settings: SourceSettings, traits: ServerTraits): Driver<Connection> {
  return {
    connect: () => connect(url, settings),

    async begin(connection) {
      for (const statement of [
        `${sessionSettings(traits, settings)}, lock_wait_timeout = 1`,
        'set session transaction isolation level repeatable read, read only',
        'start transaction read only',
      ]) {
        await rowsOf(connection, statement);
      }
    },

    // Only a statement that reads a table clears the warnings of the one that has failed.
    recover: (connection) => rowsOf(connection, 'select 1 from (select 1) _t'),

    explain(error) {
      const { errno = 0 } = error as { errno?: number };
      if (LOCK_FAULTS.includes(errno)) return new Locked(settings);
      return errno === TABLE_DEFINITION_CHANGED ? new TableChanged() : statementFault(error, settings);
    },

    close: (connection) => connection.promise().end(),

    async cancel(connection) {
      drop(connection);
      const other = await connect(url, settings);
      await briefly(rowsOf(other, `kill ${connection.threadId}`));
      drop(other);
    },
  };
}
