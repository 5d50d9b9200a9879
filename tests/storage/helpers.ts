import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { cleanUp } from '../helpers/cleanup.js';
import { named, Project, verdicts } from '../helpers/project.js';

export const POSITIVE = { r: { kind: 'range', field: 'v', min: 0 } };

export const projectFor = (source, { rules = POSITIVE, ...task }, more = {}) =>
  new Project({
    'assay.yaml': {
      sources: { data: source },
      tasks: { t: { source: 'data', rules: named(rules), ...task } },
      ...more,
    },
  });

export const verdictOn = async (source, table, task = {}) =>
  verdicts(await projectFor(source, { table, ...task }).evaluate()).r;

/** Rows that all have one length, so that two tables differ in nothing but their values. */
export const rowsOf = (value, count = 40_000) => `v,pad\n${`${value},${'x'.repeat(20)}\n`.repeat(count)}`;

export async function listening(server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => (server.close(), sockets.forEach((socket) => (socket.destroy ? socket.destroy() : socket.end()))));
  return server.address().port;
}

/**
 * Stands between Assay and a folder's server. The first `times` connections that carry more than `after` bytes in one
 * direction are cut there, or with `stall` fall silent. `meanwhile` happens before Assay learns of it.
 */
export async function relayTo(
  folder,
  { after = Infinity, times = Infinity, stall = false, upward = false, meanwhile = async () => undefined } = {},
) {
  const relay = { breaks: 0, received: 0, sent: '', open: new Set<Socket>() };
  const server = createServer((near) => {
    const far = connect(folder.port, '127.0.0.1');
    relay.open.add(near);
    near.on('close', () => (relay.open.delete(near), far.destroy()));
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      const isWatched = (from === near) === upward;
      let [passed, isBroken] = [0, false];
      from.on('error', () => undefined).on('close', () => isBroken || to.end());
      from.on('data', (bytes) => {
        if (isBroken) return;
        isBroken = isWatched && passed + bytes.length > after && relay.breaks < times;
        const kept = isBroken ? bytes.subarray(0, Math.max(0, after - passed)) : bytes;
        passed += kept.length;
        if (from === far) relay.received += kept.length;
        else relay.sent += kept.toString('latin1');
        to.write(kept);
        if (!isBroken) return;
        relay.breaks++;
        void meanwhile().then(() => stall || (to.end(), from.destroy()));
      });
    }
  });
  const port = await listening(server);
  const source = JSON.parse(JSON.stringify(folder.source).replace(`127.0.0.1:${folder.port}`, `127.0.0.1:${port}`));
  return Object.assign(relay, { source, port });
}
