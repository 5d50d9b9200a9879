import type { ClientConfig } from 'pg';
import { messageOf } from '../../support/errors.js';
import { connectByPlan, isOnThisMachine, tlsPlanOf, type TlsPlan } from '../server/tls.js';

const TLS_PARAMETERS = ['sslmode', 'ssl', 'sslrootcert', 'sslcert', 'sslkey', 'uselibpqcompat'];

const hasNoTls = (error: unknown): boolean =>
  /does not support SSL|no pg_hba\.conf entry.*SSL (on|encryption)/.test(messageOf(error));

/** Calls `connect` with the URL and its TLS settings apart: pg would read files from the working folder, and warn. */
export function connectByUrl<C>(
  text: string,
  baseDir: string,
  connect: (config: Pick<ClientConfig, 'connectionString' | 'ssl'>) => Promise<C>,
): Promise<C> {
  const url = new URL(text);
  const { searchParams: given } = url;
  const { PGHOST = '', PGPASSWORD, PGSSLMODE } = process.env;
  const [sslmode, ssl, ca, cert, key, asLibpq] = TLS_PARAMETERS.map((name) => given.get(name) ?? undefined);
  const stated = sslmode ?? ssl ?? PGSSLMODE;
  // In libpq's own meaning, these two encrypt and do not verify.
  const mode = asLibpq === 'true' && !ca && /^(require|prefer)$/.test(stated ?? '') ? 'no-verify' : stated;
  const host = given.get('host') ?? (decodeURIComponent(url.hostname) || PGHOST);
  const isExposed = !!(url.password || given.has('password') || PGPASSWORD) && !isOnThisMachine(host);
  const plan = tlsPlanOf({ mode, isExposed, files: { ca, cert, key }, baseDir });
  for (const name of TLS_PARAMETERS) if (given.has(name)) given.delete(name);
  const sslOf = (tls: TlsPlan['tls']): ClientConfig['ssl'] =>
    tls ? { ...tls, ...(!tls.checksHostName && { checkServerIdentity: () => undefined }) } : false;
  return connectByPlan(plan, (tls) => connect({ connectionString: url.href, ssl: sslOf(tls) }), hasNoTls);
}
