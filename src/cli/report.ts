import { styleText } from 'node:util';
import type { RunReport } from '../engine/result.js';
import { causeInWords } from '../support/cause.js';
import { groupBy } from '../support/collections.js';
import { worst, worstFirst, type Status } from '../support/status.js';
import { listed, withGroup } from '../support/wording.js';

const MARKS = { error: '!', fail: '✗', warn: '▲', pass: '✓', skip: '–' };
const COLOURS = { error: 'magenta', fail: 'red', warn: 'yellow', pass: 'green', skip: 'gray' } as const;
const EXIT_STATUS: Record<Status, number> = { error: 2, fail: 1, warn: 0, pass: 0, skip: 2 };

export function badge(status: Status, word: string = status): string {
  const text = `${MARKS[status]} ${word.padEnd(5)}`;
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(COLOURS[status], text) : text;
}

/** Names and labels come from data, which must not be able to steer the terminal. */
export const printable = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

/** Prints the runs, and returns the exit status. */
export function printRuns(runs: RunReport[], asJson?: boolean): number {
  console.log(asJson ? JSON.stringify({ runs }, null, 2) : [...runs.map(runInWords), totals(runs)].join('\n\n'));
  return EXIT_STATUS[worst(runs.map(({ status }) => status))];
}

function runInWords({ task, status, window, files, results }: RunReport): string {
  const nameOf = (result: RunReport['results'][number]): string => printable(withGroup(result));
  const width = Math.min(40, Math.max(0, ...results.map((result) => nameOf(result).length)));
  // A fault that stops many rules is said once.
  const alike = groupBy(results.toSorted(worstFirst), (result) =>
    result.status === 'error' ? result.message : result,
  );
  const lines = [...alike.values()].map(([first, ...others]) => {
    const names = others.length
      ? `${listed([first, ...others].map(nameOf), 20)}\n         `
      : nameOf(first).padEnd(width + 1);
    const causes = (first.causes ?? []).map((cause) => `\n          ${printable(causeInWords(cause, first))}`);
    return `  ${badge(first.status)} ${names} ${printable(first.message)}${causes.join('')}`;
  });
  const heading = `${printable(task)}${window ? `, window ${window}` : ''}: ${status}${files ? ` (read ${printable(listed(files))})` : ''}`;
  return [heading, ...lines].join('\n');
}

function totals(runs: RunReport[]): string {
  const results = runs.flatMap((run) => run.results).sort(worstFirst);
  const byStatus = groupBy(results, ({ status }) => status);
  const counts = [...byStatus].map(([status, same]) => `${same.length} ${status}`).join(', ');
  if (!runs.length) return 'Nothing was judged: the config has no tasks.';
  return runs.every(({ status }) => status === 'skip')
    ? `Nothing was judged: ${counts || 'there are no rules'}.`
    : counts;
}
