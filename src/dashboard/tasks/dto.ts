import { PickType } from '@nestjs/swagger';
import type { DateRange } from '../../definitions/windows.js';
import type { Result, RunReport } from '../../engine/result.js';
import { StoredResult } from '../../monitor/results/entities.js';
import { Run } from '../../monitor/runs/entities.js';
import type { TaskStatus } from '../../monitor/tasks/task-status.js';
import type { Bounds } from '../../rules/kind.js';
import type { Dimension } from '../../rules/options.js';
import { CELL, ColumnsOf, Has, mapOf, Optional, OrNull } from '../../support/answer.js';
import type { Cause } from '../../support/cause.js';
import { textOf } from '../../support/input.js';
import { STATUSES, type Status } from '../../support/status.js';
import { PageQuery } from '../shell/dto.js';
import { Input, ListInput, OptionalText } from '../shell/request.js';

const NUMBERS = { type: 'number' } as const;

// What is given and is not text must fail as a date, and not turn into a run that fires events.
const RangeEnd = (description: string): PropertyDecorator =>
  Input((raw) => (raw ? textOf(raw) : undefined), { type: String, description });

export class RunRequest {
  @RangeEnd('The first window, to fill history.') from?: string;
  @RangeEnd('The last window.') to?: string;

  get range(): DateRange | undefined {
    const { from, to } = this;
    return (from ?? to) === undefined ? undefined : { from: from ?? '', to: to ?? '' };
  }
}

export class RunsRequest extends RunRequest {
  @ListInput('orders') tasks!: string[];
}

export class ExpectedRequest {
  @Input((raw) => raw !== false, { type: Boolean, default: true }) expected!: boolean;
}

class LastRun extends PickType(ColumnsOf(Run), ['id', 'status', 'startedAt', 'finishedAt']) {
  @OrNull([String]) files!: string[] | null;
}

class RecentRun {
  @Has(STATUSES) status!: Status;
  @Has() at!: string;
}

class Strip {
  @Has() summary!: string;
  @Has([RecentRun]) runs!: RecentRun[];
}

export class TaskSummary {
  @Has() id!: number;
  @Has() name!: string;
  /** Its entry in the config, which may stand for many tables. */
  @Has() definition!: string;
  @Has() hasWindows!: boolean;
  @Optional() owner?: string;
  /** Its own, and those of its rules. */
  @Has([String]) owners!: string[];
  @Has([String]) tags!: string[];
  @Has([String]) dependsOn!: string[];
  @Has() source!: string;
  @Optional() table?: string;
  @Has() schedule!: string;
  @Has([...STATUSES, 'stale', 'new']) status!: TaskStatus;
  @OrNull(Date) nextSlot!: Date | null;
  @Optional() lastRun?: LastRun;
  @Has() strip!: Strip;
}

export class ResultRow extends ColumnsOf(StoredResult) {}

class CauseReport implements Cause {
  @Has(mapOf(CELL)) where!: Cause['where'];
  @Optional() since?: string;
  @Optional() sinceColumn?: string;
  @Optional([String]) derived?: string[];
  @Optional([String]) withheld?: string[];
  @Optional() checked?: number;
  @Optional() failed?: number;
  @Optional() value?: number;
  @Optional() expected?: number;
  @Optional() shareOfMove?: number;
}

export class ResultReport {
  @Has() rule!: string;
  @Optional(String, 'or null') group?: string | null;
  @Has() kind!: string;
  @Has(String) dimension!: Dimension;
  @Has(STATUSES) status!: Status;
  @Has() message!: string;
  @Has([String]) columns!: string[];
  @OrNull(Number) checked!: number | null;
  @OrNull(Number) failed!: number | null;
  @Optional() accepted?: number;
  @OrNull({ oneOf: [NUMBERS, { type: 'string' }] }) value!: number | string | null;
  @Optional(mapOf(NUMBERS)) counts?: Record<string, number>;
  @Optional(mapOf(mapOf(NUMBERS))) agreement?: Result['agreement'];
  @Optional(mapOf(NUMBERS)) violations?: Result['violations'];
  @Optional(mapOf(NUMBERS)) bounds?: Bounds;
  @Optional() rowsSql?: string;
  @Optional([CauseReport]) causes?: Cause[];
}

class WindowReport implements Omit<RunReport, 'results'> {
  @Optional() id?: string;
  @Has() task!: string;
  @Has(STATUSES) status!: Status;
  @OrNull(String) window!: string | null;
  @Optional([String]) files?: string[];
  @Has([ResultReport]) results!: ResultReport[];
}

export class RunAnswer {
  @Has([WindowReport]) runs!: WindowReport[];
}

export const WINDOW_STATES = ['passed', 'warned', 'failed', 'error', 'empty', 'skipped', 'unchecked'] as const;
export type WindowState = (typeof WINDOW_STATES)[number];

export class WindowRow {
  /** Its start, as results name it. */
  @Has() label!: string;
  @Has() start!: Date;
  @Has(WINDOW_STATES) state!: WindowState;
  @OrNull(Number) rows!: number | null;
  /** How often it has been checked. */
  @Has() checks!: number;
  @OrNull(Date) checkedAt!: Date | null;
}

export class WindowRequest {
  @Input(textOf, { type: String, required: true, description: 'The label of a window, such as 2027-03-01.' })
  window!: string;
}

export class TaskQuery extends PageQuery {
  @OptionalText('A name, or a pattern such as mart_*.') task?: string;
  @OptionalText() tag?: string;
  @OptionalText() owner?: string;
}
