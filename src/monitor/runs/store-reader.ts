import type { Listings } from '../../definitions/bind/tables.js';
import type { Definition } from '../../definitions/edit/with-dashboard.js';
import type { Extent } from '../../definitions/measure.js';
import type { Entry } from '../../engine/evidence/violation-diff.js';
import type { Attendance } from '../../engine/judge/absent-groups.js';
import { select, selectOne, type Db } from '../../store/sql.js';
import { inTurn } from '../../support/collections.js';
import { dashboardDefinitions, latestVersions } from '../config/versions.js';
import { attendanceOf, historyOf, lineageOf, type LabelledPast } from '../results/check-history.js';
import { openEntries } from '../violations/open-entries.js';

export interface StoreBasics {
  definitions: Definition[];
  listings: Listings;
  maskKey?: string;
}

/** A present name, and any former one, by which the store may still know it. */
export type Names = string[];

export interface PastRequest {
  task: Names;
  rule: Names;
  measure: string;
  extent: Extent;
  /** How many results before `before` are wanted. Any up to `until` come too. */
  count: number;
  before: Date;
  until: Date;
  /** For a rule with groups: the start of the run. */
  groupsBefore?: Date;
}

export interface CheckPast {
  history: LabelledPast[];
  attendance: Attendance[];
}

/** The ledger of a rule for which a steward has accepted rows. */
export interface LedgerWithExceptions {
  rule: string;
  keyShape: string;
  entries: [string, Entry][];
}

/** What a command that records nothing needs of the store. */
export interface StoreView {
  basics(): Promise<StoreBasics>;
  past(request: PastRequest): Promise<CheckPast>;
  exceptions(task: Names): Promise<LedgerWithExceptions[]>;
}

const TASK_ID = '(select id from tasks where name = any($1) order by array_position($1, name) limit 1)';

export class StoreReader implements StoreView {
  constructor(
    private readonly db: Db,
    private readonly now: Date,
  ) {}

  async basics(): Promise<StoreBasics> {
    const setting = async <T>(key: string): Promise<T | undefined> =>
      (await selectOne<{ value: T }>(this.db, 'select value from settings where key = $1', [key]))?.value;
    return {
      definitions: dashboardDefinitions(await latestVersions(this.db)),
      listings: (await setting<Listings>('listings')) ?? {},
      maskKey: await setting<string>('maskKey'),
    };
  }

  async past({ task, rule, measure, extent, count, before, until, groupsBefore }: PastRequest): Promise<CheckPast> {
    const { db } = this;
    const check = await selectOne<{ id: number }>(
      db,
      `select id from checks where task_id = ${TASK_ID} and name = any($2) order by array_position($2, name) limit 1`,
      [task, rule],
    );
    const lineage = await lineageOf(db, check?.id ?? 0, measure, extent);
    return {
      history: count ? await historyOf(db, lineage, count, before, until) : [],
      attendance: groupsBefore ? await attendanceOf(db, lineage, groupsBefore) : [],
    };
  }

  async exceptions(task: Names): Promise<LedgerWithExceptions[]> {
    const ledgers = await select<{ id: number; rule: string; keyShape: string }>(
      this.db,
      `select c.id, c.name as rule, l.key_shape from checks c join ledgers l on l.check_id = c.id
       where c.task_id = ${TASK_ID} and exists (select from violations where check_id = c.id and accepted_until > $2)`,
      [task, this.now],
    );
    return inTurn(ledgers, async ({ id, ...ledger }) => ({
      ...ledger,
      entries: [...(await openEntries(this.db, id, this.now))],
    }));
  }
}
