// What runs on the embedded database's thread.
import { on } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { openPglite, openThrowaway } from './pglite.js';

export interface Opening {
  path: string;
  isThrowaway: boolean;
}

/** Whole messages of PostgreSQL's protocol, or the order to shut down. */
export type Request = Uint8Array | 'stop';
/** Bytes of the protocol. One that `isLast` follows the opening of the database, and ends each answer. */
export interface Reply {
  bytes?: Uint8Array;
  isLast: boolean;
}

if (!parentPort) throw new Error('This is the entry point of a worker thread.');
const port = parentPort;
const reply = (message: Reply): void => port.postMessage(message);

/** An error after which PostgreSQL never answers again, though PGlite carries on. No value can hold these zero bytes. */
const LAST_WORDS = /\0V(?:PANIC|FATAL)\0C.{5}\0M([^\0]*)/;

/** Waking the other thread takes as long as a small statement, so a short answer is one message. */
async function answer(request: Uint8Array): Promise<void> {
  // The last two pieces wait, since such an error may lie across both.
  const held: Uint8Array[] = [];
  function onRawData(bytes: Uint8Array): void {
    // The bytes are a view of the database's whole memory, which must not be sent along.
    if (held.push(new Uint8Array(bytes)) > 2) reply({ bytes: held.shift(), isLast: false });
  }
  await database.execProtocolRawStream(request, { onRawData });
  const rest = Buffer.concat(held);
  const [, cause] = LAST_WORDS.exec(rest.toString()) ?? [];
  if (cause) throw new Error(cause);
  reply({ bytes: new Uint8Array(rest), isLast: true });
}

const { path, isThrowaway } = workerData as Opening;
const database = await (isThrowaway ? openThrowaway(path) : openPglite(path));
reply({ isLast: true });
for await (const [request] of on(port, 'message') as AsyncIterable<[Request]>) {
  if (request === 'stop') break;
  await answer(request);
}
await database.close();
process.exit(0);
