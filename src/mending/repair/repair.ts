import type { Task } from '../../definitions/config.js';
import { keyShapeOf } from '../../engine/evidence/violation-diff.js';
import { previewPlan } from '../../engine/explain.js';
import type { CheckHistory } from '../../engine/history.js';
import { CellReader } from '../../engine/judge/cells.js';
import { openForChecks, type OpenedTask, type PrepareOptions } from '../../engine/prepare/prepare-task.js';
import type { TableRowSet } from '../../metrics/row-set.js';
import type { Scratch } from '../../sources/duckdb/scratch.js';
import type { OpenSources } from '../../sources/open-sources.js';
import type { Column } from '../../sql/column.js';
import { inTurn } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import type { Mask } from '../../support/mask.js';
import { accountOf } from './account.js';
import { changesIn, type Change } from './changes.js';
import { Draft } from './draft.js';
import { checksAsked, chooseMenders, type Mender, type Wish } from './menders.js';
import { windowsToRepair, type Period } from './scope.js';
import { Settlement } from './settle.js';
import { copyOfSource, type Acceptances } from './source-copy.js';

export interface RepairOptions extends Wish, Period {
  sources: OpenSources;
  now: Date;
  /** For the rows that are accepted. */
  history: CheckHistory;
  mask: Mask;
}

/** A task whose table is open. */
export interface Subject extends OpenedTask {
  reading: PrepareOptions;
}

/** It can be read for as long as the sources are open. */
export interface Repair {
  /** What it does and leaves undone, in words. */
  account: string[];
  /** False if a rule could not be checked. */
  isComplete: boolean;
  changes(): AsyncIterable<Change[]>;
  scratch: Scratch;
}

export async function openToRepair(all: Task, options: RepairOptions): Promise<Subject> {
  if (all.options.query !== undefined)
    throw new UserError(
      `The task "${all.name}" reads a query, which has no rows of its own to change. Repair a task on the table behind it.`,
    );
  const task = { ...all, checks: checksAsked(all, options.rules) };
  const { sources, now } = options;
  const windows = await windowsToRepair(all, options, { sources, now });
  const opened = await openForChecks(task, { ...options, windows });
  return { ...opened, reading: { sources, now, windows, whole: opened.whole } };
}

/**
 * Works out the new values on a copy, where each rule can see what the others have done. `key` is what finds a row
 * again; without it, a row goes by its place in the file.
 */
export async function planRepair(subject: Subject, key: Column[] | undefined, options: RepairOptions): Promise<Repair> {
  const { task, whole, reading, contextOf } = subject;
  const { menders, leftOut, faults } = await chooseMenders(await previewPlan(task, reading), options);
  if (!menders.length) {
    const none = `${options.rules.length ? 'None of those rules' : `No rule of the task "${task.name}"`} proposes values.`;
    throw new UserError(
      [...faults, ...leftOut].join('\n') || `${none} Try "standard", or "required" with a "default".`,
    );
  }
  const scratch = await options.sources.scratchFor([whole.source]);
  const copy = await copyOfSource(whole, menders, key, await acceptancesOf(whole, menders, options), scratch);
  const draft = new Draft(copy, scratch);
  const outcomes = await new Settlement(menders, draft, contextOf).reach();
  return {
    account: [...accountOf(outcomes, reading.windows), ...leftOut, ...faults],
    isComplete: !faults.length,
    changes: () => changesIn(draft, menders, key ?? []),
    scratch,
  };
}

async function acceptancesOf(
  rows: TableRowSet,
  menders: Mender[],
  { history, mask }: RepairOptions,
): Promise<Acceptances> {
  const reader = new CellReader(rows.source.settings.timezone, mask);
  const keys = await inTurn(menders, async (mender) => {
    const entries = rows.key.length ? await history.violations?.(mender.check, keyShapeOf({ rows })) : undefined;
    const accepted = [...(entries ?? [])].filter(([, { isAccepted }]) => isAccepted);
    return [mender, new Set(accepted.map(([key]) => key))] as const;
  });
  return { keys: new Map(keys), keyOf: (cells) => reader.key(rows.key, cells) };
}
