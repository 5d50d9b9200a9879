import { channel } from 'node:diagnostics_channel';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Duration, Nested, Text } from '../../options/decorators.js';
import { milliseconds } from '../../support/time.js';
import { addressFault, NotStarted, type ActionType } from '../action.js';
import { INCIDENT_EVENTS } from '../notice.js';
import { explained, withSmtp, type SmtpError } from './smtp.js';
import { renderMail, TemplateOptions } from './template.js';

class EmailOptions {
  @Text('Who gets the mail.', { required: true, list: true, check: addressFault }) to!: string[];
  @Nested('Templates in place of the built-in ones. A single file is the HTML part.', TemplateOptions, {
    shorthand: 'html',
  })
  template: TemplateOptions = {};
  @Duration('How long a mail waits, so that the events of other runs can join it.') groupWait?: string;
  @Duration('How long one attempt may take.') timeout = '2m';
}

/** Whoever listens here sees each mail that has been handed over, as the demo's mailbox does. */
export const sentMail = channel('assay:mail');

export const NEEDS_SMTP = 'sends mail, so the config needs smtp: { url: smtp://host:587, from: assay@example.com }.';

export const bareAddress = (address: string): string => /<(.*)>/.exec(address)?.[1] ?? address;

export const email: ActionType<EmailOptions> = {
  name: 'email',
  summary: 'Sends an HTML and text mail.',
  Options: EmailOptions,
  defaultWhen: INCIDENT_EVENTS,
  isMessage: true,
  timeout: ({ timeout }) => timeout,
  groupWait: ({ groupWait }) => (groupWait ? milliseconds(groupWait) : 0),
  recipients: ({ to }) => to.map(bareAddress),
  problems: ({ template }, { smtp, baseDir }) => [
    ...(smtp ? [] : [{ path: [], message: NEEDS_SMTP }]),
    ...[template.html, template.text]
      .filter((file) => file && !existsSync(resolve(baseDir, file)))
      .map((file) => ({ path: ['template'], message: `names the file "${file}", which does not exist.` })),
  ],
  async verify(_, { smtp, signal }) {
    if (!smtp) throw new NotStarted('The config has no "smtp".');
    await withSmtp(smtp.url, signal, (transport) => transport.verify());
  },
  async deliver(notice, { to, template }, context) {
    const { smtp, id, signal, recipients = [] } = context;
    if (!smtp) throw new NotStarted('The config has no "smtp".');
    const from = bareAddress(smtp.from);
    const mail = {
      ...(await renderMail(notice, template, context)),
      from: smtp.from,
      to,
      envelope: { from, to: recipients },
      messageId: `<${id}@${from.split('@')[1]}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    };
    // It resolves even if only some of the recipients were accepted.
    const { rejectedErrors = [] } = await withSmtp(smtp.url, signal, (transport) =>
      transport.sendMail({ ...mail, signal }),
    );
    sentMail.publish(mail);
    const refusals = rejectedErrors as Required<SmtpError>[];
    return { refused: refusals.map((error) => ({ recipient: error.recipient, error: explained(error, smtp.url) })) };
  },
};
