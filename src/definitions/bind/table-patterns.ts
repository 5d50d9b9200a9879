import type { ListedTable } from '../../sources/source.js';
import { globMatcher } from '../../support/glob.js';
import type { Task } from '../config.js';

const isExclusion = (entry: string): boolean => entry.startsWith('!');
export const isPattern = (entry: string): boolean => /[*?]/.test(entry);

/** The entries of `tables` that name tables. Exclusions by themselves are taken from all of them. */
export function inclusionsOf(entries: string[]): string[] {
  const inclusions = entries.filter((entry) => !isExclusion(entry));
  return inclusions.length || !entries.length ? inclusions : ['**'];
}

export const patternsAmong = (entries: string[]): string[] => inclusionsOf(entries).filter(isPattern);
export const namesAmong = (entries: string[]): string[] => inclusionsOf(entries).filter((entry) => !isPattern(entry));

const exclusionsOf = (entries: string[]): string[] => entries.filter(isExclusion);

export function matcherOf(entry: string): (name: string) => boolean {
  if (!isPattern(entry)) return (name) => name === entry;
  const matches = globMatcher(entry);
  // A table with a dot in its name is listed in quotes.
  return (name) => matches(name) || (name.includes('"') && matches(name.replaceAll('"', '')));
}

/** What a pattern calls each of the tables that it matches. */
export function namesMatching(pattern: string, listed: ListedTable[]): string[] {
  const names = listed.flatMap(({ qualified, plain }) => (pattern.includes('.') ? qualified : (plain ?? [])));
  const matches = matcherOf(pattern);
  return names.filter((name) => matches(name));
}

/** An exclusion holds wherever it stands in the list, and whether or not it names the schema. */
export function excluderOf(entries: string[], listed: ListedTable[], hasSchemas: boolean): (name: string) => boolean {
  const matchers = exclusionsOf(entries).map((entry) => matcherOf(entry.slice(1)));
  const qualifiedNames = new Map(listed.map(({ plain, qualified }) => [plain, qualified]));
  return (name) => {
    const spellings = [
      name,
      qualifiedNames.get(name) ?? name,
      hasSchemas ? name.replace(/^("[^"]*"|[^."]*)\./, '') : name,
    ];
    const unquoted = hasSchemas ? spellings.map((spelling) => spelling.replaceAll('"', '')) : [];
    return matchers.some((matches) => [...spellings, ...unquoted].some((spelling) => matches(spelling)));
  };
}

/** Whether one of a task's `tables` may become a task of that name. */
export function mayGive({ name, options: { tables = [] } }: Task, wanted: string): boolean {
  if (!wanted.startsWith(`${name}.`)) return false;
  const table = wanted.slice(name.length + 1);
  return inclusionsOf(tables).some((entry) => matcherOf(entry)(table)) && !excluderOf(tables, [], false)(table);
}
