import { createServer } from 'node:net';
import { isOnThisMachine, tlsPlanOf } from '../../src/sources/server/tls.js';
import { cleanUp } from '../helpers/cleanup.js';
import { daemonOn } from '../helpers/daemon.js';
import { FILES, named, Project, verdicts } from '../helpers/project.js';

const rules = named({ r: { kind: 'required', field: 'id' } });

/** Lets anyone sign in as PostgreSQL would, without TLS, and then says nothing. */
async function silentServer() {
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket.on('error', () => undefined));
    socket.once('data', (first) => socket.write(first.length === 8 ? 'N' : 'R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I'));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  cleanUp(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  return { type: 'postgres', url: `postgres://assay@127.0.0.1:${server.address().port}/shop` };
}

const projectWith = (db) =>
  new Project({
    'a.csv': 'id\n1\n',
    'assay.yaml': {
      sources: { ...FILES, db },
      tasks: { all: { source: 'db', tables: '*', rules }, a: { source: 'data', tables: '*.csv', rules } },
    },
  });

// Its time limit is ten minutes, so a test that waited for it would not end.
test('a source that says nothing holds up no start, save, trial or command but its own', async () => {
  const project = projectWith(await silentServer());
  const daemon = await daemonOn(project);
  const body = { source: 'data', table: 'a.csv', rules };
  await daemon.put('/api/definitions/tasks/made', { body });
  expect((await daemon.post('/api/definitions/tasks/tried/try', { body })).results).toMatchObject([{ status: 'pass' }]);
  expect(verdicts(await daemon.run('all.*')).r).toContain('has not listed its tables yet');
  await daemon.stop();
  for (const command of ['check', 'run']) expect(await project.cli([command, 'a'])).toMatchObject({ status: 0 });
});

test('its own tasks end at its time limit', async () => {
  const { status, stdout } = await projectWith({ ...(await silentServer()), timeout: '100ms' }).cli(['run']);
  expect([status, stdout]).toEqual([2, expect.stringMatching(/all\.\*: error[^]*cancelled after/)]);
});

test('too many rules are refused before they are unfolded', async () => {
  const names = (count) => Array.from({ length: count }, (_, index) => `c${index}`);
  const refusalOf = async (rule) => {
    const project = new Project({
      'assay.yaml': { sources: FILES, tasks: { t: { source: 'data', table: 'a.csv', rules: [rule] } } },
    });
    return (await project.cli(['check'], {}, ['--max-old-space-size=250'])).stderr;
  };
  expect(await refusalOf({ kind: 'required', each: names(25_000) })).toContain('more than 10000 rules');
  expect(await refusalOf({ kind: 'values', each: names(9000), allowed: names(9000) })).toContain('more than 20 MB');
});

test('without a mode, plain text will do only where no password leaves the machine', () => {
  const hosts = [
    '127.0.0.1',
    '127.9.9.9',
    '[::1]',
    'LOCALHOST',
    '/run/postgresql',
    'db',
    'localhost.example.com',
    '128.0.0.1',
  ];
  expect(hosts.map(isOnThisMachine)).toEqual([true, true, true, true, true, false, false, false]);
  const planOf = (mode, isExposed) => tlsPlanOf({ mode, isExposed, files: {}, baseDir: '.' });
  expect(planOf(undefined, false)).toMatchObject({ isOptional: true, tls: { rejectUnauthorized: false } });
  expect(planOf(undefined, true)).toMatchObject({ isOptional: false, tls: { rejectUnauthorized: false } });
  expect(planOf('require', false)).toMatchObject({ isOptional: false, tls: { rejectUnauthorized: true } });
  expect(planOf('disable', true).tls).toBeUndefined();
});
