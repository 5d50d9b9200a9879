import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { cleanUp } from './cleanup.js';

// It warns of its store in memory, and that it wants Node 22. All that is used here runs on Node 20.
const { warn } = console;
console.warn = (...said) => String(said[0]).includes('oidc-provider WARNING') || warn(...said);
const { default: Provider } = await import('oidc-provider');

export const CLIENT_SECRET = 'the secret+of/the:client';
export const ROLES = { admin: ['dq-admins'], steward: ['dq-stewards'], viewer: ['staff'] };

const newKey = () => generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;
const KEY = newKey();
const HOUR = 3600;
const FORM =
  '<!doctype html><link rel="icon" href="data:,"><form method="post"><label>Account<input name="account"></label><button>Go on</button></form>';

/** The token with other claims, and a signature that fits them. */
function reissued(token, { claims = {}, header = {}, hasOtherKey = false }) {
  const signed = [header, claims]
    .map((change, part) => ({ ...JSON.parse(String(Buffer.from(token.split('.')[part], 'base64url'))), ...change }))
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), hasOtherKey ? newKey() : KEY).toString('base64url')}`;
}

/**
 * A real provider on `localhost`, which for a browser is another site than a daemon on 127.0.0.1. It gives names and
 * groups through userinfo alone. `quirks` make it misbehave.
 */
export async function identityProvider(accounts) {
  let answer;
  const server = createServer((request, response) =>
    own.quirks.isDown ? request.socket.destroy() : answer(request, response),
  ).listen(0, 'localhost');
  await once(server, 'listening');
  cleanUp(() => server.close().closeAllConnections());
  const issuer = `http://localhost:${server.address().port}`;
  const own = {
    accounts,
    quirks: {},
    oidc: { issuer, clientId: 'assay', clientSecret: CLIENT_SECRET },
    /** Registers Assay, once its addresses are known. */
    serve(...urls) {
      const provider = providerFor(issuer, urls, accounts);
      provider.use(withQuirks(own));
      provider.use(async (context, next) =>
        context.path.startsWith('/interaction/') ? ask(provider, context) : next(),
      );
      answer = provider.callback();
    },
  };
  return own;
}

function providerFor(issuer, urls, accounts) {
  const redirects = urls.map((url) => `${url}/sign-in/oidc/callback`);
  return new Provider(issuer, {
    clients: [{ client_id: 'assay', client_secret: CLIENT_SECRET, redirect_uris: redirects }],
    jwks: { keys: [KEY.export({ format: 'jwk' })] },
    cookies: { keys: ['for tests'] },
    pkce: { required: () => true },
    claims: { profile: ['name', 'preferred_username'], email: ['email', 'email_verified'], groups: ['groups'] },
    ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, Session: HOUR },
    // Its own pages load a font from the web.
    features: { devInteractions: { enabled: false }, rpInitiatedLogout: { enabled: false } },
    renderError: (context, fault) => void (context.body = fault),
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  });
}

/** Asks who it is, and grants all that Assay has asked for. */
async function ask(provider, context) {
  if (context.method === 'GET') return void (context.body = FORM);
  const accountId = new URLSearchParams(await text(context.req)).get('account');
  const { params } = await provider.interactionDetails(context.req, context.res);
  const grant = new provider.Grant({ accountId, clientId: 'assay' });
  grant.addOIDCScope(params.scope);
  const result = accountId
    ? { login: { accountId }, consent: { grantId: await grant.save() } }
    : { error: 'access_denied', error_description: 'You are <not> assigned' };
  context.status = 303;
  context.redirect(await provider.interactionResult(context.req, context.res, result));
}

function withQuirks(own) {
  let lastTokens;
  return async (context, next) => {
    const { token, repeatsTokens, metadata, userinfo } = own.quirks;
    if (context.path === '/token' && repeatsTokens) return void (context.body = lastTokens);
    await next();
    if (context.path === '/token' && token) context.body.id_token = reissued(context.body.id_token, token);
    if (context.path === '/token') lastTokens = context.body;
    if (context.path.startsWith('/.well-known/')) Object.assign(context.body, metadata);
    if (context.path === '/me') Object.assign(context, userinfo);
  };
}

/** As much of a browser as a sign-in needs: it keeps cookies, and follows no redirect by itself. */
export class CookieJar {
  readonly cookies = new Map<string, string>();

  constructor(public url: string) {}

  async visit(address, fields?) {
    const response = await fetch(new URL(address, this.url), {
      redirect: 'manual',
      headers: { cookie: [...this.cookies].map((pair) => pair.join('=')).join('; ') },
      ...(fields && { method: 'POST', body: new URLSearchParams(fields) }),
    });
    const set = response.headers.getSetCookie();
    for (const [, name, value] of set.map((line) => /^(.*?)=([^;]*)/.exec(line)))
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    const html = await response.text();
    const words = html
      .replace(/<[^>]*>/g, '')
      .replaceAll('&quot;', '"')
      .replaceAll('&#x27;', "'");
    return { status: response.status, to: response.headers.get('location'), set, html, words };
  }

  /** Goes to the provider as this account. Returns the address that it sends the browser back to. */
  async begin(account, query = '') {
    const { to: start, words } = await this.visit(`/sign-in/oidc/start${query}`);
    if (!start) throw new Error(words);
    const there = new CookieJar(start);
    const form = await there.visit(start);
    return new URL((await there.visit((await there.visit(form.to, { account })).to)).to);
  }

  async signIn(account, query?) {
    return this.visit(await this.begin(account, query));
  }

  async post(path, fields = {}) {
    const [, _csrf] = /name="_csrf" value="([^"]+)"/.exec((await this.visit('/account')).html);
    return this.visit(path, { _csrf, ...fields });
  }

  /** Such as `ann (SSO), steward`. */
  async who() {
    const found = /You are (.*), with the (\w+) role/.exec((await this.visit('/account')).words);
    return found ? `${found[1]}, ${found[2]}` : 'nobody';
  }
}
