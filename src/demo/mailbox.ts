import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { sentMail } from '../actions/email/email.js';
import type { Clock } from '../support/time.js';

interface Mail {
  to: string[];
  subject: string;
  html: string;
}

/** Just enough SMTP to take a mail and drop it. */
function agreeToAll(socket: Socket): void {
  let isInData = false;
  socket.write('220 Assay demo\r\n');
  createInterface({ input: socket, crlfDelay: Infinity })
    .on('error', () => undefined)
    .on('line', (line) => {
      if (isInData && line !== '.') return;
      isInData = line === 'DATA';
      socket.write(isInData ? '354 Go on\r\n' : '250 OK\r\n');
    });
}

/** Keeps each mail that this process sends, as it was before it was encoded. */
export class Mailbox {
  readonly mails: (Mail & { id: number; at: Date })[] = [];
  private readonly server = createServer(agreeToAll).unref();

  constructor(clock: Clock) {
    sentMail.subscribe((mail) => this.mails.push({ ...(mail as Mail), id: this.mails.length + 1, at: clock.now() }));
  }

  /** Returns the URL of a server on loopback to send them to. */
  async open(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `smtp://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }
}
