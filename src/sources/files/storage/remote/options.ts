import { Text } from '../../../../options/decorators.js';
import type { OptionsClass } from '../../../../options/registry.js';
import { plaintextFault } from '../../../../support/http.js';
import { addressOf } from './address.js';
import { fingerprintIn } from './sftp/host-key.js';

/** Where files lie, and how to get at them. Empty text, as from `${NAME:-}`, is no value. */
export interface StorageOptions {
  path: string;
  region?: string;
  endpoint?: string;
  accessKey?: string;
  secretKey?: string;
  sessionToken?: string;
  privateKey?: string;
  passphrase?: string;
  password?: string;
  hostKey?: string[];
}

function endpointFault(endpoint: string): string | undefined {
  const isValid = !endpoint || (/^https?:\/\/[^@?]+$/.test(endpoint) && URL.canParse(endpoint));
  return isValid ? undefined : 'must look like https://host:port, without a user or password.';
}

const DECORATORS = {
  s3: {
    region: Text("The bucket's region.", {
      check: (region) => (/^[\w-]*$/.test(region) ? undefined : 'must be a region such as eu-west-1.'),
    }),
    endpoint: Text("The address of S3-compatible storage that is not AWS's.", { check: endpointFault }),
    accessKey: Text('The id of the access key. The default is AWS_ACCESS_KEY_ID.'),
    secretKey: Text('The secret of the access key. The default is AWS_SECRET_ACCESS_KEY.'),
    sessionToken: Text('The token that goes with a temporary access key.'),
  },
  sftp: {
    privateKey: Text("The file of the SFTP account's private key, or the key itself."),
    passphrase: Text('What the private key is encrypted with.'),
    password: Text("The SFTP account's password."),
    hostKey: Text("The fingerprint of the SFTP server's key, as SHA256:..., or the public key itself.", {
      list: true,
      check: (key) =>
        fingerprintIn(key)
          ? undefined
          : 'must be a fingerprint such as SHA256:..., or a key such as ssh-ed25519 AAAA....',
    }),
  },
};

/** Sources and `file` actions reach a server with the same options. */
export function TakesStorageOptions(target: OptionsClass): void {
  for (const [key, decorate] of Object.entries({ ...DECORATORS.s3, ...DECORATORS.sftp }))
    decorate(target.prototype as object, key);
}

export function storageConflicts(options: StorageOptions): string[] {
  const address = addressOf(options.path);
  const misplaced = Object.entries(DECORATORS).flatMap(([scheme, own]) =>
    Object.keys(own)
      .filter((key) => scheme !== address?.scheme && options[key as keyof StorageOptions])
      .map((key) => `has "${key}", which is for a "path" that starts with ${scheme}://.`),
  );
  if (misplaced.length || !address) return misplaced;
  if (address.scheme === 's3') return s3Conflicts(options);
  const { privateKey, password, passphrase } = options;
  if (!privateKey && !password && !address.password) return ['needs "privateKey" or "password".'];
  return passphrase && !privateKey ? ['has "passphrase" without "privateKey". The account\'s own is "password".'] : [];
}

function s3Conflicts({ region, endpoint, accessKey, secretKey, sessionToken }: StorageOptions): string[] {
  const inClear = endpoint && sessionToken && plaintextFault(endpoint, 'the session token');
  return [
    !region && !endpoint && 'needs "region" for a bucket at AWS, or "endpoint" for one elsewhere.',
    (!accessKey !== !secretKey || (sessionToken && !accessKey)) && 'needs both "accessKey" and "secretKey".',
    inClear && `has an "endpoint" that ${inClear}`,
  ].filter((fault): fault is string => !!fault);
}

/** Whether `privateKey` is the key itself, in OpenSSH's or PuTTY's format, and not the name of its file. */
export const isKeyText = (privateKey: string): boolean => /PRIVATE KEY-----|^\s*PuTTY-User-Key-File/.test(privateKey);
