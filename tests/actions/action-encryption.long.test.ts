import { requiresTls } from '../../src/actions/email/smtp.js';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { MailServer } from '../helpers/mail-server.js';
import { FILES, named, Project } from '../helpers/project.js';
import { BAD, POSITIVE } from '../helpers/scenario.js';
import { selfSigned } from '../helpers/self-signed.js';

const certificate = selfSigned();
const WITH_TLS = { ...certificate, disabledCommands: [] };
const WITHOUT_TLS = { disabledCommands: ['STARTTLS'], allowInsecureAuth: true };

function projectFor(mail, { scheme = 'smtp', password = 'p%40ss%20word', host = '127.0.0.1', query = '' } = {}) {
  return new Project({
    'a.csv': BAD,
    'ca.pem': certificate.cert,
    'assay.yaml': {
      smtp: { ...mail.smtp, url: `${scheme}://assay:${password}@${host}:${mail.port}${query}` },
      sources: FILES,
      actions: { mail: { type: 'email', to: 'team@example.com' } },
      tasks: { a: { source: 'data', table: 'a.csv', rules: named(POSITIVE), events: ['mail'] } },
    },
  });
}

async function verify(project) {
  const config = await loadConfig(project.configPath);
  const { type, options } = config.actions.get('mail')!;
  await type.verify!(options, config);
}

test.each([
  ['smtp://u:p@mail.example.com', true],
  ['smtp://u:p@10.0.0.5:25?tls.rejectUnauthorized=false', true],
  ['smtp://u:p@mail.example.com?opportunisticTLS=true', true],
  ['smtp://u:p@localhost.example.com', true],
  ['smtp://u:p@127.0.0.1.example.com', true],
  ['smtp://u:p@127.0.0.999', true],
  ['smtp://localhost?requireTLS=true', true],
  ['smtp://u:p@localhost?proxy=http://proxy.example.com', true],
  ['smtp://mail.example.com', false],
  ['smtp://u:p@LocalHost:25', false],
  ['smtp://u:p@127.0.0.2', false],
  ['smtp://u:p@[::1]:25', false],
  ['smtp://u:p@mail.example.com?requireTLS=false', false],
  ['smtp://u:p@mail.example.com?ignoreTLS=true', false],
])('%s requires TLS: %s', (url, expected) => {
  expect(requiresTls(url)).toBe(expected);
});

test.each(['smtp', 'smtps'])('%s signs in and sends under TLS, with a private CA', async (scheme) => {
  const mail = await MailServer.start({ ...WITH_TLS, secure: scheme === 'smtps' });
  const project = projectFor(mail, { scheme }).withStore();
  await project.cli(['run'], { NODE_EXTRA_CA_CERTS: project.path('ca.pem') });
  expect(mail.signIns).toEqual([{ password: 'p@ss word', secure: true }]);
  expect(mail.subjects).toEqual(['[Assay] a: 1 of 2 rows has n below 0 (positive failed)']);
});

test('an untrusted server gets no password until the URL says so, and a wrong password is named', async () => {
  const mail = await MailServer.start(WITH_TLS);
  await expect(verify(projectFor(mail))).rejects.toThrow(/is not trusted.*NODE_EXTRA_CA_CERTS/);
  expect(mail.signIns).toEqual([]);
  const query = '?requireTLS=false&tls.rejectUnauthorized=false';
  await verify(projectFor(mail, { query }));
  expect(mail.signIns).toEqual([{ password: 'p@ss word', secure: true }]);
  await expect(verify(projectFor(mail, { query, password: 'mistaken' }))).rejects.toThrow(/refused the sign-in/);
});

test('a server without TLS gets the password only on this machine, or if the URL says so', async () => {
  const mail = await MailServer.start(WITHOUT_TLS);
  // A spelling of the loopback address that Assay takes for another machine.
  const host = '127.1';
  for (const address of [{ host }, { query: '?requireTLS=true' }])
    await expect(verify(projectFor(mail, address))).rejects.toThrow(/did not start TLS.*requireTLS=false/);
  expect(mail.signIns).toEqual([]);
  for (const address of [{}, { host, query: '?requireTLS=false' }]) await verify(projectFor(mail, address));
  expect(mail.signIns).toEqual(Array(2).fill({ password: 'p@ss word', secure: false }));
});

describe('a sign-in over HTTP', () => {
  const hook = (url, headers?) => ({ actions: { hook: { type: 'webhook', url, headers } } });
  const load = (config) => loadConfig(new Project({ 'assay.yaml': config }).configPath);

  test.each([
    hook('http://u:hunter2@hooks.example.com/a'),
    hook('http://hunter2@hooks.example.com/a'),
    hook('http://hooks.example.com/a', { Authorization: 'Bearer hunter2' }),
    { heartbeat: 'http://u:hunter2@beat.example.com' },
  ])('is refused in %j', async (config) => {
    await expect(load(config)).rejects.toThrow(/^(?![^]*hunter2)[^]*in clear.*#plaintext/);
  });

  test.each([
    hook('https://u:hunter2@hooks.example.com/a'),
    hook('http://u:hunter2@hooks.example.com/a#plaintext'),
    hook('http://localhost:9000/a', { Authorization: 'Bearer hunter2' }),
    hook('http://hooks.example.com/a'),
  ])('is not at stake, or allowed, in %j', async (config) => {
    expect([...(await load(config)).actions.keys()]).toEqual(['hook']);
  });
});
