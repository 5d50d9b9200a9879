import { symlinkSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { originOf } from '../../src/cli/init-origin.js';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { ConfigService } from '../../src/monitor/config/config.service.js';
import { redact, rememberSecretsOfConnection } from '../../src/support/secrets.js';
import { daemonOn } from '../helpers/daemon.js';
import { readTable, withFiles } from '../helpers/files.js';
import { FILES, Project } from '../helpers/project.js';

const hook = (secret) => ({ actions: { hook: { type: 'webhook', url: 'http://127.0.0.1:1/', secret } } });
const secretIn = async (files) => (await loadConfig(new Project(files).configPath)).actions.get('hook').options.secret;

test.each([
  ['first-secret\n', 'first-secret'],
  ['\ufeffsecond-secret\r\n', 'second-secret'],
  [' third ${HOME} $& \n\n', ' third ${HOME} $& \n'],
])('a file with %j gives %j, which is hidden from then on', async (text, secret) => {
  expect(await secretIn({ 'assay.yaml': hook('${file:keys/a b}'), 'keys/a b': text })).toBe(secret);
  expect(redact(`It said: ${secret}.`)).toBe('It said: ***.');
});

test('its path starts from the file that holds it, and other spellings keep their meaning', async () => {
  const more = hook('${file:key} ${file:-default} $${file:key}');
  expect(
    await secretIn({ 'assay.yaml': { include: ['sub/more.yaml'] }, 'sub/more.yaml': more, 'sub/key': 'inner-key' }),
  ).toBe('inner-key default ${file:key}');
});

test.each([
  [{}, 'does not exist'],
  [{ key: '\n' }, 'is empty'],
  [{ 'key/inner': 'x' }, 'is not an ordinary file'],
  [{ key: Buffer.from([0xff, 0xfe, 0x41]) }, 'is not UTF-8 text'],
  [{ key: 'x'.repeat(70_000) }, 'is larger than 64 kB'],
])('one that cannot be used is named with its place: %#', async (files, reason) => {
  await expect(secretIn({ 'assay.yaml': hook('${file:key}'), ...files })).rejects.toThrow(
    new RegExp(`^\\S+assay.yaml:5: actions.hook.secret reads the file \\S+key, which ${reason}[^\\n]*$`),
  );
});

test('a definition cannot hold one, since pages show it', async () => {
  const tasks = { t: { source: 'data', table: 'a.csv', where: "k = '${file:key}'" } };
  const project = new Project({ 'assay.yaml': { sources: FILES, tasks }, key: 'unread-secret' });
  await expect(loadConfig(project.configPath)).rejects.toThrow('tasks.t.where reads a secret with ${file:...}');
});

test('it is no table, under any name', async () => {
  const config = { sources: FILES, ...hook('${file:token.txt}') };
  const project = new Project({ 'assay.yaml': config, 'token.txt': 'table-secret', 'a.txt': 'v\n1\n' });
  symlinkSync('token.txt', project.path('link.csv'));
  for (const table of ['token.txt', 'link.csv', '*.txt'])
    await expect(readTable(project, table)).rejects.toThrow('holds a secret of the config');
  expect(await withFiles(project, (source) => source.tableNames())).not.toContain('token.txt');
});

test('the daemon takes up a new one by itself, and the dashboard cannot read any', async () => {
  const config = { sources: FILES, ...hook('${file:key}') };
  const project = new Project({ 'assay.yaml': config, key: 'before-rotation', 'a.csv': 'v\n1\n' });
  const daemon = await daemonOn(project);
  const service = daemon.app.get(ConfigService);
  project.write({ key: 'after-rotation' });
  for (let looks = 0; looks < 2; looks++) await service.reloadIfChanged();
  expect(service.current.config.actions.get('hook').options.secret).toBe('after-rotation');

  const rules = [{ name: 'r', kind: 'values', field: 'v', allowed: ['${file:key}'] }];
  await daemon.put('/api/definitions/tasks/t', { body: { source: 'data', table: 'a.csv', rules }, basedOn: 0 });
  expect((await daemon.run('t')).status).toBe('fail');
  const { yaml } = await daemon.get('/api/export');
  expect(yaml).toContain('$${file:key}');
  expect(yaml + (await daemon.everything()) + daemon.logs).not.toContain('-rotation');
});

test('a secret that holds another is hidden whole', async () => {
  await secretIn({ 'assay.yaml': hook('${file:a} ${file:b}'), a: 'inner', b: 'the-inner-and-more' });
  expect(redact('the-inner-and-more')).toBe('***');
});

describe('a connection string', () => {
  test('has its passwords and tokens hidden, and nothing else', () => {
    const text =
      'Driver={My Driver};UID=someone; pwd = plain-one ;Password={a;b}}c=d};UseToken=true;Auth_AccessToken="tok;en1";KeyFilePath=/my/path';
    rememberSecretsOfConnection(text);
    expect(redact(`${text} a;b}c=d`)).toBe(
      'Driver={My Driver};UID=someone; pwd = *** ;Password={***};UseToken=true;Auth_AccessToken="***";KeyFilePath=/my/path ***',
    );
  });

  test.each(['DSN=warehouse;UID=me;PWD=odbc-secret', 'Server=host\\new;PWD={a"b#c}'])(
    '%s is kept in .env by init',
    async (connection) => {
      const { source, written, secret } = await originOf(`odbc:${connection}`, {}, new Project().dir);
      expect([source, written]).toEqual([
        { type: 'odbc', connection },
        { type: 'odbc', connection: '${SOURCE_CONNECTION}' },
      ]);
      expect({ ...parseEnv(secret.line) }).toEqual({ SOURCE_CONNECTION: connection });
      expect(redact(connection)).toMatch(/PWD=\{?\*\*\*\}?$/);
    },
  );
});
