import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { cleanUp } from './cleanup.js';

const refusal = (responseCode) => Object.assign(new Error('Not now'), { responseCode });

/** A real SMTP server that can be made to refuse, hang and go away. */
export class MailServer {
  mails: { subject: string; text: string; html: string; to: string[]; messageId: string; headers: string[] }[] = [];
  /** The answer for a recipient's address, such as 450. */
  refuse: Record<string, number> = {};
  /** `swallow` takes the mail and never confirms it. */
  mode: 'up' | 'fail' | 'hang' | 'swallow' = 'up';
  /** Each password that was presented, and whether TLS covered it. */
  signIns: { password: string; secure: boolean }[] = [];
  port = 0;
  private server?: SMTPServer;

  /** `options` are those of smtp-server. If they enable AUTH, the password is `p@ss word`. */
  constructor(private readonly options = {}) {}

  static async start(options = {}) {
    const mail = new MailServer(options);
    await mail.up();
    cleanUp(() => mail.down());
    return mail;
  }

  get smtp() {
    return { url: `smtp://127.0.0.1:${this.port}`, from: 'assay@example.com' };
  }

  get subjects() {
    return this.mails.map(({ subject }) => subject);
  }

  async up() {
    const server = new SMTPServer({
      disabledCommands: ['AUTH', 'STARTTLS'],
      disableReverseLookup: true,
      closeTimeout: 10,
      ...this.options,
      onAuth: ({ username, password }, { secure }, done) => {
        this.signIns.push({ password, secure });
        done(password === 'p@ss word' ? null : refusal(535), { user: username });
      },
      onMailFrom: (_address, _session, done) =>
        this.mode === 'hang'
          ? setTimeout(() => done(refusal(421)), 3000).unref()
          : done(this.mode === 'fail' ? refusal(451) : undefined),
      onRcptTo: ({ address }, _session, done) => done(this.refuse[address] ? refusal(this.refuse[address]) : undefined),
      onData: (stream, { envelope }, done) =>
        void simpleParser(stream).then((mail) => {
          const to = envelope.rcptTo.map(({ address }) => address);
          const headers = mail.headerLines.map(({ key }) => key);
          this.mails.push({
            subject: mail.subject!,
            text: mail.text!,
            html: mail.html as string,
            to,
            messageId: mail.messageId!,
            headers,
          });
          if (this.mode === 'swallow') setTimeout(() => done(refusal(421)), 3000).unref();
          else done();
        }, done),
    });
    server.on('error', () => undefined);
    await new Promise<void>((resolve) => server.listen(this.port, '127.0.0.1', resolve));
    this.port = (server.server.address() as { port: number }).port;
    this.server = server;
  }

  async down() {
    const { server } = this;
    this.server = undefined;
    if (server) await new Promise<void>((resolve) => server.close(() => resolve()));
  }
}
