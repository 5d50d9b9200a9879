import { distinct } from '../../support/collections.js';
import { InvalidInput } from '../../support/errors.js';

const GROUP = /^[^"\p{Cc}\p{Cs}]{1,200}$/u;
const MOST_GROUPS = 100;

/** As a form shows them. A directory's names may hold commas, and then stand in quotes. */
export const groupLine = (groups: string[]): string =>
  groups.map((group) => (group.includes(',') ? `"${group}"` : group)).join(', ');

const inLine = (line: string): string[] =>
  (line.match(/(?:"[^"]*"|[^,])+/g) ?? []).map((part) => part.trim().replace(/^"(.*)"$/, '$1')).filter(Boolean);

/** Reads a list, or a form's line. Undefined if none was sent, which is not the same as an empty one. */
export function groupsIn(sent: unknown): string[] | undefined {
  if (sent === undefined) return undefined;
  const groups: unknown = typeof sent === 'string' ? inLine(sent) : sent;
  const isName = (group: unknown): group is string =>
    typeof group === 'string' && GROUP.test(group) && group === group.trim();
  if (Array.isArray(groups) && groups.length <= MOST_GROUPS && groups.every(isName)) return distinct(groups);
  throw new InvalidInput(
    'groups',
    `Give a list of up to ${MOST_GROUPS} groups. A name has up to 200 characters, with no double quote in it and no space around it.`,
  );
}
