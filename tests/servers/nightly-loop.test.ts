import { daemonOn } from '../helpers/daemon.js';
import { MailServer } from '../helpers/mail-server.js';
import { chartOf, named, Project, until } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

const RULES = named({
  positive: { kind: 'range', field: 'total', min: 0 },
  id_unique: { kind: 'unique', field: 'id' },
});

test.each(['embedded', 'server'])(
  'a broken row gives one mail and one job, however many runs follow (%s store)',
  async (kind) => {
    const { sql, ...shop } = await postgresDatabase();
    await sql('create table orders (id int, total numeric); insert into orders values (1, 10), (2, 20)');
    const mail = await MailServer.start();
    const project = new Project({
      'assay.yaml': {
        smtp: mail.smtp,
        sources: { shop },
        actions: {
          mail: { type: 'email', to: ['data@example.com'] },
          audit: { type: 'table', source: 'shop', table: 'dq_audit' },
          reload: { type: 'command', run: [process.execPath, '-e', "fs.appendFileSync('starts', fs.readFileSync(0))"] },
        },
        tasks: {
          orders: {
            source: 'shop',
            table: 'public.orders',
            key: ['id'],
            schedule: '* * * * * *',
            rules: RULES,
            events: [{ do: 'mail' }, { do: 'audit' }, { do: 'reload' }],
          },
        },
      },
    });
    const daemon = await project
      .withStore()
      .serve(kind === 'server' ? { ASSAY_DATABASE_URL: (await postgresDatabase()).url } : {});
    const audited = async (status) =>
      (await sql("select * from dq_audit where rule = 'positive' and status = $1", [status]).catch(() => [])).length;
    await until(() => audited('pass'));

    await sql('update orders set total = -1 where id = 2');
    await until(async () => (await audited('fail')) >= 4);
    expect(mail.subjects).toEqual(['[Assay] orders: 1 of 2 rows has total below 0 (positive failed)']);
    expect(project.lines('starts')).toHaveLength(1);
    expect((await sql("select * from dq_audit where status = 'fail'"))[0]).toMatchObject({
      task: 'orders',
      rule: 'positive',
      checked: '2',
      failed: '1',
      value: null,
      ran_at: expect.anything(),
    });
    expect(chartOf(await daemon.page('/tasks/orders/rules/positive')).series[0].points.at(-1)).toMatchObject({
      y: 1,
      status: 'fail',
    });

    const passes = await audited('pass');
    await sql('update orders set total = 1 where id = 2');
    await until(async () => (await audited('pass')) >= passes + 3);
    expect(mail.subjects).toEqual([
      '[Assay] orders: 1 of 2 rows has total below 0 (positive failed)',
      '[Assay] orders: positive resolved',
    ]);
    expect(project.lines('starts')).toHaveLength(1);
    expect(await sql('select run_id from dq_audit group by run_id having count(*) <> 2')).toEqual([]);

    daemon.child.kill('SIGTERM');
    expect(await daemon.ended).toBe(0);
  },
);

test('a refused password is one incident and one mail, stops no other task, and appears nowhere', async () => {
  const { sql, url } = await postgresDatabase();
  const role = new URL(url).pathname.slice(1);
  await sql(
    `create table orders as select 1 as id, 1 as total; create role ${role} login password 'another-one'; grant select on orders to ${role}`,
  );
  const mail = await MailServer.start();
  const task = { table: 'orders', schedule: '0 2 * * *', rules: RULES, events: [{ do: 'mail' }] };
  const project = new Project({
    'assay.yaml': {
      smtp: mail.smtp,
      sources: {
        locked: { type: 'postgres', url: url.replace(/\/\/.*@/, `//${role}:s3cret%21pw@`) },
        open: { type: 'postgres', url },
      },
      actions: { mail: { type: 'email', to: ['data@example.com'] } },
      tasks: { a: { ...task, source: 'locked' }, b: { ...task, source: 'locked' }, c: { ...task, source: 'open' } },
    },
  });
  const daemon = await daemonOn(project);
  await daemon.pass('1d');
  await daemon.pass('1d');
  expect(mail.mails).toHaveLength(1);
  expect(mail.mails[0].text).toMatch(
    /Cannot reach source "locked": password authentication failed.*Check the user, password/,
  );
  expect(
    await daemon.sql('select distinct t.name, r.status from runs r join tasks t on t.id = task_id order by 1'),
  ).toEqual([
    { name: 'a', status: 'error' },
    { name: 'b', status: 'error' },
    { name: 'c', status: 'pass' },
  ]);
  const outputs = [
    await daemon.everything(),
    daemon.logs,
    mail.mails,
    await daemon.page('/'),
    await project.cli(['check']),
    await project.cli(['validate']),
  ];
  expect(JSON.stringify(outputs)).not.toContain('s3cret');

  await sql(`alter role ${role} password 's3cret!pw'`);
  await daemon.pass('1d');
  expect(mail.subjects.slice(1)).toEqual([expect.stringMatching(/source locked resolved$/)]);
  expect(await daemon.sql('select source, closure from incidents')).toEqual([
    { source: 'locked', closure: 'resolved' },
  ]);
});

test.each([
  ['binary(16)', "unhex('00112233445566778899aabbccddeeff')"],
  ['float', '0.1'],
])('an open row with a key of %s is not taken for mended by a run on new rows', async (type, key) => {
  const { sql, ...source } = await mysqlDatabase();
  await sql(`create table items (id int, code ${type}, n int)`);
  await sql(`insert into items values (1, ${key}, -1)`);
  const task = {
    source: 'db',
    table: 'items',
    key: 'code',
    window: { field: 'id', size: 'run' },
    rules: [{ kind: 'range', field: 'n', min: 0 }],
  };
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db: source }, tasks: { t: task } } }));
  await daemon.run('t');
  await daemon.run('t');
  expect((await daemon.get('/api/violations')).items).toHaveLength(1);
});
