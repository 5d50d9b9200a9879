import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { parse } from 'yaml';
import { ownName, profileOf } from '../../src/auth/oidc/claims.js';
import { buildDocument } from '../../src/definitions/bind/build-config.js';
import { OidcOptions } from '../../src/definitions/sign-in-options.js';

const read = (sources, options = {}) => profileOf([sources].flat(), { ...new OidcOptions(), ...options });

test.each([
  ['a list', { groups: ['a', 'b', 'a', 7, null, {}, '', 'c\0'] }, {}, ['a', 'b', '7']],
  ['one text', { groups: 'cn=a, dq-admins' }, {}, ['cn=a, dq-admins']],
  ['a text with a separator', { groups: 'a, b,' }, { groupsSeparator: ',' }, ['a', 'b']],
  ['a claim within a claim', { realm_access: { roles: ['a'] } }, { groupsClaim: ['realm_access.roles'] }, ['a']],
  ['a claim with dots', { 'https://example.com/g': ['a'] }, { groupsClaim: ['https://example.com/g'] }, ['a']],
  ['the token before userinfo', [{ groups: [] }, { groups: ['a'] }], {}, []],
  ['userinfo', [{ groups: null }, { groups: ['a'] }], {}, ['a']],
  [
    'a verified address',
    { hd: 'x', email: 'a@x', email_verified: true },
    { groupsClaim: ['hd', 'email'] },
    ['x', 'a@x'],
  ],
  ['no other address', [{ email: 'a@x' }, { email_verified: true }], { groupsClaim: ['email'] }, []],
])('groups come from %s', (_, sources, options, groups) => {
  expect(read(sources, options).groups).toEqual(groups);
});

test('too many groups are told from none', () => {
  const sources = [{ _claim_names: { groups: 'src1' } }, { hasgroups: true }, {}];
  expect(sources.map((claims) => read(claims).isOverage)).toEqual([true, true, false]);
});

test('a name is the first that shows, without what is invisible', () => {
  expect(read({ preferred_username: '\u200b', name: ' Ann\n\u202eLee ' }).name).toBe('Ann Lee');
  expect(ownName('a\u200bnn', ['Ann (SSO)'])).toBe('ann (SSO 2)');
});

test('no two people get one name, whatever they call themselves', () => {
  const wanted = fc.array(fc.constantFrom('a', 'A', ' ', '(SSO)', '(SSO 2)', '\u200b'), { maxLength: 4 });
  const isUnique = (people) => {
    const names = people.reduce((taken, parts) => [...taken, ownName(parts.join(''), taken)], []);
    expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(people.length);
    for (const name of names) expect(name).toMatch(/\S \(SSO( \d+)?\)$/);
  };
  fc.assert(fc.property(fc.array(wanted), isUnique), { seed: 1 });
});

describe('the config', () => {
  const oidc = { issuer: 'https://id.example.com', clientId: 'assay', clientSecret: 'secret' };
  const build = (more, rest = {}) =>
    buildDocument({ signIn: { oidc: { ...oidc, ...more }, roles: { viewer: 'a' }, ...rest } });

  test.each([
    [{ issuer: 'http://id.example.com' }, {}, 'signIn.oidc.issuer must start with https://'],
    [{ issuer: 'http://localhost.example.com' }, {}, 'must start with https://'],
    [{ issuer: 'id.example.com' }, {}, 'must start with https://'],
    [{ issuer: 'https://id.example.com/.well-known/openid-configuration' }, {}, 'must end before /.well-known/'],
    [{ issuer: 'https://id.example.com?a=b' }, {}, 'must have no user'],
    [{ clientSecret: '' }, {}, 'clientSecret must not be empty'],
    [{}, { roles: null }, 'needs "roles"'],
    [{}, { roles: {} }, 'needs at least one of: admin, steward, viewer'],
    [{}, { roles: { admins: ['a'] } }, 'Did you mean "admin"?'],
    [{}, { sessionLife: '30d' }, 'from 1m to 14d'],
  ])('refuses %j %j', (more, rest, message) => {
    expect(() => build(more, rest)).toThrow(message);
  });

  test("takes the manual's example", () => {
    const example = parse(/```yaml\n(.*?)```/s.exec(readFileSync('docs/sign-in.md', 'utf8'))[1]);
    expect(buildDocument(example).root.signIn.roles.steward).toEqual(['dq-stewards']);
  });
});
