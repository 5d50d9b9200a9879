import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Task } from '../definitions/config.js';
import { listFailing } from '../engine/evidence/failing-rows.js';
import { errorResult, OUTPUT } from '../engine/judge/built-in.js';
import type { CellReader } from '../engine/judge/cells.js';
import type { Result } from '../engine/result.js';
import { hasFailingRows, type RowSink } from '../engine/row-sink.js';
import type { FailingRows } from '../rules/kind.js';
import { csvLines, safeFileName } from '../support/csv.js';
import { writeAtomically } from '../support/files.js';

const failedRowsPath = (folder: string, task: string, rule: string): string =>
  join(folder, `${safeFileName(task)}.${safeFileName(rule)}.csv`);

/** Streams every failing row to `TASK.RULE.csv`. */
export function failedRowsSink(folder: string, reveal: boolean): RowSink {
  const begun = new Set<string>();
  return async ({ task, checks, reader }) => {
    const faults: Result[] = [];
    for (const judged of checks) {
      if (!judged.failing || !hasFailingRows(judged)) continue;
      const path = failedRowsPath(folder, task.name, judged.check.name);
      // Windows that are evaluated one at a time add to the same file.
      const lines = linesOf(judged.failing, reader, reveal, !begun.has(path));
      const writing = begun.has(path) ? writeFile(path, lines, { flag: 'a' }) : writeAtomically(path, lines);
      begun.add(path);
      await writing.catch((error: unknown) => faults.push(errorResult(OUTPUT, error, `Cannot write ${path}`)));
    }
    return faults.slice(0, 1);
  };
}

/** A file from an earlier run would look like today's failures. */
export async function removeFailedRows(folder: string, task: Task): Promise<void> {
  await Promise.allSettled(task.checks.map(({ name }) => rm(failedRowsPath(folder, task.name, name))));
}

async function* linesOf(
  failing: FailingRows,
  reader: CellReader,
  reveal: boolean,
  withHeader: boolean,
): AsyncGenerator<string> {
  const { rows, proposed, extra = [] } = failing;
  const columns = [...rows.columns, ...extra, ...(proposed ? [{ ...proposed, name: '_proposed' }] : [])];
  if (withHeader) yield csvLines([columns.map(({ name }) => name)]);
  for await (const batch of listFailing(failing, columns))
    yield csvLines(batch.map((row) => reader.whole(columns, row, reveal)));
}
