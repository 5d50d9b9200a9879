import { UserError } from '../../../../../support/errors.js';
import { Denied } from '../../../../faults.js';
import { Interrupted, Unusable } from '../server.js';

/** An answer that is not a success. */
export interface Refusal {
  status: number;
  /** It may quote the request with its token, so only a code, a region and a right are taken from it. */
  body: string;
  /** Where the bucket is, by the answer's headers. */
  region?: string;
}

export interface Attempted {
  verb: keyof typeof RIGHTS;
  /** As a URL. */
  what: string;
  host: string;
  /** The one that the request was signed for. */
  region: string;
  isSigned: boolean;
}

const RIGHTS = { list: 's3:ListBucket', read: 's3:GetObject', write: 's3:PutObject' };

const KEYS = 'Check "accessKey" and "secretKey".';
export const NO_KEY =
  'No key was given: set "accessKey" and "secretKey", or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.';
const MENDS: Record<string, string> = {
  InvalidAccessKeyId: KEYS,
  SignatureDoesNotMatch: KEYS,
  ExpiredToken: 'The temporary key has expired. Renew it.',
  TokenRefreshRequired: 'The temporary key has expired. Renew it.',
  InvalidToken: 'Check "sessionToken".',
  RequestTimeTooSkewed: "Set this machine's clock.",
  NoSuchBucket: 'Check the bucket in "path".',
  // The server has taken the bucket's name in the path for a key.
  NoSuchKey: 'Leave the bucket\'s name out of "endpoint".',
  AuthorizationHeaderMalformed: 'Check "region".',
};

export function faultOfRefusal({ status, body, region: inHeader }: Refusal, attempted: Attempted): Error {
  const { verb, what, host, isSigned } = attempted;
  const [code = '', inBody] = ['Code', 'Region'].map((name) => new RegExp(`<${name}>([\\w.-]{1,60})<`).exec(body)?.[1]);
  const answered = `${host} answered ${status}${code && ` ${code}`}`;
  const region = inBody ?? inHeader;
  if ((status >= 500 && status !== 501) || status === 429 || status === 408 || code === 'RequestTimeout')
    return new Interrupted(answered);
  if (status <= 400 && region && region !== attempted.region)
    return new Unusable(`the bucket is in the region ${region}. Set "region" to that.`);
  if (Object.hasOwn(MENDS, code)) return new Unusable(`${answered}. ${MENDS[code]}`);
  if (code === 'InvalidObjectState') return new UserError(`${what} is archived. Restore it, or leave it out.`);
  if (status === 401 || status === 403) {
    const right = /kms:(Decrypt|GenerateDataKey)/.exec(body)?.[0] ?? RIGHTS[verb];
    const mend = isSigned ? `Grant the key ${right}.` : NO_KEY;
    return new Denied(`Assay may not ${verb} ${what}: ${answered}. ${mend}`);
  }
  if (status < 400) return new Unusable(`${answered}. Redirects are not followed: check "endpoint" and "region".`);
  if (!code) return new Unusable(`${answered}, and not as S3 does. ${isSigned ? 'Check "endpoint".' : NO_KEY}`);
  return new UserError(`Assay could not ${verb} ${what}: ${answered}.`);
}
