import type { Listings } from '../../definitions/bind/tables.js';
import type { Definition } from '../../definitions/edit/with-dashboard.js';
import type { Extent, KeyPart } from '../../definitions/measure.js';
import type { Entry } from '../../engine/evidence/violation-diff.js';
import type { Distinction } from '../../engine/prepare/distinctions.js';
import type { Attendance } from '../../engine/judge/absent-groups.js';
import type { EarlierFault } from '../../engine/judge/earlier.js';
import type { RowSnapshot } from '../../rules/baselines.js';
import { SettingRepository } from '../../store/setting.repository.js';
import { type Db } from '../../store/sql.js';
import { inTurn } from '../../support/collections.js';
import { BaselineChunkRepository } from '../baselines/baseline-chunk.repository.js';
import { BaselineRepository } from '../baselines/baseline.repository.js';
import { DefinitionVersionRepository } from '../config/definition-version.repository.js';
import { dashboardDefinitions } from '../config/versions.js';
import { type LabelledPast, ResultRepository } from '../results/result.repository.js';
import { CheckVersionRepository, type Lineage } from '../tasks/check-version.repository.js';
import { CheckRepository } from '../tasks/check.repository.js';
import type { Progress } from '../tasks/entities.js';
import { TaskRepository } from '../tasks/task.repository.js';
import { DistinctionRepository } from '../violations/distinction.repository.js';
import { LedgerRepository } from '../violations/ledger.repository.js';
import { ViolationRepository } from '../violations/violation.repository.js';

export interface StoreBasics {
  definitions: Definition[];
  listings: Listings;
  maskKey?: string;
}

/** A present name, and any former one, by which the store may still know it. */
export type Names = string[];

export interface LineageRequest {
  task: Names;
  rule: Names;
  measure: string;
  extent: Extent;
}

export interface BaselineRequest extends LineageRequest {
  key: KeyPart[];
}

/** The rows of a check's last good run, if it has had one. */
export interface LastBaseline {
  checkId?: number;
  snapshot?: RowSnapshot;
}

export interface ChunkRequest {
  checkId: number;
  id: string;
}

export interface PastRequest extends LineageRequest {
  /** How many results before `before` are wanted. Any up to `until` come too. */
  count: number;
  before: Date;
  until: Date;
  /** For a rule with groups: the start of the run. */
  groupsBefore?: Date;
}

export interface FaultsRequest {
  task: Names;
  from: Date;
  to: Date;
}

export interface CheckPast {
  history: LabelledPast[];
  attendance: Attendance[];
}

/** The ledger of a rule for which a steward has accepted rows, or told some apart. */
export interface LedgerWithExceptions {
  rule: string;
  keyShape: string;
  entries: [string, Entry][];
  distinctions: Distinction[];
}

/** What a command that records nothing needs of the store. */
export interface StoreView {
  basics(): Promise<StoreBasics>;
  past(request: PastRequest): Promise<CheckPast>;
  exceptions(task: Names): Promise<LedgerWithExceptions[]>;
  progress(task: Names): Promise<Progress>;
  faults(request: FaultsRequest): Promise<EarlierFault[]>;
  baseline(request: BaselineRequest): Promise<LastBaseline>;
  chunk(request: ChunkRequest): Promise<Buffer>;
}

export class StoreReader implements StoreView {
  constructor(
    private readonly db: Db,
    private readonly now: Date,
  ) {}

  async basics(): Promise<StoreBasics> {
    const settings = new SettingRepository(this.db);
    return {
      definitions: dashboardDefinitions(await new DefinitionVersionRepository(this.db).latest()),
      listings: (await settings.get<Listings>('listings')) ?? {},
      maskKey: await settings.get<string>('maskKey'),
    };
  }

  async past({ count, before, until, groupsBefore, ...check }: PastRequest): Promise<CheckPast> {
    const lineage = await this.lineageOf(check);
    const results = new ResultRepository(this.db);
    return {
      history: count ? await results.history(lineage, count, before, until) : [],
      attendance: groupsBefore ? await results.attendance(lineage, groupsBefore) : [],
    };
  }

  async faults({ task, from, to }: FaultsRequest): Promise<EarlierFault[]> {
    return new ResultRepository(this.db).faults(await new TaskRepository(this.db).idOf(task), from, to);
  }

  async progress(task: Names): Promise<Progress> {
    const tasks = new TaskRepository(this.db);
    const id = await tasks.idOf(task);
    return id === undefined ? {} : (await tasks.findOneByOrFail({ id })).progress;
  }

  async exceptions(task: Names): Promise<LedgerWithExceptions[]> {
    const { db, now } = this;
    const ledgers = await new LedgerRepository(db).withExceptions(await new TaskRepository(db).idOf(task), now);
    return inTurn(ledgers, async ({ id, ...ledger }) => ({
      ...ledger,
      entries: [...(await new ViolationRepository(db).openEntries(id, now))],
      distinctions: await new DistinctionRepository(db).ofCheck(id),
    }));
  }

  async baseline({ key, ...check }: BaselineRequest): Promise<LastBaseline> {
    const lineage = await this.lineageOf(check);
    return { checkId: lineage.checkId, snapshot: await new BaselineRepository(this.db).lastGood(lineage, key) };
  }

  async chunk({ checkId, id }: ChunkRequest): Promise<Buffer> {
    return (await new BaselineChunkRepository(this.db).read(checkId, [id]).next()).value as Buffer;
  }

  private async lineageOf({ task, rule, measure, extent }: LineageRequest): Promise<Lineage> {
    const { db } = this;
    const checkId = await new CheckRepository(db).idOf(await new TaskRepository(db).idOf(task), rule);
    return new CheckVersionRepository(db).lineageOf(checkId, measure, extent);
  }
}
