import { existsSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import picomatch from 'picomatch';
import { Text } from '../../options/decorators.js';
import type { Row } from '../../sources/source.js';
import { csvLines, safeFileName } from '../../support/csv.js';
import { UserError } from '../../support/errors.js';
import { writeAtomically } from '../../support/files.js';
import type { ActionType, Output } from '../action.js';
import {
  filledName,
  OutputOptions,
  outputPathFault,
  peeked,
  receiptOf,
  writeTimeout,
  type RecordColumn,
} from '../records.js';
import { deliverResults } from '../result-records.js';
import { appendWhole } from './writer.js';

export class FileOptions extends OutputOptions {
  @Text('A .csv or .jsonl file. It may hold {task}, {rule}, {run} and {date}.', {
    required: true,
    check: outputPathFault,
  })
  path!: string;
}

const JSON_LITERALS = {
  number: /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i,
  integer: /^-?(0|[1-9]\d*)$/,
  boolean: /^(true|false)$/,
};

/** Numbers are written as they are, so that they keep every digit. */
function jsonLines(columns: RecordColumn[], rows: Row[]): string {
  const literal = ({ type }: RecordColumn, value: string | null = null): string =>
    value !== null && JSON_LITERALS[type as keyof typeof JSON_LITERALS]?.test(value) ? value : JSON.stringify(value);
  const membersOf = (row: Row): string[] =>
    columns.map((column, index) => `${JSON.stringify(column.name)}:${literal(column, row[index])}`);
  return rows.map((row) => `{${membersOf(row).join(',')}}\n`).join('');
}

export const fileOutput: Output<FileOptions> = {
  nameOf: ({ path }) => path,
  hits({ path }, source, table, baseDir) {
    const folder = (source.options as { path?: string }).path;
    if (folder === undefined) return false;
    const [written, read] = [resolve(baseDir, path), resolve(source.baseDir, folder, table)];
    return written === read || picomatch.isMatch(written, read);
  },
  async write(records, options, { baseDir, signal }) {
    const { columns, parts, areResults } = records;
    const name = filledName(options.path, parts, (part) => safeFileName(part, 80));
    const path = resolve(baseDir, name);
    const { isEmpty, all } = await peeked(records);
    if (isEmpty && options.onlyIfAny && !existsSync(path)) return 0;

    const isCsv = /\.csv$/i.test(path);
    const header = isCsv ? csvLines([columns.map(({ name }) => name)]) : '';
    let count = 0;
    async function* lines(first = ''): AsyncGenerator<string> {
      yield first;
      for await (const batch of all) {
        signal.throwIfAborted();
        count += batch.length;
        yield isCsv ? csvLines(batch) : jsonLines(columns, batch);
      }
    }
    const addition = { header, id: receiptOf(records, basename(path)), marker: areResults ? parts.run : undefined };
    if (options.mode === 'overwrite') await writeAtomically(path, lines(header));
    else if (!(await appendWhole(path, { ...addition, lines: lines() }, signal))) return 0;
    return count;
  },
};

export const file: ActionType<FileOptions> = {
  name: 'file',
  summary: 'Writes results or data rows to a CSV or JSON Lines file.',
  Options: FileOptions,
  defaultWhen: ['run'],
  timeout: writeTimeout,
  output: fileOutput,
  async verify({ path }, { baseDir }) {
    let folder = dirname(resolve(baseDir, path));
    while (!existsSync(folder)) folder = dirname(folder);
    await access(folder, constants.W_OK).catch(() =>
      Promise.reject(new UserError(`Assay's user may not write to ${folder}.`)),
    );
  },
  deliver: (notice, options, context) => deliverResults(fileOutput, notice, options, context),
};
