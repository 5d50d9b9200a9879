import { anyOf, Choice, Duration, Nested, Text } from '../options/decorators.js';
import { isLoopback } from '../support/loopback.js';
import { DAY, milliseconds, MINUTE } from '../support/time.js';

/** Whether nobody on the way can read or change what goes to this address. */
export function isSafeAddress(address: string): boolean {
  const { protocol, hostname } = URL.canParse(address) ? new URL(address) : { protocol: '', hostname: '' };
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
}

function issuerFault(issuer: string): string | undefined {
  if (!isSafeAddress(issuer)) return 'must start with https://. Plain http:// is only for a provider on this machine.';
  if (issuer.includes('/.well-known/')) return 'must end before /.well-known/, which Assay adds itself.';
  const { username, password } = new URL(issuer);
  return username || password || /[?#]/.test(issuer) ? 'must have no user, password, ? or # in it.' : undefined;
}

const filled = (text: string): string | undefined => (text.trim() ? undefined : 'must not be empty.');

export class OidcOptions {
  @Text("The provider's issuer address, such as https://id.example.com.", { required: true, check: issuerFault })
  issuer!: string;
  @Text('The id under which Assay is registered there.', { required: true, check: filled }) clientId!: string;
  @Text('The secret that goes with the id.', { required: true, check: filled }) clientSecret!: string;
  @Choice('How the secret is sent. The default is post, if the provider offers that.', ['post', 'basic'])
  clientAuth?: 'post' | 'basic';
  @Text('What the button calls the provider, as in "Sign in with Okta".', { check: filled }) label = 'SSO';
  @Text('What to ask for beside openid. The default is profile, email and, if the provider offers it, groups.', {
    list: true,
  })
  scopes?: string[];
  @Text('The claims that hold the groups. A dot leads into a claim, as in realm_access.roles.', {
    list: true,
    check: filled,
  })
  groupsClaim = ['groups'];
  @Text('What stands between the groups, if the provider sends several in one text.') groupsSeparator?: string;
  @Text('The claims that may name a person. The first that they have is taken.', { list: true, check: filled })
  nameClaim = ['preferred_username', 'email', 'name'];
}

export class RoleGroups {
  @Text('The groups whose members are admins.', { list: true, check: filled }) admin?: string[];
  @Text('The groups whose members are stewards.', { list: true, check: filled }) steward?: string[];
  @Text('The groups whose members are viewers.', { list: true, check: filled }) viewer?: string[];

  conflicts(): string[] {
    return anyOf<RoleGroups>(this, 'admin', 'steward', 'viewer');
  }
}

export class SignInOptions {
  @Nested('The OpenID Connect provider.', OidcOptions, { required: true }) oidc!: OidcOptions;
  @Nested("Which of the provider's groups give which role.", RoleGroups, { required: true }) roles!: RoleGroups;
  @Duration('How long a sign-in lasts, and so how long a change at the provider may take to count.')
  sessionLife = '8h';

  conflicts(): string[] {
    const life = milliseconds(this.sessionLife);
    return life < MINUTE || life > 14 * DAY ? ['must have a "sessionLife" from 1m to 14d.'] : [];
  }
}
