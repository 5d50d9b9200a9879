import type { Client } from 'pg';
import { codeOf } from '../../support/errors.js';
import { MINUTE } from '../../support/time.js';
import { Locked, TableChanged, tooOld } from '../faults.js';
import type { Driver } from '../server/session.js';
import { briefly } from '../server/statement.js';
import type { SourceSettings } from '../source.js';
import { connect, localSettings, statementFault } from './connection.js';

// Objects that came with the server have an OID below 16384, and none of its collations ignores case.
const SESSION_FACTS = `select pg_backend_pid() as backend, current_setting('server_version') as version,
  exists (select from pg_collation where oid >= 16384) as collations,
  array_to_string(array(select quote_ident(unnest(current_schemas(false)))), ', ') as path`;
// Earlier versions print floating-point numbers with too few digits, or too many.
const OLDEST = 12;
// Below the second after which a server looks for deadlocks.
const LOCK_TIMEOUT = 400;
// While a run reads its other sources. It frees the locks of a daemon that hangs.
const LONGEST_IDLE = 60 * MINUTE;
const LOCK_FAULTS = ['55P03', '40P01'];

// A table that was truncated, made anew or swapped in looks empty or old to an earlier snapshot. Its row in the catalogue
// is then missing from the snapshot, or has been replaced by a transaction that has committed since.
const READ_NEWER_TABLE = `select exists (
  select from pg_locks l left join pg_class c on c.oid = l.relation
  left join pg_namespace n on n.oid = c.relnamespace left join pg_rewrite r on r.ev_class = c.oid,
    txid_snapshot_xmin(txid_current_snapshot()) oldest, unnest(array[c.xmax, n.xmax, r.xmax]::text[]::bigint[]) replacer,
    lateral (select (replacer - oldest) & 4294967295 as later) _l
  where l.pid = pg_backend_pid() and l.locktype = 'relation' and l.relation >= 16384 and pg_get_indexdef(l.relation) is null
    and case when replacer <> 0 and later < 2147483648 then txid_status(oldest + later) = 'committed' else c.oid is null end
) as found`;

export interface SessionFacts {
  hasOwnCollations: boolean;
  /** The schemas that exist, as SQL. */
  searchPath: string;
}

type Facts = Record<string, string | undefined>;

async function lastAnswer(client: Client, statements: string[]): Promise<Facts> {
  const answers = (await client.query(statements.join('; '))) as unknown as { rows: Facts[] }[];
  return answers.flatMap(({ rows }) => rows).at(-1) ?? {};
}

export function postgresDriver(
  { url, rowSecurity }: { url: string; rowSecurity: boolean },
  settings: SourceSettings,
  onBegin: (facts: SessionFacts) => void,
): Driver<Client> {
  const backends = new WeakMap<Client, string | undefined>();
  return {
    connect: () => connect(url, settings),

    async begin(client, isSnapshot) {
      const {
        backend,
        version = '',
        collations,
        path = '',
      } = await lastAnswer(client, [
        `begin isolation level ${isSnapshot ? 'repeatable read' : 'read committed'} read only`,
        localSettings(settings),
        // Turned off, row-level security refuses a query that it would otherwise have filtered.
        `set local row_security = ${rowSecurity}`,
        `set local lock_timeout = ${LOCK_TIMEOUT}`,
        `set local idle_in_transaction_session_timeout = ${LONGEST_IDLE}`,
        SESSION_FACTS,
        'savepoint statement',
      ]);
      if (parseInt(version) < OLDEST) throw tooOld(settings, version, String(OLDEST));
      backends.set(client, backend);
      onBegin({ hasOwnCollations: collations !== 'false', searchPath: path });
    },

    async confirm(client) {
      // Releasing the savepoint keeps the statement's locks, so that its tables stay as they are. A load may
      // be waiting for those by now, so no further lock is waited for.
      const { found } = await lastAnswer(client, [
        'release statement',
        'set local lock_timeout = 1',
        'savepoint statement',
        READ_NEWER_TABLE,
      ]);
      if (found === 'true') throw new TableChanged();
    },

    recover: (client) => client.query('rollback to statement'),
    explain: (error) => (LOCK_FAULTS.includes(codeOf(error)) ? new Locked(settings) : statementFault(error, settings)),
    close: (client) => client.end(),

    async cancel(client) {
      client.connection.stream.destroy();
      const backend = backends.get(client);
      if (!backend) return;
      const other = await connect(url, settings);
      await briefly(other.query('select pg_cancel_backend($1)', [backend]));
      other.connection.stream.destroy();
    },
  };
}
