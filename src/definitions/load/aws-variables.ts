import type { Path, Problem } from '../../options/read.js';
import { addressOf } from '../../sources/files/storage/remote/address.js';
import type { Section } from '../options.js';
import type { Environment } from './environment.js';

const firstSet = (environment: Environment, ...names: string[]): string | undefined =>
  names.find((name) => environment[name]);

/** For each option of a bucket, the variable of AWS's own tools that gives it here. */
export function awsVariablesIn(environment: Environment): Record<string, string | undefined> {
  const hasKey = !!environment.AWS_ACCESS_KEY_ID;
  return {
    region: firstSet(environment, 'AWS_REGION', 'AWS_DEFAULT_REGION'),
    endpoint: firstSet(environment, 'AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL'),
    accessKey: hasKey ? 'AWS_ACCESS_KEY_ID' : undefined,
    secretKey: hasKey ? 'AWS_SECRET_ACCESS_KEY' : undefined,
    sessionToken: hasKey ? firstSet(environment, 'AWS_SESSION_TOKEN') : undefined,
  };
}

/** Gives a source or action in a bucket the region and the key that it does not state. Only the config names a server. */
export function withAwsVariables(entry: Section, environment: Environment, path: Path, problems: Problem[]): Section {
  if (typeof entry.path !== 'string' || addressOf(entry.path)?.scheme !== 's3') return entry;
  const { endpoint, region, ...key } = awsVariablesIn(environment);
  if (endpoint && entry.endpoint === undefined)
    problems.push({
      path,
      message: `has no "endpoint", though ${endpoint} is set. Write endpoint: '\${${endpoint}}', or endpoint: '' for AWS itself.`,
    });
  const hasOwnKey = Object.keys(key).some((option) => entry[option] !== undefined);
  const defaults = Object.entries({ region, ...(!hasOwnKey && key) }).flatMap(([option, name]) =>
    name ? [[option, environment[name]] as const] : [],
  );
  return { ...Object.fromEntries(defaults), ...entry };
}
