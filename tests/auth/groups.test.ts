import fc from 'fast-check';
import { AccountsService } from '../../src/auth/accounts.service.js';
import { groupLine, groupsIn } from '../../src/dashboard/users/group-list.js';
import { daemonOn, PASSWORD } from '../helpers/daemon.js';
import { CookieJar } from '../helpers/identity-provider.js';
import { Project, until } from '../helpers/project.js';

test("a form's line gives back the groups that it shows", () => {
  const name = fc.stringMatching(/^[a,=]([a,= ]{0,4}[a,=])?$/);
  const survives = (groups) => void expect(groupsIn(groupLine(groups))).toEqual(groups);
  fc.assert(fc.property(fc.uniqueArray(name), survives), { seed: 1 });
  expect(groupsIn(' a ,, b c,a')).toEqual(['a', 'b c']);
});

test.each([[null], [{}], [[1]], [['']], [[' a']], ['"a, b'], [['a\0']], [['a'.repeat(201)]]])(
  '%j is no list of groups',
  (sent) => {
    expect(() => groupsIn(sent)).toThrow('Give a list');
  },
);

test('users and tokens have the groups that an admin gives them, and a change reaches open sessions', async () => {
  const daemon = await daemonOn(new Project({ 'assay.yaml': 'timezone: UTC' }));
  const accounts = daemon.app.get(AccountsService);
  const { token } = await daemon.post('/api/tokens', { name: 'job', role: 'viewer', groups: ['cn=hr,o=acme'] });
  expect((await accounts.byToken(token)).groups).toEqual(['cn=hr,o=acme']);
  expect(await daemon.get('/api/tokens')).toMatchObject([{ groups: ['cn=hr,o=acme'] }]);

  const browser = new CookieJar(daemon.url);
  const { link } = await daemon.post('/api/users', { name: 'ann', role: 'viewer', groups: ['hr'] });
  await browser.visit(link, { password: PASSWORD });
  for (const [change, expected] of [
    [{}, ['hr']],
    [{ groups: ['pay', 'tax'] }, ['pay', 'tax']],
    [{ groups: [] }, []],
  ]) {
    await daemon.put('/api/users/ann', { role: 'steward', ...change });
    expect((await accounts.bySession(browser.cookies.get('assay_session'))).groups).toEqual(expected);
  }
  const sentences = async () => (await daemon.get('/api/audit?name=ann')).items.map(({ sentence }) => sentence);
  await until(async () => (await sentences()).length === 4);
  expect(await sentences()).toEqual([
    'Changed the role of ann to steward, in no group',
    'Changed the role of ann to steward, in pay, tax',
    'Changed the role of ann to steward',
    'Invited ann as viewer, in hr',
  ]);
});
