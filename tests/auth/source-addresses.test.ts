import { rootOf } from '../../src/sources/files/storage/remote/same-place.js';
import { SourceAddresses } from '../../src/monitor/config/access/source-addresses.js';
import { forgetSecrets, rememberSecret } from '../../src/support/secrets.js';

afterEach(forgetSecrets);

test('connection strings are told apart by where they lead, also if each is a secret as a whole', () => {
  const connections = {
    pay: 'DSN=pay;UID=assay;PWD=first-one',
    again: 'DSN=pay;UID=assay;PWD={second;one}',
    shop: 'DSN=shop;UID=assay;PWD=first-one',
  };
  Object.values(connections).forEach(rememberSecret);
  const type = { name: 'odbc', schemes: ['odbc:'] };
  const sources = Object.entries(connections).map(([name, connection]) => [
    name,
    { name, type, options: { connection } },
  ]);
  const addresses = new SourceAddresses(new Map(sources), {});
  expect(addresses.of('again')).toBe(addresses.of('pay'));
  expect(addresses.of('shop')).not.toBe(addresses.of('pay'));
});

test('a port that is left out is the usual one', () => {
  const urls = ['postgres://a@db/shop', 'postgres://b@db:5432/shop', 'postgres://a@db:5433/shop'];
  const sources = urls.map((url) => [
    url,
    { name: url, type: { name: 'postgres', schemes: ['postgres'] }, options: { url } },
  ]);
  const addresses = new SourceAddresses(new Map(sources), {});
  expect(urls.map((url) => addresses.of(url) === addresses.of(urls[0]))).toEqual([true, true, false]);
});

test('two accounts on SFTP share a folder, unless each starts from its own', async () => {
  const isShared = async (path) =>
    (await rootOf({ path: `sftp://hr@files${path}` }, '.')) ===
    (await rootOf({ path: `sftp://all@files${path}` }, '.'));
  expect([await isShared('/data'), await isShared('/~/data')]).toEqual([true, false]);
});
