import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Duration, Nested, Text } from '../../options/decorators.js';
import { codeOf, messageOf, UserError } from '../../support/errors.js';
import { milliseconds, SECOND } from '../../support/time.js';
import { addressFault, NotStarted, Permanent, type ActionType } from '../action.js';
import { INCIDENT_EVENTS } from '../notice.js';
import { renderMail, TemplateOptions } from './email-template.js';

class EmailOptions {
  @Text('Who gets the mail.', { required: true, list: true, check: addressFault }) to!: string[];
  @Nested('Templates in place of the built-in ones. A single file is the HTML part.', TemplateOptions, {
    shorthand: 'html',
  })
  template: TemplateOptions = {};
  @Duration('How long a mail waits, so that the events of other runs can join it.') groupWait?: string;
}

interface SmtpError {
  command?: string;
  responseCode?: number;
  recipient?: string;
}

const TIMEOUTS = { connectionTimeout: 15 * SECOND, greetingTimeout: 15 * SECOND, socketTimeout: 60 * SECOND };
const bareAddress = (address: string): string => /<(.*)>/.exec(address)?.[1] ?? address;

export const email: ActionType<EmailOptions> = {
  name: 'email',
  summary: 'Sends an HTML and text mail.',
  Options: EmailOptions,
  defaultWhen: INCIDENT_EVENTS,
  isMessage: true,
  groupWait: ({ groupWait }) => (groupWait ? milliseconds(groupWait) : 0),
  recipients: ({ to }) => to.map(bareAddress),
  problems: ({ template }, { smtp, baseDir }) => [
    ...(smtp
      ? []
      : [
          {
            path: [],
            message: 'sends mail, so the config needs smtp: { url: smtp://host:587, from: assay@example.com }.',
          },
        ]),
    ...[template.html, template.text]
      .filter((file) => file && !existsSync(resolve(baseDir, file)))
      .map((file) => ({ path: ['template'], message: `names the file "${file}", which does not exist.` })),
  ],
  async verify(_, { smtp }) {
    const url = smtp?.url ?? '';
    const { createTransport } = await import('nodemailer');
    await createTransport({ url, ...TIMEOUTS })
      .verify()
      .catch((error: SmtpError) => Promise.reject(explained(error, url)));
  },
  async deliver(notice, { to, template }, context) {
    const { smtp, id, recipients = [] } = context;
    if (!smtp) throw new NotStarted('The config has no "smtp".');
    const { createTransport } = await import('nodemailer');
    const from = bareAddress(smtp.from);
    const mail = {
      ...(await renderMail(notice, template, context)),
      from: smtp.from,
      to,
      envelope: { from, to: recipients },
      messageId: `<${id}@${from.split('@')[1]}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    };
    const transport = createTransport({ url: smtp.url, ...TIMEOUTS });
    try {
      // It resolves even if only some of the recipients were accepted.
      const { rejectedErrors = [] } = await transport.sendMail(mail);
      return {
        refused: (rejectedErrors as SmtpError[]).map((error) => ({
          recipient: error.recipient ?? '',
          error: explained(error, smtp.url),
        })),
      };
    } catch (error) {
      throw explained(error as SmtpError, smtp.url);
    } finally {
      transport.close();
    }
  },
};

function explained(error: SmtpError, url: string): Error {
  const said = messageOf(error).replace(/\.$/, '');
  if (codeOf(error) === 'EAUTH')
    return new UserError(`The mail server refused the sign-in: ${said}. Check the user and password in smtp.url.`);
  if (!error.responseCode)
    return new UserError(
      `Cannot reach the mail server at ${new URL(url).host}: ${said}. Check that it is up, and smtp.url.`,
    );
  const message = `The mail server refused ${error.recipient ?? 'the mail'}: ${said}.`;
  // Other refusals, such as one of the sender, hit every mail alike and end when the config is mended.
  const isFinal = error.responseCode >= 500 && (error.command === 'DATA' || error.recipient !== undefined);
  return isFinal ? new Permanent(message) : new UserError(message);
}
