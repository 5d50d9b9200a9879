import type { Check } from '../../definitions/config.js';
import { measureOfCheck, extentOf } from '../../definitions/measure.js';
import { type Entry } from '../../engine/evidence/violation-diff.js';
import { byGroup, type PastByGroup, type CheckHistory } from '../../engine/history.js';
import type { Attendance } from '../../engine/judge/absent-groups.js';
import { select } from '../../store/sql.js';
import type { Store } from '../../store/store.js';
import { cached } from '../../support/collections.js';
import type { RegisteredTask } from '../config/register.js';
import { attendanceOf, historyOf, lineageOf, type Lineage } from '../results/check-history.js';
import { openEntries } from '../violations/open-entries.js';

/** The store, as one run of one task remembers it. */
export class StoredHistory implements CheckHistory {
  private readonly lineages = new Map<Check, Promise<Lineage>>();
  private keyShapes?: Map<number, string>;

  constructor(
    private readonly store: Store,
    private readonly registered: RegisteredTask,
    private readonly now: Date,
  ) {}

  async results(check: Check, before: Date): Promise<PastByGroup> {
    return byGroup(await historyOf(this.store.db, await this.lineageOf(check), check.kind.remembers ?? 0, before));
  }

  async attendance(check: Check, before: Date): Promise<Attendance[]> {
    return attendanceOf(this.store.db, await this.lineageOf(check), before);
  }

  async violations({ name }: Check, keyShape: string): Promise<Map<string, Entry> | null> {
    const checkId = this.registered.checks.get(name)?.id ?? 0;
    const stored = (this.keyShapes ??= await this.readKeyShapes()).get(checkId);
    if (!stored) return new Map();
    return stored === keyShape ? openEntries(this.store.db, checkId, this.now) : null;
  }

  private async readKeyShapes(): Promise<Map<number, string>> {
    const sql =
      'select check_id, key_shape from ledgers where check_id = any($1) and exists (select from violations v where v.check_id = ledgers.check_id)';
    const rows = await select<{ checkId: number; keyShape: string }>(this.store.db, sql, [
      [...this.registered.checks.values()].map(({ id }) => id),
    ]);
    return new Map(rows.map(({ checkId, keyShape }) => [checkId, keyShape]));
  }

  private lineageOf(check: Check): Promise<Lineage> {
    const { task, checks } = this.registered;
    const checkId = (checks.get(check.name) ?? checks.get(check.was ?? ''))?.id ?? 0;
    return cached(this.lineages, check, () =>
      lineageOf(this.store.db, checkId, measureOfCheck(check, task), extentOf(check, task)),
    );
  }
}
