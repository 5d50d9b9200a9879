import type { Check, Task } from '../../definitions/config.js';
import { extentOf, measureOfCheck } from '../../definitions/measure.js';
import type { Window } from '../../definitions/windows.js';
import { byGroup, type CheckHistory } from '../../engine/history.js';
import { distinctionsFor, inRunOrder, isSameKey } from '../violations/key-order.js';
import type { CheckPast, LedgerWithExceptions, LineageRequest, Names, StoreView } from './store-reader.js';

/** A former name counts unless something else now goes by it. */
const namesOf = (name: string, was: string | undefined, isTaken: (name: string) => boolean): Names =>
  was && !isTaken(was) ? [name, was] : [name];

const namesOfTask = ({ name, options }: Task, tasks: ReadonlyMap<string, Task>): Names =>
  namesOf(name, options.was, (former) => tasks.has(former));

const namesOfRule = ({ name, was }: Check, { checks }: Task): Names =>
  namesOf(name, was, (former) => checks.some((other) => other.name === former));

export const lineageRequest = (check: Check, task: Task, tasks: ReadonlyMap<string, Task>): LineageRequest => ({
  task: namesOfTask(task, tasks),
  rule: namesOfRule(check, task),
  measure: measureOfCheck(check, task),
  extent: extentOf(check, task),
});

/** All that one run of a task will ask of the store, read beforehand, so that the store is free while the run goes on. */
export async function copiedHistory(
  view: StoreView,
  task: Task,
  tasks: ReadonlyMap<string, Task>,
  windows: Window[] | undefined,
  now: Date,
): Promise<CheckHistory> {
  const [first = now, until = now] = [windows?.[0], windows?.at(-1)].map((window) => window?.start.toJSDate());

  const pasts = new Map<Check, CheckPast>();
  for (const check of task.checks.filter(({ kind, options }) => kind.remembers || options.groupBy?.length)) {
    const { kind, options } = check;
    const past = await view.past({
      ...lineageRequest(check, task, tasks),
      count: kind.remembers ?? 0,
      before: new Date(first.getTime() - (kind.looksBack?.(options) ?? 0)),
      // A rule on the whole table may have run since its window began.
      until: until > now ? until : now,
      groupsBefore: options.groupBy?.length ? first : undefined,
    });
    pasts.set(check, past);
  }
  const ledgers = task.options.key.length ? await view.exceptions(namesOfTask(task, tasks)) : [];
  const ledgerOf = (check: Check): LedgerWithExceptions | undefined =>
    namesOfRule(check, task).flatMap((name) => ledgers.filter(({ rule }) => rule === name))[0];

  const faults = windows ? await view.faults({ task: namesOfTask(task, tasks), from: first, to: until }) : [];
  const { watermark } = task.options.window?.size === 'run' ? await view.progress(namesOfTask(task, tasks)) : {};
  const nameNow = (rule: string): string =>
    task.checks.find((check) => namesOfRule(check, task).includes(rule))?.name ?? rule;
  return {
    results: async (check) => byGroup(pasts.get(check)?.history ?? []),
    watermark: async () => watermark,
    faults: async () => faults.map((fault) => ({ ...fault, rule: nameNow(fault.rule) })),
    attendance: async (check) => pasts.get(check)?.attendance ?? [],
    hasExceptions: (check) => !!ledgerOf(check),
    async distinctions(check, keyShape) {
      const ledger = ledgerOf(check);
      return ledger ? distinctionsFor(keyShape, ledger.keyShape, ledger.distinctions) : [];
    },
    async violations(check, keyShape) {
      const ledger = ledgerOf(check);
      if (!ledger || !isSameKey(ledger.keyShape, keyShape)) return new Map();
      return inRunOrder(new Map(ledger.entries), ledger.keyShape, keyShape);
    },
  };
}
