import { createServer, type Socket } from 'node:net';
import { cleanUp } from './cleanup.js';

const SCRIPTS = {
  smtp: { greeting: '220 ready\r\n', opening: '', drip: '250-wait\r\n' },
  http: { greeting: '', opening: 'HTTP/1.1 200 OK\r\nx-wait: ', drip: '.' },
};

/** Keeps answering and never finishes, so that no idle timer fires. It does not close when its client half closes. */
export async function startStallingServer(protocol: keyof typeof SCRIPTS) {
  const { greeting, opening, drip } = SCRIPTS[protocol];
  const waiting = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => undefined).write(greeting);
    socket.once('data', () => {
      waiting.add(socket);
      socket.write(opening);
      const timer = setInterval(() => socket.write(drip), 50);
      socket.on('close', () => (clearInterval(timer), waiting.delete(socket)));
    });
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  cleanUp(() => (server.close(), waiting.forEach((socket) => socket.destroy())));
  return { url: `${protocol}://127.0.0.1:${(server.address() as { port: number }).port}`, waiting };
}
