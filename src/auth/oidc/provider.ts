import * as client from 'openid-client';
import { isSafeAddress, type OidcOptions } from '../../definitions/sign-in-options.js';
import { distinct } from '../../support/collections.js';
import { attempt, unwrap } from '../../support/errors.js';
import { rememberSecret } from '../../support/secrets.js';
import { profileOf, type Profile } from './claims.js';
import { NotSignedIn, UNAVAILABLE } from './faults.js';
import type { Flow } from './flow.js';

const TIMEOUT_SECONDS = 10;
const ENDPOINTS = ['authorization_endpoint', 'token_endpoint', 'userinfo_endpoint', 'jwks_uri'] as const;

export interface Identity extends Profile {
  issuer: string;
  subject: string;
}

const misfit = (message: string): NotSignedIn => new NotSignedIn(message, UNAVAILABLE);
const otherIssuer = (own: string): NotSignedIn =>
  misfit(`The provider calls itself "${own}". An admin should set "issuer" in the config to that of one organisation.`);

async function metadataOf({ issuer, clientId }: OidcOptions, isPlain: boolean): Promise<client.ServerMetadata> {
  const options = { timeout: TIMEOUT_SECONDS, execute: isPlain ? [client.allowInsecureRequests] : [] };
  const found = await client
    .discovery(new URL(issuer), clientId, undefined, undefined, options)
    .catch((error: Error) => {
      const { attribute, body } = (error.cause ?? {}) as { attribute?: string; body?: { issuer: string } };
      throw attribute === 'issuer' && body ? otherIssuer(body.issuer) : error;
    });
  const metadata = found.serverMetadata();
  // The library lets Microsoft's issuer for all tenants pass. Each tenant names its own groups and roles.
  if (new URL(metadata.issuer).href !== new URL(issuer).href) throw otherIssuer(metadata.issuer);
  const unsafe = ENDPOINTS.find((name) => metadata[name] !== undefined && !isSafeAddress(metadata[name]));
  if (unsafe) throw misfit(`The provider's ${unsafe} does not start with https://, so Assay does not use it.`);
  return metadata;
}

/** Speaks the protocol with one provider. */
export class Provider {
  private constructor(
    private readonly options: OidcOptions,
    private readonly setUp: client.Configuration,
  ) {}

  static async discover(options: OidcOptions): Promise<Provider> {
    const { issuer, clientId, clientSecret, clientAuth } = options;
    rememberSecret(clientSecret);
    const isPlain = new URL(issuer).protocol === 'http:';
    const metadata = await metadataOf(options, isPlain);
    // Providers disagree on how a secret is encoded in the Basic header, so that is the second choice.
    const offersPost = metadata.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    const send = (clientAuth ? clientAuth === 'post' : offersPost) ? client.ClientSecretPost : client.ClientSecretBasic;
    const setUp = new client.Configuration(metadata, clientId, undefined, send(clientSecret));
    setUp.timeout = TIMEOUT_SECONDS;
    if (isPlain) client.allowInsecureRequests(setUp);
    // Without this the library trusts the connection, and does not look at a token's signature.
    client.enableNonRepudiationChecks(setUp);
    return new Provider(options, setUp);
  }

  /** Where to send the browser. With `isFresh`, the provider asks who it is even if it knows. */
  async address({ state, nonce, verifier }: Flow, returnTo: string, isFresh: boolean): Promise<string> {
    const { issuer, scopes_supported: offered = [] } = this.setUp.serverMetadata();
    const { scopes = ['profile', 'email', ...offered.filter((scope) => scope === 'groups')] } = this.options;
    return client.buildAuthorizationUrl(this.setUp, {
      redirect_uri: returnTo,
      scope: distinct(['openid', ...scopes]).join(' '),
      state,
      nonce,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      // Google does not know the standard word.
      ...(isFresh && { prompt: issuer === 'https://accounts.google.com' ? 'select_account' : 'login' }),
    }).href;
  }

  /** Takes the address at which the browser has come back. Throws unless all that the provider says checks out. */
  async identify({ state, nonce, verifier }: Flow, returned: URL): Promise<Identity> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await client.authorizationCodeGrant(this.setUp, returned, checks);
    const claims = tokens.claims();
    if (!claims?.sub) throw new NotSignedIn('The provider has not said who you are.');
    const identity = { issuer: claims.iss, subject: claims.sub, ...profileOf([claims], this.options) };
    const lacksGroups = identity.missing.length > 0 && !identity.isOverage;
    if ((identity.name && !lacksGroups) || !this.setUp.serverMetadata().userinfo_endpoint) return identity;

    const more = await attempt(() => client.fetchUserInfo(this.setUp, tokens.access_token, claims.sub));
    // A name can be done without. Groups that could not be fetched must not count as none.
    return more.ok || lacksGroups ? { ...identity, ...profileOf([claims, unwrap(more)], this.options) } : identity;
  }
}
