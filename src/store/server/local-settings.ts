import pg, { type ClientBase, type QueryResult } from 'pg';

/** The one form of `query` that TypeORM calls. */
const Client: new () => { query(text: string, values?: unknown[]): Promise<unknown> } = pg.Client;

const STARTS = /^(start transaction|begin)$/i;
const ENDS = /^(commit|rollback)$/i;
const TAKES_NO_TRANSACTION = /^vacuum\b/i;

/** A pooler greets its clients with a process id of its own making. */
export const isPooled = (client: object, backendPid?: number): boolean =>
  !('processID' in client) || client.processID !== backendPid;

/**
 * A client whose every statement runs under `settings`. Behind a pooler each transaction may get another session,
 * which others use too. So there the settings last for one transaction, and a lone statement gets a transaction of its own.
 */
export function clientWith(settings: string[]): new () => ClientBase {
  const begin = ['begin', ...settings.map((setting) => `set local ${setting}`)].join('; ');

  class LocalClient extends Client {
    private isInTransaction = false;
    private hasOwnSession?: Promise<boolean>;

    override async query(text: string, values?: unknown[]): Promise<unknown> {
      if (await (this.hasOwnSession ??= this.setUpSession())) return super.query(text, values);
      if (STARTS.test(text)) {
        this.isInTransaction = true;
        return super.query(begin);
      }
      if (ENDS.test(text)) this.isInTransaction = false;
      if (this.isInTransaction || ENDS.test(text) || TAKES_NO_TRANSACTION.test(text)) return super.query(text, values);

      // In pipeline mode the three take one round trip. After a failure, the commit rolls back.
      const steps = [super.query(begin), super.query(text, values), super.query('commit')];
      for (const step of await Promise.allSettled(steps)) if (step.status === 'rejected') throw step.reason;
      return steps[1];
    }

    /** A session that nobody shares takes the settings once. After any fault, they are sent with each transaction. */
    private async setUpSession(): Promise<boolean> {
      try {
        const { rows } = (await super.query('select pg_backend_pid() as pid')) as QueryResult<{ pid: number }>;
        if (isPooled(this, rows[0]?.pid)) return false;
        await super.query(settings.map((setting) => `set ${setting}`).join('; '));
        return true;
      } catch {
        return false;
      }
    }
  }
  return LocalClient as unknown as new () => ClientBase;
}
