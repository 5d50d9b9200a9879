import { connect, type Socket } from 'node:net';
import type { Transporter } from 'nodemailer';
import { codeOf, messageOf, UserError } from '../../support/errors.js';
import { isLoopback } from '../../support/loopback.js';
import { SECOND } from '../../support/time.js';
import { Permanent } from '../action.js';

export interface SmtpError {
  command?: string;
  responseCode?: number;
  recipient?: string;
}

const TIMEOUTS = { connectionTimeout: 15 * SECOND, greetingTimeout: 15 * SECOND, socketTimeout: 60 * SECOND };

/** Whether a server without TLS must be refused: a password would leave the machine, and the URL has not allowed that. */
export function requiresTls(address: string): boolean {
  const { username, password, hostname, searchParams } = new URL(address);
  if (searchParams.get('requireTLS') === 'true') return true;
  const isWaived = searchParams.get('requireTLS') === 'false' || searchParams.get('ignoreTLS') === 'true';
  // The library would follow either of these away from the host.
  const staysHere = isLoopback(hostname) && !searchParams.has('service') && !searchParams.has('proxy');
  return !!(username || password) && !staysHere && !isWaived;
}

/** Opens the socket itself, since the library cannot abort a check, and only half closes after a failure. */
export async function withSmtp<T>(
  url: string,
  signal: AbortSignal | undefined,
  use: (transport: Transporter) => Promise<T>,
): Promise<T> {
  const { createTransport } = await import('nodemailer');
  let socket: Socket | undefined;
  const transport = createTransport({
    url,
    ...TIMEOUTS,
    ...(requiresTls(url) && { requireTLS: true }),
    getSocket({ host, port, secure, localAddress }, done) {
      const opened = (socket = connect({ host, port: Number(port) || (secure ? 465 : 587), localAddress, signal }));
      const giveUp = (): unknown => opened.destroy(new Error('no answer in time'));
      opened.setTimeout(TIMEOUTS.connectionTimeout).once('timeout', giveUp).once('error', done);
      opened.once('connect', () => {
        opened.setTimeout(0).off('timeout', giveUp).off('error', done);
        // The library stops listening to it once TLS has begun.
        opened.on('error', () => undefined);
        done(null, { connection: opened });
      });
    },
  });
  try {
    return await use(transport);
  } catch (error) {
    throw explained(error as SmtpError, url);
  } finally {
    transport.close();
    socket?.destroy();
  }
}

export function explained(error: SmtpError, url: string): Error {
  const said = messageOf(error).replace(/\.$/, '');
  const server = `mail server at ${new URL(url).host}`;
  if (codeOf(error) === 'EAUTH')
    return new UserError(`The mail server refused the sign-in: ${said}. Check the user and password in smtp.url.`);
  if (error.responseCode && requiresTls(url) && /STARTTLS/.test(said))
    return new UserError(
      `The ${server} did not start TLS, so nothing was sent: ${said}. Use smtps:// if it has a port for that, or end smtp.url with ?requireTLS=false to send the password in clear.`,
    );
  if (!error.responseCode && /certificate/i.test(said))
    return new UserError(
      `The ${server} is not trusted: ${said}. Name its CA's file in NODE_EXTRA_CA_CERTS, or end smtp.url with ?tls.rejectUnauthorized=false to encrypt without checking.`,
    );
  if (!error.responseCode)
    return new UserError(`Cannot reach the ${server}: ${said}. Check that it is up, and smtp.url.`);
  const message = `The mail server refused ${error.recipient ?? 'the mail'}: ${said}.`;
  // Other refusals, such as one of the sender, hit every mail alike and end when the config is mended.
  const isFinal = error.responseCode >= 500 && (error.command === 'DATA' || error.recipient !== undefined);
  return isFinal ? new Permanent(message) : new UserError(message);
}
