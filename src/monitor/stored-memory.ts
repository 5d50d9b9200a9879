import { setImmediate } from 'node:timers/promises';
import type { Check } from '../definitions/config.js';
import { ownFields } from '../engine/evidence.js';
import { Tracker, type Entry } from '../engine/ledger.js';
import type { History, Memory } from '../engine/memory.js';
import type { FailingRows, Past } from '../rules/kind.js';
import { select, selectOne } from '../store/sql.js';
import type { Store } from '../store/store.js';
import { groupBy } from '../support/collections.js';
import type { OpenLedger } from './ledger-changes.js';
import type { RegisteredTask } from './register.js';

// A window that was run again counts once. The last good result is kept however long ago it was.
const HISTORY = `
  with measured as (
    select distinct on (label, at) label, at, value, detail -> 'state' as state, good from results
    where check_id = $1 and at < $2 and status <> 'error' order by label, at, id desc
  ), ranked as (
    select *, row_number() over (partition by label order by at desc) as age,
      row_number() over (partition by label, good order by at desc) as age_among_like
    from measured
  )
  select label, at, value, state, good from ranked where age <= $3 or (good and age_among_like = 1) order by at`;

// One string crosses from the database many times faster than rows do. No key, label or scope holds a control character.
const OPEN_ENTRIES = `
  select string_agg(concat_ws(e'\\t', key, scope, label, digest, (accepted_until > $3)::int), e'\\n') filter (where fixed_at is null) as text, max(key) as last,
    count(*) = 20000 as is_full
  from (select * from violations where check_id = $1 and key > $2 order by key limit 20000) page`;

/** The store, as one run of one task remembers it. */
export class StoredMemory implements Memory {
  readonly ledgers: OpenLedger[] = [];
  private keyShapes?: Map<number, string>;

  constructor(
    private readonly store: Store,
    private readonly registered: RegisteredTask,
    private readonly now: Date,
  ) {}

  async history({ name, kind }: Check, before: Date): Promise<History> {
    const rows = await select<Past & { label: string }>(this.store.db, HISTORY, [
      this.registered.checks.get(name)?.id,
      before,
      kind.remembers,
    ]);
    return groupBy(rows, ({ label }) => label || null);
  }

  async ledger({ name }: Check, failing: FailingRows): Promise<Tracker> {
    const checkId = this.registered.checks.get(name)?.id ?? 0;
    const keyShape = JSON.stringify(failing.rows.key.map((cell) => [cell.name, cell.sensitive]));
    // Windows that are evaluated one after another each start from where the last one ended.
    const earlier = this.ledgers.findLast((ledger) => ledger.checkId === checkId && ledger.tracker.isClosed);
    const stored = earlier ? undefined : (this.keyShapes ??= await this.readKeyShapes()).get(checkId);
    const entries =
      earlier?.tracker.remaining() ??
      (stored === keyShape ? await this.openEntries(checkId) : new Map<string, Entry>());
    const tracker = new Tracker(entries, this.registered.task.options.ledgerLimit);
    const fieldNames = [...ownFields(failing).map((cell) => cell.name), ...(failing.proposed ? ['_proposed'] : [])];
    this.ledgers.push({
      checkId,
      tracker,
      keyShape,
      isVoid: !!stored && stored !== keyShape,
      keyNames: failing.rows.key.map((cell) => cell.name),
      fieldNames,
    });
    return tracker;
  }

  private async readKeyShapes(): Promise<Map<number, string>> {
    const sql =
      'select check_id, key_shape from ledgers where check_id = any($1) and exists (select from violations v where v.check_id = ledgers.check_id)';
    const rows = await select<{ checkId: number; keyShape: string }>(this.store.db, sql, [
      [...this.registered.checks.values()].map(({ id }) => id),
    ]);
    return new Map(rows.map(({ checkId, keyShape }) => [checkId, keyShape]));
  }

  /** A page at a time, so that the embedded store keeps answering meanwhile. */
  private async openEntries(checkId: number): Promise<Map<string, Entry>> {
    const entries = new Map<string, Entry>();
    for (let after: string | null | undefined = ''; typeof after === 'string';) {
      const page: { text: string | null; last: string | null; isFull: boolean } | undefined = await selectOne(
        this.store.db,
        OPEN_ENTRIES,
        [checkId, after, this.now],
      );
      for (const line of page?.text?.split('\n') ?? []) {
        const [key = '', scope = '', label = '', digest, accepted] = line.split('\t');
        entries.set(key, { scope, label, digest: Number(digest), isAccepted: accepted === '1' });
      }
      after = page?.isFull ? page.last : undefined;
      await setImmediate();
    }
    return entries;
  }
}
