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
  expect(addresses.digestOf('again')).toBe(addresses.digestOf('pay'));
  expect(addresses.digestOf('shop')).not.toBe(addresses.digestOf('pay'));
});
