import { sentMail } from '../actions/email/email.js';
import type { Clock } from '../support/time.js';

/** With this address, the mail library composes each mail and connects to nothing. */
export const NO_MAIL_SERVER = 'smtp://127.0.0.1?jsonTransport=true';

interface Mail {
  to: string[];
  subject: string;
  html: string;
}

/** Keeps the mails that this process sends. */
export class Mailbox {
  readonly mails: (Mail & { id: number; at: Date })[] = [];

  constructor(clock: Clock) {
    sentMail.subscribe((mail) => this.mails.push({ ...(mail as Mail), id: this.mails.length + 1, at: clock.now() }));
  }
}
