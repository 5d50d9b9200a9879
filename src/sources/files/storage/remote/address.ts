import { unescape } from 'node:querystring';

export interface S3Address {
  scheme: 's3';
  bucket: string;
  /** A key or the start of keys, with no slash at either end. */
  path: string;
}

export interface SftpAddress {
  scheme: 'sftp';
  user: string;
  password: string;
  host: string;
  port: number;
  /** From the root if it starts with a slash, and otherwise from where the account starts. */
  path: string;
}

export type Address = S3Address | SftpAddress;

const URL_PARTS = /^([a-z][a-z\d+.-]+):\/\/([^/]*)(.*?)\/*$/is;

export const isRemote = (path: string): boolean => URL_PARTS.test(path);

/** Undefined for a path of this machine, and for a URL that `addressFault` would refuse. */
export function addressOf(url: string): Address | undefined {
  const [, scheme = '', authority = '', path = ''] = URL_PARTS.exec(url) ?? [];
  if (/\/\.\.?(\/|$)/.test(path)) return undefined;
  // As in AWS's own tools, a key is written as it is, without escapes.
  if (scheme.toLowerCase() === 's3')
    return /^[a-z\d][\w.-]*$/i.test(authority) ? { scheme: 's3', bucket: authority, path: path.slice(1) } : undefined;
  if (scheme.toLowerCase() !== 'sftp' || /[?#]/.test(authority) || !URL.canParse(`sftp://${authority}`))
    return undefined;
  const { username, password, hostname, port } = new URL(`sftp://${authority}`);
  if (!username || !/^([\w.-]+|\[.+\])$/.test(hostname)) return undefined;
  return {
    scheme: 'sftp',
    user: unescape(username),
    password: unescape(password),
    host: hostname.toLowerCase(),
    port: Number(port || 22),
    path: path ? unescape(path).replace(/^\/~(\/|$)/, '') : url.endsWith('/') ? '/' : '',
  };
}

/** The URL itself is never repeated: it may hold a password. */
export function addressFault(path: string): string | undefined {
  if (!isRemote(path) || addressOf(path)) return undefined;
  if (/^s3:/i.test(path)) return 'must look like s3://bucket/prefix. The server goes in "endpoint".';
  if (/^sftp:/i.test(path))
    return 'must look like sftp://user@host:port/folder. In a user or password, write @ / # ? % as %40 %2F %23 %3F %25.';
  return 'must be a path, or start with s3:// or sftp://.';
}

/** As a URL without the password. */
export function addressInWords(address: Address): string {
  if (address.scheme === 's3') return `s3://${address.bucket}${address.path && '/'}${address.path}`;
  const { user, host, port, path } = address;
  return `sftp://${user}@${host}${port === 22 ? '' : `:${port}`}${!path || path.startsWith('/') ? '' : '/~/'}${path}`;
}

/** What the paths of everything in a folder start with. */
export const startOf = (folder: string): string => (!folder || folder.endsWith('/') ? folder : `${folder}/`);
