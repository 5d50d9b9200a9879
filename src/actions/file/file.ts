import { existsSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { basename, dirname, posix, resolve } from 'node:path';
import picomatch from 'picomatch';
import { Text } from '../../options/decorators.js';
import { fileMatcher } from '../../sources/files/storage/matches.js';
import {
  addressFault,
  addressInWords,
  addressOf,
  startOf,
  type Address,
} from '../../sources/files/storage/remote/address.js';
import {
  storageConflicts,
  TakesStorageOptions,
  type StorageOptions,
} from '../../sources/files/storage/remote/options.js';
import { NO_KEY } from '../../sources/files/storage/remote/s3/refusal.js';
import { safeFileName } from '../../support/csv.js';
import { UserError } from '../../support/errors.js';
import { writeAtomically } from '../../support/files.js';
import type { ActionType, Output } from '../action.js';
import { fileNameFault, filledName, OutputOptions, receiptOf, writeTimeout, type Records } from '../records.js';
import { deliverResults } from '../result-records.js';
import { Lines } from './lines.js';
import { partOf, RemoteFile } from './upload.js';
import { appendWhole } from './writer.js';

@TakesStorageOptions
export class FileOptions extends OutputOptions {
  @Text('A .csv or .jsonl file, here or at s3://... or sftp://.... It may hold {task}, {rule}, {run} and {date}.', {
    required: true,
    check: (path) => addressFault(path) ?? fileNameFault(addressOf(path)?.path ?? path),
  })
  path!: string;

  override conflicts(): string[] {
    return [...super.conflicts(), ...storageConflicts(this)];
  }
}

type Context = { baseDir: string; signal: AbortSignal };

const filledPath = (path: string, { parts }: Records): string =>
  filledName(path, parts, (part) => safeFileName(part, 80));

async function writeHere(records: Records, options: FileOptions, { baseDir, signal }: Context): Promise<number> {
  const path = resolve(baseDir, filledPath(options.path, records));
  const lines = await Lines.of(records, path);
  if (lines.isEmpty && options.onlyIfAny && !existsSync(path)) return 0;
  const { header } = lines;
  const marker = records.areResults ? records.parts.run : undefined;
  const addition = { header, id: receiptOf(records, basename(path)), marker };
  if (options.mode === 'overwrite') await writeAtomically(path, lines.text(signal, header));
  else if (!(await appendWhole(path, { ...addition, lines: lines.text(signal) }, signal))) return 0;
  return lines.count;
}

async function writeThere(records: Records, address: Address, options: FileOptions, context: Context): Promise<number> {
  const named = filledPath(address.path, records);
  const isAppend = options.mode === 'append';
  const path = isAppend ? partOf(named, receiptOf(records, posix.basename(named))) : named;
  const lines = await Lines.of(records, path);
  const createsNothing = lines.isEmpty && options.onlyIfAny;
  if (createsNothing && isAppend) return 0;
  return RemoteFile.use({ ...address, path }, options, context, async (file) => {
    if (isAppend ? await file.exists() : createsNothing && (await file.exists()) === false) return 0;
    await file.write(lines.text(context.signal, lines.header));
    return lines.count;
  });
}

/** Only a write would prove the right to write. This proves the server and the account. */
async function verifyThere(address: Address, options: StorageOptions, context: Context): Promise<void> {
  const isDenied = (await RemoteFile.use(address, options, context, (file) => file.exists())) === undefined;
  if (isDenied && address.scheme === 's3' && options.accessKey === undefined)
    throw new UserError(`The bucket ${address.bucket} is not public. ${NO_KEY}`);
}

/** A folder's table counts too: there, what is appended becomes one of its parts. */
function hitsOnServer(address: Address, mode: string, folder: Address, table: string): boolean {
  const path = mode === 'append' ? partOf(address.path, '0'.repeat(32)) : address.path;
  const [written, root] = [addressInWords({ ...address, path }), startOf(addressInWords(folder))];
  return written.startsWith(root) && fileMatcher(posix.normalize(table))(written.slice(root.length));
}

export const fileOutput: Output<FileOptions> = {
  nameOf: ({ path }) => addressOf(path)?.path ?? path,
  hits({ path, mode }, source, table, baseDir) {
    const folder = (source.options as { path?: string }).path;
    if (folder === undefined) return false;
    const [target, origin] = [addressOf(path), addressOf(folder)];
    if (target || origin) return !!target && !!origin && hitsOnServer(target, mode, origin, table);
    const [written, read] = [resolve(baseDir, path), resolve(source.baseDir, folder, table)];
    return written === read || picomatch.isMatch(written, read);
  },
  write(records, options, context) {
    const address = addressOf(options.path);
    return address ? writeThere(records, address, options, context) : writeHere(records, options, context);
  },
};

export const file: ActionType<FileOptions> = {
  name: 'file',
  summary: 'Writes results or data rows to a CSV or JSON Lines file.',
  Options: FileOptions,
  defaultWhen: ['run'],
  timeout: writeTimeout,
  output: fileOutput,
  async verify(options, { baseDir, signal = new AbortController().signal }) {
    const address = addressOf(options.path);
    if (address) return verifyThere(address, options, { baseDir, signal });
    let folder = dirname(resolve(baseDir, options.path));
    while (!existsSync(folder)) folder = dirname(folder);
    await access(folder, constants.W_OK).catch(() =>
      Promise.reject(new UserError(`Assay's user may not write to ${folder}.`)),
    );
  },
  deliver: (notice, options, context) => deliverResults(fileOutput, notice, options, context),
};
