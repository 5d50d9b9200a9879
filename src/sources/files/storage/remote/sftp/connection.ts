import { createConnection, type Socket } from 'node:net';
import ssh2, { type ConnectConfig, type SFTPWrapper } from 'ssh2';
import { messageOf } from '../../../../../support/errors.js';
import { spanInWords } from '../../../../../support/time.js';
import type { SftpAddress } from '../address.js';
import { socketFault } from '../retries.js';
import { Interrupted, LONGEST_SILENCE, Unusable } from '../server.js';

type Done<T> = (error?: Error | null, value?: T) => void;

/** One SFTP session. The library leaves some calls waiting for ever on a connection that has gone, and this does not. */
export class Connection {
  private readonly client = new ssh2.Client();
  private readonly socket: Socket;
  private readonly waiting = new Set<(error: unknown) => void>();
  private sftp!: SFTPWrapper;
  private fault?: Error;

  constructor(private readonly address: SftpAddress) {
    const { host, port } = address;
    this.socket = createConnection({
      host: host.replace(/^\[|\]$/g, ''),
      port,
      noDelay: true,
      timeout: LONGEST_SILENCE,
    });
    this.socket.on('timeout', () =>
      this.end(new Interrupted(`${host} was silent for ${spanInWords(LONGEST_SILENCE)}`)),
    );
    this.socket.on('error', (error) => this.end(socketFault(error, 'path')));
    this.socket.on('close', () => this.end());
    this.client.on('error', (error) => this.end(this.faultOf(error)));
  }

  get isOpen(): boolean {
    return !this.fault;
  }

  async signIn(config: ConnectConfig, signal: AbortSignal): Promise<void> {
    const { password } = config;
    // Many servers ask for a password in this way alone.
    this.client.on('keyboard-interactive', (_name, _text, _language, prompts, answer) =>
      answer(prompts.map(() => password ?? '')),
    );
    await this.call<void>((_, done) => {
      this.client.once('ready', done).connect({ ...config, sock: this.socket, tryKeyboard: !!password });
    }, signal);
    this.sftp = await this.call<SFTPWrapper>((_, done) => this.client.sftp(done), signal).catch((error: unknown) =>
      Promise.reject(this.fault ?? new Unusable(`the server offers this account no SFTP: ${messageOf(error)}.`)),
    );
    this.sftp.on('error', (error: Error) => this.end(this.faultOf(error))).on('close', () => this.end());
  }

  /** A refusal of the server has its status as `code`. */
  call<T = void>(request: (sftp: SFTPWrapper, done: Done<T>) => void, signal: AbortSignal): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      signal.throwIfAborted();
      if (this.fault) throw this.fault;
      const settle = (error: unknown, value?: T): void => {
        this.waiting.delete(settle);
        signal.removeEventListener('abort', abort);
        if (error) reject(error);
        else resolve(value as T);
      };
      const abort = (): void => settle(signal.reason);
      this.waiting.add(settle);
      signal.addEventListener('abort', abort);
      try {
        request(this.sftp, (error, value) => settle(error && this.sftp && isLoss(error) ? this.end() : error, value));
      } catch (error) {
        settle(error);
      }
    });
  }

  /** Fails every call that is waiting, and returns what with. */
  end(fault: Error = new Interrupted(`${this.address.host} closed the connection`)): Error {
    if (this.fault) return this.fault;
    this.fault = fault;
    for (const settle of this.waiting) settle(fault);
    if (this.sftp) this.client.end();
    this.socket.destroy();
    return fault;
  }

  private faultOf(error: Error & { level?: string }): Error {
    const { user, host } = this.address;
    if (error.level === 'client-authentication')
      return new Unusable(`${host} did not let ${user} in. Check the user, and "privateKey" or "password".`);
    if (error.level === 'handshake') return new Unusable(`${messageOf(error)}.`);
    return socketFault(error, 'path');
  }
}

/** Whatever the server itself answers has a status. */
const isLoss = (error: Error): boolean => typeof (error as { code?: unknown }).code !== 'number';
