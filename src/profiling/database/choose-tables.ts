import { excluderOf, inclusionsOf, isPattern, namesMatching } from '../../definitions/bind/table-patterns.js';
import type { ListedTable } from '../../sources/source.js';
import { distinct } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { didYouMean } from '../../support/wording.js';

/** Assay's own store may be in the same database, and its schema for editors in the same folder. */
const ownOf = (listed: ListedTable[]): RegExp =>
  listed.some(({ qualified }) => qualified === 'assay.check_versions') ? /^assay\./ : /(^|\/)assay\.schema\.json$/;

/** The tables that patterns stand for, as in a task's `tables`, each by its shortest name. No pattern stands for all. */
export function chooseTables(patterns: string[], listed: ListedTable[], hasSchemas: boolean): string[] {
  const own = ownOf(listed);
  const all = listed.filter(({ qualified }) => !own.test(qualified));
  const shortest = new Map(all.map(({ qualified, plain }) => [qualified, plain ?? qualified]));
  const known = new Set([...shortest].flat());
  const isExcluded = excluderOf(patterns, all, hasSchemas);
  const names = inclusionsOf(patterns.length ? patterns : ['**']).flatMap((entry) => {
    if (isPattern(entry)) return namesMatching(entry, all);
    return known.has(entry) ? entry : [];
  });
  return distinct(names.filter((name) => !isExcluded(name)).map((name) => shortest.get(name) ?? name));
}

export function requireMatches(patterns: string[], listed: ListedTable[], hasSchemas: boolean): void {
  const idle = patterns.find((entry) => !entry.startsWith('!') && !chooseTables([entry], listed, hasSchemas).length);
  if (idle === undefined) return;
  const names = listed.map(({ qualified, plain }) => (idle.includes('.') ? qualified : (plain ?? qualified)));
  throw new UserError(
    `No table matches "${idle}". ${names.length ? didYouMean(idle, names) : 'The account sees none.'}`,
  );
}

/** The listed tables that tasks on these read. A name with a date stands for every day, and a folder for its files. */
export function tablesAmong(named: string[], listed: ListedTable[], hasSchemas: boolean): string[] {
  const entries = named.flatMap((name) => {
    const everyDay = name.replace(/\{date[^}]*\}/g, '*');
    return hasSchemas ? everyDay : [everyDay.replace(/^\.\//, ''), `${everyDay}/**`];
  });
  return entries.length ? chooseTables(entries, listed, hasSchemas) : [];
}
