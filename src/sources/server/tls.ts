import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf, messageOf, UserError } from '../../support/errors.js';
import { isLoopback } from '../../support/loopback.js';

/** How to encrypt a connection to a database. */
export interface TlsPlan {
  /** Undefined for none. */
  tls?: { ca?: Buffer; cert?: Buffer; key?: Buffer; rejectUnauthorized: boolean; checksHostName: boolean };
  /** Whether plain text will do if the server has no TLS. */
  isOptional: boolean;
}

/** No host at all, or a path, is a socket. */
export const isOnThisMachine = (host: string): boolean => !host || host.startsWith('/') || isLoopback(host);

interface TlsRequest {
  mode?: string;
  /** Whether a password would leave this machine. */
  isExposed: boolean;
  files: { ca?: string; cert?: string; key?: string };
  baseDir: string;
}

/** A mode in the URL is obeyed. Without one it is as in psql, but that no password leaves the machine in clear. */
export function tlsPlanOf({ mode, isExposed, files, baseDir }: TlsRequest): TlsPlan {
  if (/^(disabled?|false|0)$/i.test(mode ?? '')) return { isOptional: false };
  const [ca, cert, key] = [files.ca, files.cert, files.key].map((file) =>
    file ? readTlsFile(resolve(baseDir, file)) : undefined,
  );
  const isStated = mode !== undefined || !!ca;
  const rejectUnauthorized = isStated && mode?.toLowerCase() !== 'no-verify';
  const checksHostName = rejectUnauthorized && !/^verify.ca$/i.test(mode ?? '');
  return { tls: { ca, cert, key, rejectUnauthorized, checksHostName }, isOptional: !isStated && !isExposed };
}

export function readTlsFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new TlsFault(
      `the URL names ${path}, which cannot be read (${codeOf(error)}). A source's paths are relative to the config.`,
    );
  }
}

export class TlsFault extends UserError {}

/** Tries the plan, and then plain text where that will do. `hasNoTls` knows the driver's way of saying so. */
export async function connectByPlan<C>(
  { tls, isOptional }: TlsPlan,
  connect: (tls: TlsPlan['tls']) => Promise<C>,
  hasNoTls: (error: unknown) => boolean,
): Promise<C> {
  try {
    return await connect(tls);
  } catch (error) {
    if (!tls || !hasNoTls(error)) throw error;
    if (isOptional) return connect(undefined);
    throw new TlsFault(
      `the server offers no TLS (${messageOf(error)}). Turn it on there, or allow plain text with sslmode=disable in the URL.`,
    );
  }
}
