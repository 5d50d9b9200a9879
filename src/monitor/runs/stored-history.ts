import type { Check } from '../../definitions/config.js';
import { measureOfCheck, extentOf } from '../../definitions/measure.js';
import type { Partition } from '../../definitions/partition.js';
import type { Window } from '../../definitions/windows.js';
import { type RegisteredTask, registeredCheck, checkIdsOf } from '../../definitions/registered-task.js';
import { type Entry } from '../../engine/evidence/violation-diff.js';
import { byGroup, type PastByGroup, type CheckHistory, type LastVerdict } from '../../engine/history.js';
import type { Distinction } from '../../engine/prepare/distinctions.js';
import type { Attendance } from '../../engine/judge/absent-groups.js';
import type { EarlierFault } from '../../engine/judge/earlier.js';
import type { Watermark } from '../../engine/prepare/increment.js';
import { type Db } from '../../store/sql.js';
import { cached } from '../../support/collections.js';
import { ResultRepository } from '../results/result.repository.js';
import { type Lineage, CheckVersionRepository } from '../tasks/check-version.repository.js';
import { TaskRepository } from '../tasks/task.repository.js';
import { DistinctionRepository } from '../violations/distinction.repository.js';
import { distinctionsFor, inRunOrder, isSameKey } from '../violations/key-order.js';
import { LedgerRepository } from '../violations/ledger.repository.js';
import { ViolationRepository } from '../violations/violation.repository.js';

/** The store, as one run of one task remembers it. */
export class StoredHistory implements CheckHistory {
  private readonly lineages = new Map<Check, Promise<Lineage>>();
  private keyShapes?: Map<number, string>;

  constructor(
    private readonly db: Db,
    private readonly registered: RegisteredTask,
    private readonly now: Date,
  ) {}

  async results(check: Check, before: Date, until: Date): Promise<PastByGroup> {
    const lineage = await this.lineageOf(check);
    return byGroup(await new ResultRepository(this.db).history(lineage, check.kind.remembers ?? 0, before, until));
  }

  async watermark(): Promise<Watermark | undefined> {
    return (await new TaskRepository(this.db).findOneByOrFail({ id: this.registered.id })).progress.watermark;
  }

  faults(from: Date, to: Date): Promise<EarlierFault[]> {
    return new ResultRepository(this.db).faults(this.registered.id, from, to);
  }

  async lastVerdicts(check: Check, partition: Partition | Window): Promise<LastVerdict[]> {
    // The results of a day's drop stand for the times of their runs.
    const end = 'end' in partition ? partition.end : partition.start?.plus({ days: 1 });
    return new ResultRepository(this.db).lastVerdicts(
      await this.lineageOf(check),
      partition.start?.toJSDate(),
      end?.toJSDate(),
    );
  }

  async attendance(check: Check, before: Date): Promise<Attendance[]> {
    return new ResultRepository(this.db).attendance(await this.lineageOf(check), before);
  }

  async violations({ name }: Check, keyShape: string, since?: Date): Promise<Map<string, Entry> | null> {
    const { id } = registeredCheck(this.registered, name);
    const stored = (this.keyShapes ??= await new LedgerRepository(this.db).keyShapes(checkIdsOf(this.registered))).get(
      id,
    );
    if (!stored) return new Map();
    if (!isSameKey(stored, keyShape)) return null;
    return inRunOrder(await new ViolationRepository(this.db).openEntries(id, this.now, since), stored, keyShape);
  }

  async distinctions(check: Check, keyShape: string): Promise<Distinction[]> {
    const checkId = this.idOf(check);
    const ledger = checkId && (await new LedgerRepository(this.db).findOneBy({ checkId }));
    if (!ledger) return [];
    return distinctionsFor(keyShape, ledger.keyShape, await new DistinctionRepository(this.db).ofCheck(checkId));
  }

  lineageOf(check: Check): Promise<Lineage> {
    const { task } = this.registered;
    return cached(this.lineages, check, () =>
      new CheckVersionRepository(this.db).lineageOf(
        this.idOf(check),
        measureOfCheck(check, task),
        extentOf(check, task),
      ),
    );
  }

  /** A rule that is only being tried may go by its former name, or have no history at all. */
  private idOf({ name, was = name }: Check): number | undefined {
    const { checks } = this.registered;
    return (checks.get(name) ?? checks.get(was))?.id;
  }
}
