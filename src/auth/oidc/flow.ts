import { createHmac } from 'node:crypto';
import { MINUTE } from '../../support/time.js';
import { newSecret } from '../passwords.js';

export const FLOW_LIFE = 15 * MINUTE;
const LONGEST_NEXT = 1000;

/**
 * One trip to the provider and back. It all follows from a ticket that only the browser holds. So any daemon can finish
 * it, no other browser can, and a stranger who starts many leaves nothing in the store.
 */
export interface Flow {
  ticket: string;
  startedAt: number;
  /** The page to go on to. It is in the ticket because an address may hold a search, which is not for the provider. */
  next: string;
  state: string;
  nonce: string;
  verifier: string;
}

export function newFlow(next: string, now: Date): Flow {
  const kept = Buffer.from(next.length > LONGEST_NEXT ? '/' : next).toString('base64url');
  return flowOf(`${now.getTime()}.${newSecret()}.${kept}`);
}

export function flowOf(ticket: string): Flow {
  const [startedAt, , next = ''] = ticket.split('.');
  const derived = (purpose: string): string => createHmac('sha256', ticket).update(purpose).digest('base64url');
  return {
    ticket,
    startedAt: Number(startedAt),
    next: Buffer.from(next, 'base64url').toString(),
    state: derived('state'),
    nonce: derived('nonce'),
    verifier: derived('verifier'),
  };
}

/** The clock of the daemon that began it may be ahead. */
export const isCurrent = ({ startedAt }: Flow, now: Date): boolean => Math.abs(now.getTime() - startedAt) < FLOW_LIFE;
