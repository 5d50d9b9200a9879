import { rmSync } from 'node:fs';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { daemonOn } from '../helpers/daemon.js';
import { MailServer } from '../helpers/mail-server.js';
import { DRIVERS } from '../helpers/odbc.js';
import { named, Project } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase, trinoSchema } from '../helpers/servers.js';
import { TABLE_FOLDERS } from '../helpers/storage-backends.js';

function schemaOf({ url, connection }) {
  if (/^postgres|Driver=PostgreSQL/.test(url ?? connection)) return 'public';
  return url ? new URL(url).pathname.split('/').at(-1) : /Database=(\w+);/.exec(connection)?.[1];
}

const onServer = (connect) => async () => {
  const { sql, ...source } = await connect();
  const schema = schemaOf(source);
  const nameOf = (table) => table;
  return {
    source,
    schema,
    nameOf,
    create: (table) => sql(`create table ${table} as select 1 as n`),
    drop: (table) => sql(`drop table ${table}`),
  };
};
const inFolder = async (project) => ({
  source: { type: 'files', path: '.' },
  nameOf: (table) => `${table}.csv`,
  create: (table) => project.write({ [`${table}.csv`]: 'n\n1\n' }),
  drop: (table) => rmSync(project.path(`${table}.csv`)),
});
const BACKENDS = {
  core: [['files', inFolder]],
  servers: [
    ['PostgreSQL', onServer(postgresDatabase)],
    ['MariaDB', onServer(mysqlDatabase)],
  ],
  odbc: DRIVERS.map(({ name, create }) => [`${name} through ODBC`, onServer(create)]),
  trino: [['Trino', onServer(trinoSchema)]],
  storage: TABLE_FOLDERS,
}[SUITE];

describe.each(BACKENDS)('on %s', (_, open) => {
  async function setUp(...tables) {
    const [project, mail] = [new Project(), await MailServer.start()];
    const backend = await open(project);
    for (const table of tables) await backend.create(table);
    const task = { source: 'db', events: ['mail'], rules: named({ r: { kind: 'required', field: 'n' } }) };
    const configure = (patterns, name = 'all', more = {}) =>
      project.write({
        'assay.yaml': {
          smtp: mail.smtp,
          actions: { mail: { type: 'email', to: 'team@example.com' } },
          sources: { db: backend.source },
          tasks: { [name]: { ...task, tables: patterns, ...more } },
        },
      });
    return { ...backend, project, mail, configure, taskOf: (table) => `all.${backend.nameOf(table)}` };
  }
  const tasksOf = async (daemon) => (await daemon.get('/api/tasks')).items.map(({ name }) => name).sort();

  test('an exclusion takes tables away, wherever it stands and however it is qualified', async () => {
    const { configure, schema, nameOf } = await setUp('a_1', 'tmp_1');
    const lists = [
      ['*_1*', '!tmp_*'],
      ['!tmp_*', '*_1*'],
      ['*_1*', `!${nameOf('tmp_1')}`],
    ];
    if (schema) lists.push([`${schema}.*`, `!${schema}.tmp_*`], [`${schema}.*`, '!tmp_*'], ['*_1', `!${schema}.tmp_*`]);
    if (SUITE !== 'trino') lists.push(['!tmp_*']);
    for (const patterns of lists) {
      const { tasks } = await loadConfig(configure(patterns).configPath);
      // Trino's catalog also holds other tests' schemas.
      const own = [...tasks.values()]
        .map(({ options }) => options.table.replace(`${schema}.`, ''))
        .filter((table) => !table.startsWith('test_'));
      expect([patterns, own]).toEqual([patterns, [nameOf('a_1')]]);
    }
  });

  test('a table that goes fails, through restarts and renames, until it returns or is dismissed', async () => {
    const { project, configure, create, drop, taskOf, nameOf, mail } = await setUp('a_1', 'a_2');
    let daemon = await daemonOn(configure(['a_*']));
    await drop('a_2');
    expect((await daemon.run(taskOf('a_2'))).results).toMatchObject([
      { status: 'error', message: expect.stringContaining('has gone') },
    ]);
    for (let look = 0; look < 2; look++) await daemon.maintain();
    expect(await daemon.page(`/tasks/${taskOf('a_2')}`)).toContain('Dismiss');
    await expect(daemon.post(`/api/tasks/${taskOf('a_1')}/dismiss`)).rejects.toThrow('is not a table that');
    await daemon.stop();
    expect(await project.cli(['check'])).toMatchObject({
      status: 2,
      stdout: expect.stringContaining(`add "!${nameOf('a_2')}"`),
    });

    await (await daemonOn(configure(['a_*'], 'all', { enabled: false }))).stop();
    daemon = await daemonOn(configure(['a_*'], 'every', { was: 'all' }), { now: daemon.clock.time });
    const name = `every.${nameOf('a_2')}`;
    expect((await daemon.run(name)).status).toBe('error');
    await create('a_2');
    expect((await daemon.run(name)).status).toBe('pass');
    await drop('a_2');
    await daemon.run(name);
    await daemon.post(`/api/tasks/${name}/dismiss`);
    await daemon.reload();
    expect([await tasksOf(daemon), (await daemon.get('/api/incidents')).items]).toEqual([
      [`every.${nameOf('a_1')}`],
      [],
    ]);
    expect(mail.subjects.map((subject) => subject.includes('resolved'))).toEqual([false, false, true, false]);
  });

  test('each pattern stands by itself, and one that matches nothing is an error of its own', async () => {
    const { configure, create, taskOf } = await setUp('a_1', 'b_1');
    const daemon = await daemonOn(configure(['a_*']));
    configure(['a_*', 'b_*', 'c_*']);
    await daemon.reload();
    expect(await tasksOf(daemon)).toEqual([taskOf('a_1'), taskOf('b_1'), 'all.c_*']);
    expect((await daemon.run('all.c_*')).results).toMatchObject([
      { status: 'error', message: expect.stringContaining('matches "c_*"') },
    ]);
    await create('c_1');
    configure(['b_*', 'c_*']);
    await daemon.reload();
    expect(await tasksOf(daemon)).toEqual([taskOf('b_1'), taskOf('c_1')]);
  });
});
