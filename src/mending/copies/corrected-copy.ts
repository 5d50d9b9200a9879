import { stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { FileOptions, fileOutput } from '../../actions/file/file.js';
import { otherTablesOf } from '../../definitions/bind/dated.js';
import type { Config, Task } from '../../definitions/config.js';
import { extensionOf, familyOf, formatOf } from '../../sources/files/formats/formats.js';
import { parquet } from '../../sources/files/formats/parquet.js';
import { FileChanged } from '../../sources/files/storage/storage.js';
import type { Original } from '../../sources/source.js';
import { hasRunDate } from '../../sql/run-date.js';
import { UserError } from '../../support/errors.js';
import { writeAtomically } from '../../support/files.js';
import { grouped, plural } from '../../support/wording.js';
import { IS_SENSITIVE } from '../repair/menders.js';
import { openToRepair, planRepair, type Repair, type RepairOptions } from '../repair/repair.js';
import type { Rewriter } from './rewriter.js';

async function rewriterOf({ file, options }: Original): Promise<Rewriter> {
  if ((await formatOf(file, options)) === parquet) return (await import('./parquet.js')).parquetCopy;
  if (familyOf(file.name) === 'json') return (await import('./json.js')).jsonCopy;
  if (familyOf(file.name) === 'xlsx') return (await import('./workbook.js')).workbookCopy;
  const { delimitedCopy, fixedWidthCopy } = await import('./text.js');
  return options.widths ? fixedWidthCopy : delimitedCopy;
}

/** Writes the task's file again at `path`, with the proposed values in it. */
export async function writeCorrectedCopy(
  task: Task,
  path: string,
  config: Config,
  options: RepairOptions,
): Promise<Pick<Repair, 'account' | 'isComplete'>> {
  const subject = await openToRepair(task, options);
  const { original, files = [], malformed, isShapeless } = subject.whole.table.table;
  if (!original)
    throw new UserError(
      `The task "${task.name}" reads ${plural(files.length, 'file')}, and a corrected copy is of one. Give it one by name, or "pick: latest".`,
    );
  const { file } = original;
  if (isShapeless) throw new UserError(`${file.name} is empty, so there is nothing to repair.`);
  await refuseSourceData(path, original, task, config);
  if (familyOf(file.name) && familyOf(path) !== familyOf(file.name))
    throw new UserError(`The copy has the format of ${file.name}, so its name must end in .${extensionOf(file.name)}.`);
  const sensitive = subject.whole.columns.find((column) => column.sensitive);
  if (sensitive && !options.reveal)
    throw new UserError(`The copy would hold "${sensitive.name}", which ${IS_SENSITIVE}.`);

  const { account, isComplete, changes, scratch } = await planRepair(subject, undefined, options);
  const left = new Map<string, number>();
  const leave = (reason: string): void => void left.set(reason, (left.get(reason) ?? 0) + 1);
  const rewriter = await rewriterOf(original);
  async function* bytes({ isIntact }: Original): AsyncGenerator<Uint8Array> {
    for await (const chunk of rewriter({ ...(original as Original), changes: changes(), scratch, leave })) {
      scratch.settings.signal.throwIfAborted();
      yield chunk;
    }
    if (!(await isIntact())) throw new FileChanged(file.name);
  }
  const content = /\.gz$/i.test(path)
    ? pipeline(Readable.from(bytes(original)), createGzip(), () => undefined)
    : bytes(original);
  // No more people can read the copy than the file.
  await writeAtomically(path, content, ((await stat(file.path)).mode & 0o666) | 0o200);
  const notes = [...left].map(
    ([reason, count]) => `Of those cells, the copy leaves ${grouped(count)} unchanged, since ${reason}.`,
  );
  if (malformed?.count)
    notes.push(`The copy leaves unchanged ${plural(malformed.lines, 'line')} that could not be read.`);
  return { account: [...account, ...notes], isComplete };
}

/** Another task may be there to check the copy, so its file may be made, but is never replaced. */
async function refuseSourceData(path: string, { file }: Original, task: Task, config: Config): Promise<void> {
  const [there, source] = await Promise.all([stat(path).catch(() => undefined), stat(file.path)]);
  const written = Object.assign(new FileOptions(), { path, mode: 'overwrite' });
  const isRead = ({ source: name = task.options.source, table }: { source?: string; table?: string }): boolean => {
    const definition = config.sources.get(name);
    const anyDay = table?.replace(/\{date[^{}]*\}/g, '*');
    return (
      !!definition &&
      !!anyDay &&
      [anyDay, `${anyDay}/**`].some((pattern) => fileOutput.hits(written, definition, pattern, config.baseDir))
    );
  };
  if (there?.isDirectory()) throw new UserError(`${path} is a folder. Name the file to write.`);
  const isItself = there?.ino === source.ino && there.dev === source.dev;
  const own = [task.options, ...task.checks.flatMap(otherTablesOf)];
  if (
    isItself ||
    (there ? [...own, ...config.knownTables] : own.filter(({ table }) => !hasRunDate(table ?? ''))).some(isRead)
  )
    throw new UserError(`${path} is source data, which Assay never writes. Choose another name.`);
}
