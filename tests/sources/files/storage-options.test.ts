import { loadConfig } from '../../../src/definitions/bind/load-config.js';
import { addressInWords, addressOf } from '../../../src/sources/files/storage/remote/address.js';
import { bucketUrl } from '../../../src/sources/files/storage/remote/s3/client.js';
import { redact } from '../../../src/support/secrets.js';
import { FILES, Project } from '../../helpers/project.js';

// Nothing here opens a source.
const ENDPOINT = 'http://127.0.0.1:1';
const BUCKET = { type: 'files', path: 's3://lake/in', endpoint: ENDPOINT };

const own = { ...process.env };
beforeAll(() => Object.keys(own).forEach((name) => name.startsWith('AWS_') && delete process.env[name]));
afterAll(() => Object.assign(process.env, own));

const configOf = (config, env = '') => loadConfig(new Project({ 'assay.yaml': config, '.env': env }).configPath);
const optionsOf = async (source, env?) => (await configOf({ sources: { s: source } }, env)).sources.get('s').options;

test.each([
  ['s3://lake', 's3://lake'],
  ['s3://lake/a b/50%25/', 's3://lake/a b/50%25'],
  ['sftp://me:pw@Host:22/a%20b/', 'sftp://me@host/a b'],
  ['sftp://me@[::1]:2222/~/out', 'sftp://me@[::1]:2222/~/out'],
  ['sftp://me@host/', 'sftp://me@host/'],
  ['sftp://me@host/~', 'sftp://me@host'],
])('%s is %s', (url, words) => expect(addressInWords(addressOf(url))).toBe(words));

test.each([
  ['lake', { region: 'eu-west-1' }, 'https://lake.s3.eu-west-1.amazonaws.com/'],
  ['my.lake', { region: 'cn-north-1' }, 'https://s3.cn-north-1.amazonaws.com.cn/my.lake'],
  ['lake', { region: 'auto', endpoint: 'https://example.com/v1/s3/' }, 'https://example.com/v1/s3/lake'],
])('the bucket %s with %j is at %s', (bucket, options, url) => expect(bucketUrl(bucket, options).href).toBe(url));

test.each([
  [{ path: 'gs://lake' }, 'must be a path, or start with s3:// or sftp://'],
  [{ path: 's3://127.0.0.1:9000/lake' }, 'The server goes in "endpoint"'],
  [{ path: 's3://lake/a/../b', endpoint: ENDPOINT }, 'must look like s3://bucket/prefix'],
  [{ path: 's3://lake' }, 'needs "region" for a bucket at AWS, or "endpoint"'],
  [{ path: 's3://lake', region: 'example.com/' }, 'must be a region'],
  [{ ...BUCKET, endpoint: 'minio:9000' }, 'must look like https://host:port'],
  [{ ...BUCKET, accessKey: 'id' }, 'needs both "accessKey" and "secretKey"'],
  [{ ...BUCKET, endpoint: 'http://s3.invalid', accessKey: 'a', secretKey: 'b', sessionToken: 'c' }, 'token in clear'],
  [{ ...BUCKET, password: 'pw' }, 'has "password", which is for a "path" that starts with sftp://'],
  [{ path: '.', region: 'eu-west-1' }, 'has "region", which is for a "path" that starts with s3://'],
  [{ path: 'sftp://127.0.0.1/out' }, 'must look like sftp://user@host:port/folder'],
  [{ path: 'sftp://me@127.0.0.1/out' }, 'needs "privateKey" or "password"'],
  [{ path: 'sftp://me@127.0.0.1/out', password: 'pw', hostKey: 'aa:bb' }, 'must be a fingerprint'],
])('%j is refused', async (source, message) => {
  await expect(optionsOf({ type: 'files', ...source })).rejects.toThrow(message);
});

describe("AWS's variables", () => {
  const ENV =
    'AWS_ACCESS_KEY_ID=env-id\nAWS_SECRET_ACCESS_KEY=env-secret\nAWS_SESSION_TOKEN=env-token\nAWS_REGION=eu-north-1\n';

  test('give what the config does not, and are hidden', async () => {
    expect(await optionsOf(BUCKET, ENV)).toMatchObject({
      region: 'eu-north-1',
      accessKey: 'env-id',
      sessionToken: 'env-token',
    });
    expect(redact('env-secret env-token')).toBe('*** ***');
  });

  test('are not mixed with a key of its own', async () => {
    const options = await optionsOf({ ...BUCKET, accessKey: 'id', secretKey: 'own-secret', region: 'auto' }, ENV);
    expect([options.region, options.secretKey, options.sessionToken]).toEqual(['auto', 'own-secret', undefined]);
  });

  test('never name the server', async () => {
    await expect(optionsOf({ ...BUCKET, endpoint: undefined }, `${ENV}AWS_ENDPOINT_URL=${ENDPOINT}`)).rejects.toThrow(
      `has no "endpoint", though AWS_ENDPOINT_URL is set. Write endpoint: '\${AWS_ENDPOINT_URL}'`,
    );
  });
});

describe('what is written', () => {
  const writing = (path, table, mode = 'overwrite') =>
    configOf({
      sources: { s: BUCKET },
      actions: { out: { ...BUCKET, type: 'file', path, mode } },
      tasks: { t: { source: 's', table, events: ['out'] } },
    });

  test('may not be what the task checks', async () => {
    for (const args of [
      ['s3://lake/in/a.csv', 'a.csv'],
      ['s3://lake/in/e/a.csv', 'e'],
      ['s3://lake/in/a.csv', 'a.*.csv', 'append'],
    ])
      await expect(writing(...args)).rejects.toThrow('the very data that this task checks');
    await writing('s3://lake/out/a.csv', '**/a.csv');
    await writing('s3://other/in/a.csv', 'a.csv');
  });

  test('goes to no server that a task names, by its name or otherwise', async () => {
    await expect(writing('s3://{task}/a.csv', 'b.csv')).rejects.toThrow('must look like s3://bucket/prefix');
    await expect(writing('sftp://me:pw@{task}/a.csv', 'b.csv')).rejects.toThrow('must look like sftp://');
    const task = { source: 'data', table: 'a.csv', consolidate: { rule: 'r', to: 's3://lake/best.csv' } };
    await expect(configOf({ sources: FILES, tasks: { t: task } })).rejects.toThrow('must be a path on this machine');
  });
});
