import { basename } from 'node:path';
import { VERSIONED_SECTIONS } from '../../definitions/config.js';
import type { Named } from '../../definitions/edit/references.js';
import type { Definition } from '../../definitions/edit/with-dashboard.js';
import type { ConfigFiles } from '../../definitions/load/config-files.js';
import type { Section } from '../../definitions/options.js';
import type { NewVersion } from './definition-version.repository.js';
import { DefinitionVersion } from './entities.js';
import { withOwnersOf } from './kept-owners.js';

export const keyOfNamed = ({ section, name }: Named): string => `${section} ${name}`;

export function dashboardDefinitions(latest: NewVersion[]): Definition[] {
  return latest
    .filter(({ origin, body }) => origin === 'dashboard' && body)
    .map(({ section, name, body }) => ({ section, name, body }));
}

/** For each name, the definition that has it, or else the last that was deleted under it. That one returns with the name. */
export function holdersOf(latest: DefinitionVersion[]): Map<string, DefinitionVersion> {
  return new Map(
    latest.toSorted((a, b) => Number(!!a.body) - Number(!!b.body) || a.id - b.id).map((one) => [keyOfNamed(one), one]),
  );
}

/** A version of each definition that the files have added, changed, renamed or dropped. */
export function fileVersions(
  latest: DefinitionVersion[],
  shadowed: DefinitionVersion[],
  files: ConfigFiles,
  lastOwners: ReadonlyMap<number, string | undefined>,
): NewVersion[] {
  const holders = holdersOf(latest);
  const written = VERSIONED_SECTIONS.flatMap((section) =>
    Object.entries((files.written[section] ?? {}) as Section).map(([name, raw]) => ({
      section,
      name,
      body: (raw ?? {}) as Section,
    })),
  );
  const keys = new Set(written.map(keyOfNamed));
  const dropped = new Map(
    [...holders].filter(([key, { origin, body }]) => origin === 'file' && body && !keys.has(key)),
  );
  const changed = written.flatMap(({ section, name, body }): NewVersion | [] => {
    const holder = holders.get(keyOfNamed({ section, name }));
    // Its file decides what it means when it goes, so a move is a version too.
    const isInPlace =
      holder?.origin === 'file' && basename(holder.author) === basename(files.fileOf([section, name]) ?? '');
    if (isInPlace && JSON.stringify(holder.body) === JSON.stringify(body)) return [];
    const formerKey = keyOfNamed({ section, name: String(body.was) });
    const former = holder || body.was === undefined ? undefined : dropped.get(formerKey);
    if (former) dropped.delete(formerKey);
    const author = files.locate([section, name])?.replace(/:\d+$/, '') ?? 'config files';
    return { identity: (former ?? holder)?.identity, section, name, body, origin: 'file', author };
  });
  const ofDashboard = new Map(shadowed.map((one) => [one.identity, one]));
  const ended = [...dropped.values()].map(({ identity, section, name, author, body: last }): NewVersion => {
    // To take an entry out of a file deletes it. To take the whole file out only undoes its inclusion.
    const own = files.fileNames.includes(basename(author)) ? undefined : ofDashboard.get(identity);
    if (!own) return { identity, section, name, body: null, origin: 'file', author };
    const body = withOwnersOf(
      section === 'tasks' ? { owner: lastOwners.get(identity), ...last } : last,
      own.body,
    ) as object;
    // The others that return know it by the name that it had then.
    return { ...own, body, name: holders.get(keyOfNamed(own))?.body ? name : own.name, isRestored: true };
  });
  return [...changed, ...ended];
}
