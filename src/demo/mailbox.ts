import type { AddressInfo } from 'node:net';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import type { Clock } from '../support/time.js';

export interface Mail {
  id: number;
  at: Date;
  to: string;
  subject: string;
  html: string;
}

/** A real SMTP server on loopback that keeps what it gets. */
export class Mailbox {
  readonly mails: Mail[] = [];
  private readonly server: SMTPServer;

  constructor(clock: Clock) {
    this.server = new SMTPServer({
      disabledCommands: ['AUTH', 'STARTTLS'],
      disableReverseLookup: true,
      closeTimeout: 100,
      onData: (stream, { envelope }, done) => {
        simpleParser(stream).then(({ subject = '', html }) => {
          const to = envelope.rcptTo.map(({ address }) => address).join(', ');
          this.mails.push({ id: this.mails.length + 1, at: clock.now(), to, subject, html: html || '' });
          done();
        }, done);
      },
    });
  }

  /** Returns its URL. */
  async open(): Promise<string> {
    await new Promise<void>((resolve) => this.server.listen(0, '127.0.0.1', resolve));
    return `smtp://127.0.0.1:${(this.server.server.address() as AddressInfo).port}`;
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.server.close(() => resolve()));
  }
}
