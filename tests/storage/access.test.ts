import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename } from 'node:path';
import { CatalogueService } from '../../src/monitor/authoring/catalogue.service.js';
import { ConfigService } from '../../src/monitor/config/config.service.js';
import { Unreachable } from '../../src/sources/faults.js';
import { daemonOn } from '../helpers/daemon.js';
import { withFiles } from '../helpers/files.js';
import { Project, verdicts } from '../helpers/project.js';
import { s3Folder, sftpFolder, sftpKey, STORAGES } from '../helpers/storage-backends.js';
import { tokenClient } from '../helpers/teams.js';
import { listening, projectFor, verdictOn } from './helpers.js';

const ORDERS = `id,v\n${Array.from({ length: 150 }, (_, index) => `${index + 1},${index % 7}\n`).join('')}`;

const fingerprintOf = (name) =>
  execFileSync('ssh-keygen', ['-lf', sftpKey(`${name}.pub`)], { encoding: 'utf8' }).split(' ')[1];

async function faultOf(source) {
  const error = await withFiles(projectFor(source, { table: 'a.csv' }), () => undefined).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Unreachable);
  return `${error.isTransient ? 'transient' : 'lasting'} ${error.message.replace('Cannot reach source "data": ', '')}`;
}

async function filled(create) {
  const folder = await create();
  await folder.put({ 'a.csv': 'v\n1\n' });
  return folder;
}

describe.each(STORAGES)('on $name', ({ create }) => {
  test('a server that is down may come back, and a file is no folder', async () => {
    const { source, port } = await filled(create);
    const closed = createServer();
    const free = await listening(closed);
    closed.close();
    const down = JSON.parse(JSON.stringify(source).replace(`:${port}`, `:${free}`));
    expect(await faultOf(down)).toMatch(/^transient connect ECONNREFUSED .* Check that the server is running/);
    expect(await faultOf({ ...source, path: `${source.path}/a.csv` })).toBe(
      `lasting ${source.path}/a.csv is not a folder. Set "path" to ${source.path}, and name the file in "table".`,
    );
  });

  test('validate tries it, and the dashboard offers its tables and their columns', async () => {
    const { source, put } = await filled(create);
    await put({ 'sub/b.csv': 'first_one,second_one\n1,2\n' });
    const project = projectFor(source, { table: 'a.csv' });
    expect(await project.cli(['validate'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('source data: reachable'),
    });
    const daemon = await daemonOn(project);
    const [catalogue, snapshot] = [daemon.app.get(CatalogueService), daemon.app.get(ConfigService).current];
    expect(await catalogue.askForTables()).toEqual([]);
    await catalogue.askForColumns(snapshot, 'data', 'sub/b.csv');
    const stored = await daemon.everything();
    expect(stored).toMatch(/sub\/b.csv.*second_one/);
    expect(stored).not.toContain('test-secret-key');
  });

  test("another team's file is not read under any name or source", async () => {
    const { source, put } = await create();
    await put({ 'hr/pay_20270301.csv': 'v\nsecret\n', 'free.csv': 'v\nopen\n' });
    const rules = [{ kind: 'values', field: 'v', allowed: ['fine'] }];
    const config = {
      sources: { data: source, inner: { ...source, path: `${source.path}/hr` } },
      owners: { hr: { groups: ['hr'], private: true } },
      tasks: { pay: { source: 'inner', table: 'pay_{date:yyyyMMdd}.csv', owner: 'hr' } },
    };
    const daemon = await daemonOn(new Project({ 'assay.yaml': config }));
    const [hr, sales] = [
      await tokenClient(daemon, 'hr', 'steward', ['hr']),
      await tokenClient(daemon, 'sales', 'steward', ['sales']),
    ];
    const tried = (who, table, more = {}) =>
      who.answer('POST', '/api/definitions/tasks/draft/try', { body: { source: 'data', table, rules, ...more } });
    for (const table of ['hr/pay_20270301.csv', './x/../hr//pay_20270301.csv', 'h?/*.csv', 'hr/', '**', '.'])
      expect(await tried(sales, table)).toMatch(/kept to another team/);
    expect(await tried(sales, '*.csv', { source: 'inner' })).toMatch(/kept to another team/);
    expect(await tried(sales, 'free.csv')).toContain('open');
    expect(await tried(hr, 'pay_20270301.csv', { source: 'inner', owner: 'hr' })).toContain('secret');
  });
});

describe('a bucket', () => {
  test('that refuses the key, or is not there, says so', async () => {
    const { source } = await s3Folder();
    expect(await faultOf({ ...source, secretKey: 'not-the-secret' })).toMatch(
      /^lasting \S+ answered 403 SignatureDoesNotMatch. Check "accessKey" and "secretKey".$/,
    );
    expect(await faultOf({ ...source, path: 's3://no-such-bucket' })).toMatch(/^lasting .* 404 NoSuchBucket/);
    expect(await faultOf({ ...source, region: 'eu-west-1' })).toMatch(/^lasting the bucket is in the region us-east-1/);
    expect(await faultOf({ ...source, endpoint: source.endpoint.replace('http', 'https') })).toMatch(/^lasting .* TLS/);
  });

  test("takes its key from AWS's variables, or from a file", async () => {
    const { accessKey, secretKey, ...source } = (await filled(s3Folder)).source;
    const byVariables = projectFor(source, { table: 'a.csv' });
    byVariables.write({
      '.env': `AWS_ACCESS_KEY_ID=${accessKey}\nAWS_SECRET_ACCESS_KEY=${secretKey}\nAWS_SESSION_TOKEN=a/token=`,
    });
    const byFile = projectFor({ ...source, accessKey, secretKey: '${file:secret}' }, { table: 'a.csv' });
    byFile.write({ secret: `${secretKey}\n` });
    for (const project of [byVariables, byFile]) expect(verdicts(await project.evaluate()).r).toBe('pass 0/1');
  });

  test('is set up by init, which copies no key', async () => {
    const { source, put } = await s3Folder();
    await put({ 'orders.csv': ORDERS, 'more/orders.csv': ORDERS });
    const env = { AWS_ACCESS_KEY_ID: source.accessKey, AWS_SECRET_ACCESS_KEY: source.secretKey };
    const project = new Project();
    expect(await project.cli(['init', source.path, '--endpoint', source.endpoint], env)).toMatchObject({ status: 0 });
    expect(project.read('assay.yaml')).toContain('${AWS_SECRET_ACCESS_KEY}');
    expect(project.read('assay.yaml') + project.read('.env')).not.toContain(source.secretKey);
    const { status, stdout } = await project.cli(['check', '--json'], env);
    expect([status, stdout]).toEqual([0, expect.stringContaining('more/orders.csv')]);

    const single = new Project();
    const withEndpoint = { ...env, AWS_ENDPOINT_URL: source.endpoint };
    expect((await single.cli(['init', `${source.path}/more/orders.csv`], withEndpoint)).status).toBe(0);
    expect((await single.cli(['profile', 'orders'], env)).stdout).toContain('150 rows');
  });
});

describe('an SFTP server', () => {
  test('whose key is not known, or is another, is refused with the key that it showed', async () => {
    const { source } = await sftpFolder();
    const showed = `lasting 127.0.0.1 showed the ssh-ed25519 key ${fingerprintOf('host_ed25519')}, `;
    expect(await faultOf({ ...source, hostKey: undefined })).toContain(`${showed}and there is no "hostKey"`);
    expect(await faultOf({ ...source, hostKey: fingerprintOf('stranger') })).toContain(`${showed}which is not the one`);
  });

  test('is known by any of its keys, in any spelling', async () => {
    const { source } = await filled(sftpFolder);
    const inKnownHosts = `[127.0.0.1]:22 ${readFileSync(sftpKey('host_rsa.pub'), 'utf8')}`;
    for (const hostKey of [fingerprintOf('host_rsa'), inKnownHosts, ['stranger', 'host_ed25519'].map(fingerprintOf)])
      expect(await verdictOn({ ...source, hostKey }, 'a.csv')).toBe('pass 0/1');
  });

  test('takes a key as a file or as text, and says what is wrong with one', async () => {
    const { source, dir } = await filled(sftpFolder);
    const locked = { ...source, privateKey: `\${file:${sftpKey('locked')}}` };
    const inHome = source.path.replace(dir, `/~/${basename(dir)}`);
    expect(await verdictOn({ ...locked, path: inHome, passphrase: 'test-passphrase' }, 'a.csv')).toBe('pass 0/1');
    expect(await faultOf(locked)).toBe('lasting "privateKey" is encrypted. Set "passphrase".');
    expect(await faultOf({ ...locked, passphrase: 'wrong-one' })).toBe(
      'lasting "privateKey" is encrypted. Check "passphrase".',
    );
    expect(await faultOf({ ...source, privateKey: sftpKey('user.pub') })).toMatch(
      /^lasting "privateKey" is not a private key/,
    );
    expect(await faultOf({ ...source, privateKey: 'lost' })).toMatch(
      /^lasting the file of "privateKey", \S+lost, cannot be read/,
    );
    expect(await faultOf({ ...source, privateKey: sftpKey('stranger') })).toMatch(
      /^lasting 127.0.0.1 did not let \w+ in/,
    );
    expect(await faultOf({ ...source, path: `${source.path}/lost` })).toMatch(/^lasting \S+ is not a folder/);
  });

  test('is set up by init, once its key has been confirmed', async () => {
    const { source, put } = await sftpFolder();
    await put({ 'orders.csv': ORDERS });
    const project = new Project();
    writeFileSync(project.path('id'), readFileSync(sftpKey('user')));
    const init = (...more) => project.cli(['init', source.path, '--private-key', 'id', ...more]);
    const refused = await init();
    expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining('--host-key')]);
    expect(project.read('assay.yaml')).toBe('');
    expect((await init('--host-key', /SHA256:[^,]+/.exec(refused.stderr)[0])).status).toBe(0);
    expect(await project.cli(['check'])).toMatchObject({ status: 0, stdout: expect.stringContaining('orders') });
  });
});
