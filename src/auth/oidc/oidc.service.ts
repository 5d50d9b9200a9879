import { Injectable } from '@nestjs/common';
import type { OidcOptions } from '../../definitions/sign-in-options.js';
import { Log } from '../../support/log.js';
import { Clock, SECOND } from '../../support/time.js';
import { CredentialRepository } from '../credential.repository.js';
import { hashOf } from '../passwords.js';
import { Throttle, TOO_MANY } from '../throttle.js';
import { explained, NotSignedIn } from './faults.js';
import { FLOW_LIFE, isCurrent, type Flow } from './flow.js';
import { Provider, type Identity } from './provider.js';

// Long enough that strangers cannot flood the provider, and short enough that an outage or a new key is seen at once.
const DISCOVERY_LIFE = 5 * SECOND;

/** Takes a browser to the provider and back. The provider is asked only then, so nothing else depends on its being up. */
@Injectable()
export class OidcService {
  private latest?: { options: OidcOptions; at: number; provider: Promise<Provider> };
  /** Apart from that of passwords, so that trouble with the provider never locks the local admin out. */
  private readonly throttle: Throttle;

  constructor(
    private readonly credentials: CredentialRepository,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.throttle = new Throttle(clock);
  }

  async begin(options: OidcOptions, flow: Flow, returnTo: string, isFresh: boolean): Promise<string> {
    const provider = await this.providerOf(options);
    return provider.address(flow, returnTo, isFresh).catch((error: unknown) => {
      throw explained(error, options.issuer);
    });
  }

  /** `flow` is the one of this browser that has the state which came back, if it has any. */
  async finish(options: OidcOptions, flow: Flow | undefined, returned: URL, address: string): Promise<Identity> {
    const now = this.clock.now();
    if (!flow) throw new NotSignedIn('This sign-in was not begun in this browser, or is over. Start again.');
    if (!isCurrent(flow, now)) throw new NotSignedIn('This sign-in has taken too long. Start again.');
    const provider = await this.providerOf(options);
    if (!this.throttle.admit(flow.state, address)) throw new NotSignedIn(TOO_MANY, 429);
    if (!(await this.credentials.spend(hashOf(flow.state), now, new Date(flow.startedAt + 2 * FLOW_LIFE))))
      throw new NotSignedIn('This sign-in has been used already. Start again.');
    const identity = await provider.identify(flow, returned).catch((error: unknown) => this.fail(error, options));
    this.throttle.forgive(flow.state, address);
    return identity;
  }

  private providerOf(options: OidcOptions): Promise<Provider> {
    const at = this.clock.now().getTime();
    if (this.latest?.options !== options || Math.abs(at - this.latest.at) >= DISCOVERY_LIFE) {
      const provider = Provider.discover(options).catch((error: unknown) => this.fail(error, options));
      this.latest = { options, at, provider };
    }
    return this.latest.provider;
  }

  private fail(error: unknown, { issuer }: OidcOptions): never {
    const fault = explained(error, issuer);
    this.log.warn('A sign-in through the provider failed', { error: fault.message, detail: fault.detail });
    throw fault;
  }
}
