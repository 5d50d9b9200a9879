import { pino, type DestinationStream, type Logger } from 'pino';
import { mapValues } from './collections.js';
import { redact } from './secrets.js';

/** JSON lines on standard error, with secrets masked. A class, so that it can be injected. */
export class Log {
  private readonly logger: Logger;

  constructor(level = 'info', destination: DestinationStream = process.stderr) {
    const formatters = { level: (label: string) => ({ level: label }) };
    this.logger = pino({ level, base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters }, destination);
  }

  info(message: string, fields: object = {}): void {
    this.write('info', message, fields);
  }

  warn(message: string, fields: object = {}): void {
    this.write('warn', message, fields);
  }

  error(message: string, fields: object = {}): void {
    this.write('error', message, fields);
  }

  private write(level: 'info' | 'warn' | 'error', message: string, fields: object): void {
    const safe = mapValues({ ...fields }, (value) => (typeof value === 'string' ? redact(value) : value));
    this.logger[level](safe, redact(message));
  }
}
