import pg, { type ClientConfig } from 'pg';
import { SCHEMA } from '../schema.js';
import { isPooled } from './local-settings.js';

// Other applications have a table named `migrations` too.
const SURVEY = `select pg_backend_pid() as pid, current_schemas(false)::text[] as path, array(
  select schemaname::text from pg_tables where tablename in ('migrations', 'definition_versions', 'check_versions', 'ledger_scopes')
  group by 1 having count(*) = 4) as stores`;

/**
 * The schema that holds the store, or is to. Version 0.1 named its schema in a start-up parameter. Where a pooler
 * dropped that, or the URL's `options` replaced it, the store went into the first schema of the search path.
 */
export async function findSchema(config: ClientConfig): Promise<string> {
  const client = new pg.Client({ ...config, query_timeout: config.connectionTimeoutMillis });
  // The query reports a lost connection.
  client.on('error', () => undefined);
  await client.connect();
  const { rows } = await client
    .query<{ pid: number; path: string[]; stores: string[] }>(SURVEY)
    .finally(() => client.end());
  const { pid, path = [], stores = [] } = rows[0] ?? {};
  const hasOptions = /[?&]options=/.test(config.connectionString ?? '');
  // If there are several stores, an address keeps the one that it has always led to.
  const candidates = isPooled(client, pid) || hasOptions ? [...path, SCHEMA, 'public'] : [SCHEMA, ...path, 'public'];
  return candidates.find((schema) => stores.includes(schema)) ?? SCHEMA;
}
