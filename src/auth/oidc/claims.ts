import type { OidcOptions, RoleGroups } from '../../definitions/sign-in-options.js';
import { distinct, isRecord } from '../../support/collections.js';
import { shortened } from '../../support/wording.js';
import { ROLES, type Role } from '../roles.js';
import { folded } from '../user.repository.js';

type Claims = Record<string, unknown>;
type Reading = Pick<OidcOptions, 'groupsClaim' | 'groupsSeparator' | 'nameClaim'>;

/** What the provider says of a person. */
export interface Profile {
  /** Empty if no claim names them. */
  name: string;
  /** Their full name and address, for an admin to know them by. */
  knownAs: string;
  groups: string[];
  /** The claims for groups that did not come. */
  missing: string[];
  /** The provider has left the groups out because there are too many. */
  isOverage: boolean;
}

const LONGEST_NAME = 100;

/** A claim's own name may hold dots, as one that is an address does. */
function valueAt(claims: Claims, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  const step = (value: unknown, key: string): unknown =>
    isRecord(value) && Object.hasOwn(value, key) ? value[key] : null;
  return name.split('.').reduce(step, claims);
}

/** At many providers anyone can type in any address, so one gives access only once it is verified. */
function accessAt(claims: Claims, name: string): unknown {
  return name === 'email' && String(claims.email_verified) !== 'true' ? null : valueAt(claims, name);
}

/** One text is one group unless a separator is set: a group's own name may hold commas and spaces. */
function groupsIn(value: unknown, separator?: string): string[] {
  const items = typeof value === 'string' && separator ? value.split(separator).map((part) => part.trim()) : [value];
  return items
    .flat()
    .flatMap((item) => (typeof item === 'string' || typeof item === 'number' ? String(item) : []))
    .filter((group) => /^[^\p{Cc}\p{Cs}]+$/u.test(group));
}

/** Without what is invisible or turns the text round, with which one name could pass for another. */
function plain(value: unknown): string {
  const text = typeof value === 'string' ? value.normalize('NFKC').replace(/\s/g, ' ') : '';
  const visible = text.replace(/[\p{Cc}\p{Cs}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, '');
  return shortened(visible.replace(/ +/g, ' ').trim(), LONGEST_NAME);
}

/** Each claim is taken from the first of the sources that has it. */
export function profileOf(sources: Claims[], { groupsClaim, groupsSeparator, nameClaim }: Reading): Profile {
  const first = (name: string, read = valueAt): unknown =>
    sources.map((claims) => read(claims, name)).find((value) => value !== null && value !== undefined);
  const missing = groupsClaim.filter((name) => first(name, accessAt) === undefined);
  return {
    name: nameClaim.map((name) => plain(first(name))).find(Boolean) ?? '',
    knownAs: distinct([plain(first('name')), plain(first('email'))].filter(Boolean)).join(', '),
    groups: distinct(groupsClaim.flatMap((name) => groupsIn(first(name, accessAt), groupsSeparator))),
    missing,
    isOverage: missing.some((name) => first(`_claim_names.${name}`) || (name === 'groups' && first('hasgroups'))),
  };
}

/** The highest that any of the groups gives. */
export function roleOf(groups: string[], roles: RoleGroups): Role | undefined {
  return ROLES.findLast((role) => roles[role]?.some((group) => groups.includes(group)));
}

/** No user or token can have a name with brackets, and the number tells namesakes at the provider apart. */
export function ownName(wanted: string, taken: string[]): string {
  const [stem, known] = [plain(wanted) || 'someone', new Set(taken.map(folded))];
  let name = `${stem} (SSO)`;
  for (let number = 2; known.has(folded(name)); number++) name = `${stem} (SSO ${number})`;
  return name;
}
