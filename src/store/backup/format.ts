// A backup is gzipped text: a heading, then lines of a table's name, a tab and a JSON array of its rows, then END.
import { createInterface } from 'node:readline';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf, UserError } from '../../support/errors.js';

export interface Heading {
  format: 'assay-backup';
  migrations: string[];
  /** How many rows the store counted in each table. Version 0.1 did not say. */
  rows?: Record<string, number>;
}

interface Batch {
  table: string;
  json: string;
}

export const END = 'end';

export class BadBackup extends UserError {}

export const notBackup = (): BadBackup => new BadBackup('is cut short, or is not an Assay backup');

/** Reading `batches` to the end throws unless the backup is whole, and holds the rows that the store counted. */
export async function readBackup(file: Readable): Promise<{ heading: Heading; batches: AsyncGenerator<Batch> }> {
  const lines = linesIn(file);
  const { value: first } = await lines.next();
  if (!first?.startsWith('{"format":"assay-backup"')) throw notBackup();
  const heading = parsed<Heading>(first);
  return { heading, batches: batchesIn(lines, heading) };
}

async function* batchesIn(lines: AsyncIterable<string>, { rows }: Heading): AsyncGenerator<Batch> {
  const found = new Map<string, number>();
  let isWhole = false;
  for await (const line of lines) {
    isWhole = line === END;
    if (isWhole) continue;
    const table = /^\w+(?=\t\[)/.exec(line)?.[0];
    if (!table) throw notBackup();
    const json = line.slice(table.length + 1);
    found.set(table, (found.get(table) ?? 0) + parsed<unknown[]>(json).length);
    yield { table, json };
  }
  if (!isWhole) throw notBackup();
  if (!rows && !found.size)
    throw new BadBackup('holds no rows: Assay 0.1 wrote such files behind a pooler, or if its URL had "options"');
  for (const [table, count] of Object.entries(rows ?? {})) {
    const held = found.get(table) ?? 0;
    if (held !== count) throw new BadBackup(`holds ${held} rows of ${table}, where the store had ${count}`);
  }
}

async function* linesIn(file: Readable): AsyncGenerator<string, undefined> {
  try {
    yield* createInterface({ input: pipeline(file, createGunzip(), () => undefined) });
  } catch (error) {
    throw codeOf(error).startsWith('Z_') ? notBackup() : error;
  }
}

function parsed<T>(json: string): T {
  try {
    return JSON.parse(json) as T;
  } catch {
    throw notBackup();
  }
}
