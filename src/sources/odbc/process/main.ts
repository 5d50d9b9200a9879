// The process that holds one connection. A driver is native code that may hang or crash, and only this ends with it.
import { open } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { attempt, codeOf, messageOf } from '../../../support/errors.js';
import type { Row } from '../../source.js';
import { connect, type Answer, type Connection, type Description, type Pattern } from './binding.js';
import { isCutOff, RowWriter, textOf, type Reading, type Tally } from './row-writer.js';

export interface Selecting {
  sql: string;
  /** Whether it holds a user's SQL, and so runs in a transaction that is rolled back. */
  isGuarded: boolean;
}

interface Copying extends Selecting {
  path: string;
  readings: Reading[];
  packSizes: number[];
  fetchSize: number;
  /** It stops once it has this many rows. */
  most: number;
}

export interface DriverFault {
  /** The SQLSTATE, or else Node's code. */
  state: string;
  message: string;
}

/** What each cell of a long type starts with, and grows from. The package's megabyte takes a third of a fetch's time. */
const LONG_CELL_BYTES = 1000;
/** The package ends the answer at bytes that fill their buffer exactly, so this is a size that few values have. */
const BINARY_CELL_BYTES = 1_000_006;
/** A batch may be a single row, and a write for each would take as long as fetching it. */
const WRITE_CHARACTERS = 2 ** 16;

let connection: Connection;

const rowsOf = (answer: Answer): Row[] => answer.map((row) => row.map(textOf));

/** Gives each batch to `take`, until there is none or that returns false. The driver fetches the next meanwhile. */
async function read(
  { sql, isGuarded }: Selecting,
  sizes: { fetchSize: number; initialBufferSize?: number },
  take: (batch: Answer) => Promise<boolean>,
): Promise<void> {
  // A database without transactions has only the account's rights to guard it.
  const hasBegun =
    isGuarded &&
    (await connection.beginTransaction().then(
      () => true,
      () => false,
    ));
  try {
    const cursor = await connection.query(sql, { cursor: true, ...sizes });
    let next = cursor.fetch();
    try {
      for (let wantsMore = true; wantsMore;) {
        const batch = await next;
        if (batch.length) (next = cursor.fetch()).catch(() => undefined);
        wantsMore = (await take(batch)) && batch.length > 0;
      }
    } finally {
      await Promise.allSettled([next]);
      await Promise.allSettled([cursor.close()]);
    }
  } finally {
    if (hasBegun) await Promise.allSettled([connection.rollback()]);
  }
}

const calls = {
  /** Returns the libraries that are loaded now, among which is the driver. */
  async connect(connectionString: string): Promise<string[]> {
    connection = await connect(connectionString);
    return (process.report.getReport() as { sharedObjects: string[] }).sharedObjects;
  },
  close: (): Promise<void> => connection.close(),
  cancel: (): Promise<void> => connection.cancel(),
  tables: async (...place: [Pattern, Pattern, Pattern]): Promise<Row[]> =>
    rowsOf(await connection.tables(...place, null)),
  columns: async (...place: [Pattern, Pattern, Pattern]): Promise<Row[]> =>
    rowsOf(await connection.columns(...place, null)),
  primaryKeys: async (...place: [Pattern, Pattern, Pattern]): Promise<Row[]> =>
    rowsOf(await connection.primaryKeys(...place)),

  async firstRow(selecting: Selecting): Promise<{ columns: Description[]; row: Row }> {
    const first = { columns: new Array<Description>(), row: [] as Row };
    await read(selecting, { fetchSize: 1 }, async (batch) => {
      Object.assign(first, { columns: batch.columns, row: rowsOf(batch)[0] ?? [] });
      return false;
    });
    return first;
  },

  async copy({ path, readings, packSizes, fetchSize, most, ...selecting }: Copying): Promise<Tally> {
    const writer = new RowWriter(readings, packSizes);
    const file = await open(path, 'w');
    const initialBufferSize = readings.some(({ kind }) => kind === 'binary') ? BINARY_CELL_BYTES : LONG_CELL_BYTES;
    let unwritten = '';
    try {
      await read(selecting, { fetchSize, initialBufferSize }, async (batch) => {
        unwritten += writer.lines(batch, most);
        if (unwritten.length >= WRITE_CHARACTERS) {
          await file.appendFile(unwritten);
          unwritten = '';
        }
        return writer.tally.rows < most && !isCutOff(writer.tally);
      });
      await file.appendFile(unwritten);
    } finally {
      await file.close();
    }
    return writer.tally;
  },
};

export type Calls = typeof calls;
export type Request = { id: number; name: keyof Calls; values: unknown[] };
export type Reply = { id: number; value?: unknown; fault?: DriverFault };

function faultOf(error: unknown): DriverFault {
  const [first] = (error as { odbcErrors?: DriverFault[] }).odbcErrors ?? [];
  return { state: first?.state ?? codeOf(error), message: first?.message ?? messageOf(error) };
}

const reply = (message: Reply): unknown => process.connected && process.send?.(message);

process.on('message', ({ id, name, values }: Request) => {
  void (async () => (calls[name] as (...given: unknown[]) => Promise<unknown>)(...values))().then(
    (value) => reply({ id, value }),
    (error: unknown) => reply({ id, fault: faultOf(error) }),
  );
});
// Assay has died. An ordinary exit would wait for a driver that hangs.
process.on('disconnect', () => {
  const cancelling = attempt(async () => calls.cancel());
  void Promise.race([cancelling, setTimeout(1000)]).then(() => process.kill(process.pid, 'SIGKILL'));
});
// A terminal sends this to the whole group. Assay itself then cancels the statement.
process.on('SIGINT', () => undefined);
