import { Injectable } from '@nestjs/common';
import type { ViolationChanges } from '../../engine/evidence/violation-diff.js';
import { insertAll, selectOne, storable, type Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { chunks, sum } from '../../support/collections.js';
import type { Run } from '../entities.js';

type OpenLedger = ViolationChanges & { checkId: number };

interface Batch {
  checkId: number;
  runId: string;
  at: Date;
  kind: keyof typeof APPLY;
  changes: string;
}

const BATCH_SIZE = 1000;

// $1 is the check, $2 the changes, $3 the time and $4 the run. A statement gets those that it names.
const APPLY = {
  void: 'delete from violations where check_id = $1',
  written: `insert into violations as v (check_id, key, label, scope, fields, digest, first_seen, opened_at, opened_by)
    select $1, key, label, scope, fields, digest, $3, $3, $4 from json_to_recordset($2::json) as (key text, label text, scope text, fields text, digest int)
    on conflict (check_id, key) do update set label = excluded.label, scope = excluded.scope, fields = excluded.fields, digest = excluded.digest,
      opened_at = case when v.fixed_at is null then v.opened_at else $3 end, opened_by = case when v.fixed_at is null then v.opened_by else $4 end,
      returns = v.returns + (v.fixed_at is not null)::int, fixed_at = null, last_seen = null`,
  // The values go too: a mended row's old content is nobody's business.
  fixed: `update violations v set fixed_at = $3, fields = null, accepted_until = null, accepted_by = null, reason = null,
      last_seen = coalesce((select case when seen_at < $3 then seen_at else seen_before end from ledger_scopes s where s.check_id = $1 and s.scope = v.scope), opened_at)
    where check_id = $1 and key = any(array(select json_array_elements_text($2::json)))`,
};

/**
 * A hundred thousand changes in one transaction would keep pages from the embedded store's one connection. So a large
 * set is staged in batches, published by the run's own transaction, and then applied batch by batch, before the task's
 * next run at the latest.
 */
@Injectable()
export class LedgerChanges {
  constructor(private readonly store: Store) {}

  /** Returns the step that the run's transaction must take. */
  async stage(run: Run, ledgers: OpenLedger[], at: Date): Promise<(db: Db) => Promise<void>> {
    const isLarge = sum(ledgers.map(({ written, fixed }) => written.length + fixed.length)) > BATCH_SIZE;
    for (const batch of isLarge ? batchesOf(ledgers, run, at) : []) {
      const values = [run.taskId, batch.checkId, run.id, run.lease, at, batch.kind, batch.changes];
      await this.store.transaction((db) =>
        db.query(
          'insert into ledger_changes (task_id, check_id, run_id, lease, at, kind, changes) values ($1, $2, $3, $4, $5, $6, $7)',
          values,
        ),
      );
    }
    return async (db) => {
      await describe(db, ledgers, run, at);
      if (isLarge) await db.query('update ledger_changes set published = true where lease = $1', [run.lease]);
      else for (const batch of batchesOf(ledgers, run, at)) await apply(db, batch);
    };
  }

  /** Applies what has been published, in order, and drops what runs that died have staged. */
  async catchUp(taskId?: number): Promise<void> {
    let applied = 0;
    const isOfTask = '($1::int is null or task_id = $1)';
    while (
      await selectOne(
        this.store.db,
        `select 1 from ledger_changes c where ${isOfTask} and (published or not exists (select from runs where id = c.run_id and lease = c.lease)) limit 1`,
        [taskId],
      )
    ) {
      await this.store.transaction(async (db) => {
        await db.query("select pg_advisory_xact_lock(hashtext('assay ledger'))");
        await db.query(
          'delete from ledger_changes c where not published and not exists (select from runs where id = c.run_id and lease = c.lease)',
        );
        const batch = await selectOne<Batch>(
          db,
          `delete from ledger_changes where id = (select min(id) from ledger_changes where published and ${isOfTask}) returning *`,
          [taskId],
        );
        if (batch) await apply(db, batch);
      });
      // The embedded store gathers no statistics by itself, and without them it would sort the whole ledger for a page.
      if (this.store.embedded && ++applied === 5) await this.store.db.query('analyze violations');
    }
  }
}

function* batchesOf(ledgers: OpenLedger[], { id: runId }: Run, at: Date): Generator<Batch> {
  for (const { checkId, isVoid, ...diff } of ledgers) {
    if (isVoid) yield { checkId, runId, at, kind: 'void', changes: '' };
    for (const kind of ['written', 'fixed'] as const) {
      for (const changes of chunks<unknown>(diff[kind], BATCH_SIZE))
        yield { checkId, runId, at, kind, changes: storable(changes) };
    }
  }
}

const apply = (db: Db, { kind, checkId, changes, at, runId }: Batch): Promise<unknown> =>
  db.query(
    APPLY[kind],
    [checkId, changes, at, runId].filter((_, index) => APPLY[kind].includes(`$${index + 1}`)),
  );

async function describe(db: Db, ledgers: OpenLedger[], run: Run, at: Date): Promise<void> {
  const latest = new Map(
    ledgers.map(({ checkId, keyNames, fieldNames, keyShape, note }) => [
      checkId,
      { checkId, keyNames, fieldNames, keyShape, lastRunId: run.id, note: note ?? null },
    ]),
  );
  await insertAll(
    db,
    'ledgers',
    [...latest.values()],
    `on conflict (check_id) do update set (key_names, field_names, key_shape, last_run_id, note) =
    (excluded.key_names, excluded.field_names, excluded.key_shape, excluded.last_run_id, excluded.note)`,
  );
  const scopes = new Map(
    ledgers.flatMap(({ checkId, seenScopes }) =>
      seenScopes.map((scope) => [`${checkId} ${scope}`, { checkId, scope, seenAt: at }] as const),
    ),
  );
  await insertAll(
    db,
    'ledger_scopes',
    [...scopes.values()],
    'on conflict (check_id, scope) do update set seen_before = ledger_scopes.seen_at, seen_at = excluded.seen_at',
  );
}
