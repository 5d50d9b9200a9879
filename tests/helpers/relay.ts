import { connect, createServer, type Socket } from 'node:net';
import { cleanUp } from './cleanup.js';

/** Stands between a driver and its server. It keeps what is sent, and can break off or go silent within an answer. */
export async function relayFor(connection: string) {
  const sockets = new Set<Socket>();
  const relay = { connection, sent: '', received: 0, failAfter: Infinity, failure: 'break' };
  const server = createServer((client) => {
    const upstream = connect(Number(/Port=(\d+)/.exec(connection)![1]), '127.0.0.1');
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on('error', () => undefined).on('close', () => (client.destroy(), upstream.destroy()));
    }
    client.on('data', (data) => ((relay.sent += data.toString('latin1')), upstream.write(data)));
    upstream.on('data', (data) => {
      if ((relay.received += data.length) <= relay.failAfter) client.write(data);
      else if (relay.failure === 'break') client.destroy();
    });
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  cleanUp(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  relay.connection = `${connection.replace(/Port=\d+/, `Port=${(server.address() as { port: number }).port}`)};SSLmode=disable`;
  return relay;
}
