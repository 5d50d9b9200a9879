import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { cleanUp } from './cleanup.js';

/** A real HTTP server that keeps what it accepts. `hang` keeps the request and never answers. */
export async function startReceiver() {
  const receiver = {
    url: '',
    answer: 200 as number | 'hang',
    /** The body and headers of the answer. */
    says: '',
    headers: {},
    calls: 0,
    requests: [] as { path: string; headers: object; body: string }[],
  };
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    receiver.calls++;
    if (body !== undefined && (receiver.answer === 200 || receiver.answer === 'hang'))
      receiver.requests.push({ path: request.url!, headers: request.headers, body });
    if (receiver.answer !== 'hang')
      response.writeHead(receiver.answer, { location: '/elsewhere', ...receiver.headers }).end(receiver.says);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  receiver.url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  cleanUp(() => (server.close(), server.closeAllConnections()));
  return receiver;
}

/** A command that appends its input to a file, and then runs `more`. */
export const recorder = (file, more = '') => [
  process.execPath,
  '-e',
  `fs.appendFileSync('${file}', fs.readFileSync(0)); ${more}`,
];
