import { createHmac } from 'node:crypto';
import { Choice, Count, Duration, Text } from '../../options/decorators.js';
import { BadAnswer, call, plaintextFault, webAddressFault } from '../../support/http.js';
import { Permanent, type ActionType } from '../action.js';
import { INCIDENT_EVENTS } from '../notice.js';
import { summarize } from '../summary.js';
import { chatBody, teamsFailure } from './chat.js';
import { jsonBody } from './json-body.js';

class WebhookOptions {
  @Text('Where to post.', { required: true, check: webAddressFault }) url!: string;
  @Choice('The shape of the body.', ['json', 'slack', 'teams']) format: 'json' | 'slack' | 'teams' = 'json';
  @Text('The key that signs each request.') secret?: string;
  @Text('More headers, such as Authorization.', {
    map: true,
    check: (value) => (/^[ -~]*$/.test(value) ? undefined : 'must be ASCII, on one line.'),
  })
  headers: Record<string, string> = {};
  @Duration('How long the receiver may take.') timeout = '15s';
  @Count('The largest JSON body, in bytes. What does not fit is counted in "omitted".') maxBytes = 100_000;

  conflicts(): string[] {
    const signsIn = Object.keys(this.headers).some((name) => name.toLowerCase() === 'authorization');
    const fault = signsIn && !webAddressFault(this.url) && plaintextFault(this.url, 'its Authorization header');
    return fault ? [fault] : [];
  }
}

/** Answers that are about this body, or say that the receiver has gone. Trying again would only hold up the next. */
const FINAL_ANSWERS = [400, 410, 413, 422];

export const webhook: ActionType<WebhookOptions> = {
  name: 'webhook',
  summary: 'Posts the events as signed JSON, or as a Slack or Teams message.',
  Options: WebhookOptions,
  defaultWhen: INCIDENT_EVENTS,
  isMessage: true,
  timeout: ({ timeout }) => timeout,
  async deliver(notice, { url, format, secret, headers: own, maxBytes }, { id, signal }) {
    const body = format === 'json' ? jsonBody(id, notice, maxBytes) : chatBody(format, summarize(notice));
    const timestamp = String(Math.floor(Date.now() / 1000));
    const headers = {
      ...own,
      'content-type': 'application/json',
      'idempotency-key': id,
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      ...(secret && { 'webhook-signature': signature(secret, `${id}.${timestamp}.${body}`) }),
    };
    const failureIn = format === 'teams' ? teamsFailure : undefined;
    await call(url, { method: 'POST', body, headers, signal, failureIn }).catch((error: unknown) => {
      throw error instanceof BadAnswer && FINAL_ANSWERS.includes(error.status) ? new Permanent(error.message) : error;
    });
  },
};

/** As Standard Webhooks defines it. A secret that is not in its `whsec_` form is the key as it stands. */
export function signature(secret: string, content: string): string {
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret;
  return `v1,${createHmac('sha256', key).update(content).digest('base64')}`;
}
