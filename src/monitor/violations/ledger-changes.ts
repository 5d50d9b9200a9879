import { Injectable } from '@nestjs/common';
import type { ViolationChanges } from '../../engine/evidence/violation-diff.js';
import { storable, type Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { chunks, distinctBy, sum } from '../../support/collections.js';
import type { ChangeBatch } from './entities.js';
import { inStoredOrder } from './key-order.js';
import { LedgerChangeRepository } from './ledger-change.repository.js';
import { LedgerScopeRepository } from './ledger-scope.repository.js';
import { LedgerRepository } from './ledger.repository.js';
import { ViolationRepository } from './violation.repository.js';

type OpenLedger = ViolationChanges & { checkId: number };

interface LeasedRun {
  id: string;
  taskId: number;
  lease: string | null;
}

const BATCH_SIZE = 1000;

/**
 * A hundred thousand changes in one transaction would keep pages from the embedded store's one connection. So a large
 * set is staged in batches, published by the run's own transaction, and then applied batch by batch, before the task's
 * next run at the latest.
 */
@Injectable()
export class LedgerChanges {
  constructor(
    private readonly store: Store,
    private readonly staged: LedgerChangeRepository,
  ) {}

  /** Returns the step that the run's transaction must take. */
  async stage(run: LeasedRun, found: OpenLedger[], at: Date): Promise<(db: Db) => Promise<void>> {
    const ofSeveralParts = found.filter(({ keyNames }) => keyNames.length > 1).map(({ checkId }) => checkId);
    const shapes = ofSeveralParts.length
      ? await new LedgerRepository(this.store.db).keyShapes(ofSeveralParts)
      : undefined;
    const ledgers = found.map((ledger) => inStoredOrder(ledger, shapes?.get(ledger.checkId)));
    const isLarge = sum(ledgers.map(({ written, fixed }) => written.length + fixed.length)) > BATCH_SIZE;
    const [taskId, lease] = [run.taskId, run.lease as string];
    for (const batch of isLarge ? batchesOf(ledgers, run.id, at) : [])
      await this.store.transaction((db) =>
        new LedgerChangeRepository(db).insert({ ...batch, taskId, lease, published: false }),
      );
    return async (db) => {
      await describe(db, ledgers, run.id, at);
      if (isLarge) await new LedgerChangeRepository(db).update({ lease }, { published: true });
      else for (const batch of batchesOf(ledgers, run.id, at)) await new ViolationRepository(db).apply(batch);
    };
  }

  /** Applies what has been published, in order. */
  async catchUp(taskId?: number): Promise<void> {
    for (let applied = 1; await this.staged.hasWork(taskId); applied++) {
      await this.store.transaction(async (db) => {
        const batch = await new LedgerChangeRepository(db).takeNext(taskId);
        if (batch) await new ViolationRepository(db).apply(batch);
      });
      // The embedded store gathers no statistics by itself, and without them it would sort the whole ledger for a page.
      if (this.store.embedded && applied === 5) await new ViolationRepository(this.store.db).analyze();
    }
  }
}

function* batchesOf(ledgers: OpenLedger[], runId: string, at: Date): Generator<ChangeBatch> {
  for (const { checkId, isVoid, ...rows } of ledgers) {
    if (isVoid) yield { checkId, runId, at, kind: 'void', changes: '' };
    for (const kind of ['written', 'fixed', 'outlived'] as const)
      for (const changes of chunks<unknown>(rows[kind], BATCH_SIZE))
        yield { checkId, runId, at, kind, changes: storable(changes) };
  }
}

async function describe(db: Db, ledgers: OpenLedger[], lastRunId: string, seenAt: Date): Promise<void> {
  const latest = distinctBy(ledgers.toReversed(), ({ checkId }) => checkId);
  await new LedgerRepository(db).upsertAll(
    latest.map(({ checkId, keyShape, keyNames, fieldNames, note = null }) => ({
      checkId,
      keyShape,
      keyNames,
      fieldNames,
      lastRunId,
      note,
    })),
  );
  await new LedgerScopeRepository(db).markSeen(
    ledgers.flatMap(({ checkId, seenScopes }) => seenScopes.map((scope) => ({ checkId, scope, seenAt }))),
  );
}
