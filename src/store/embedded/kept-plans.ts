import pg, { type ClientBase } from 'pg';
import { cached } from '../../support/collections.js';

/** The one form of `query` that TypeORM calls, and the one that names a statement. */
const Client: new () => { query(text: string | { name: string; text: string }, values?: unknown[]): Promise<unknown> } =
  pg.Client;

/** A client that prepares each statement only once, for as long as `keepsPlans` says so. */
export function clientKeepingPlans(keepsPlans: () => boolean): new () => ClientBase {
  class PreparingClient extends Client {
    override query(text: string, values?: unknown[]): Promise<unknown> {
      // Text without values may hold several statements, which cannot be prepared.
      if (!keepsPlans() || !values || (!values.length && text.includes(';'))) return super.query(text, values);
      return super.query({ name: cached(names, text, () => `kept_${names.size}`), text }, values);
    }
  }
  const names = new Map<string, string>();
  return PreparingClient as unknown as new () => ClientBase;
}
