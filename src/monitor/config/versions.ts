import { VERSIONED_SECTIONS } from '../../definitions/config.js';
import type { Definition } from '../../definitions/edit/with-dashboard.js';
import type { ConfigFiles } from '../../definitions/load/config-files.js';
import type { Section } from '../../definitions/options.js';
import type { DefinitionVersion } from './entities.js';

export function dashboardDefinitions(latest: DefinitionVersion[]): Definition[] {
  return latest
    .filter(({ origin, body }) => origin === 'dashboard' && body)
    .map(({ section, name, body }) => ({ section, name, body }) as Definition);
}

/** A version of each definition that the files have added, changed or dropped. */
export function fileVersions(
  stored: DefinitionVersion[],
  files: ConfigFiles,
  now: Date,
): Omit<DefinitionVersion, 'id'>[] {
  const keyOf = ({ section, name }: { section: string; name: string }): string => JSON.stringify([section, name]);
  const latest = new Map(stored.map((version) => [keyOf(version), version]));
  const written = VERSIONED_SECTIONS.flatMap((section) =>
    Object.entries((files.written[section] ?? {}) as Section).map(([name, raw]) => ({
      section,
      name,
      body: raw ?? {},
    })),
  );
  const keys = new Set(written.map(keyOf));
  const dropped = stored.filter((one) => one.origin === 'file' && !keys.has(keyOf(one)));
  return [...written, ...dropped.map((one) => ({ ...one, body: null }))].flatMap(({ section, name, body }) => {
    const before = latest.get(keyOf({ section, name }));
    if (before?.origin === 'file' && JSON.stringify(before.body) === JSON.stringify(body)) return [];
    const author = files.locate([section, name])?.replace(/:\d+$/, '') ?? 'config files';
    return { section, name, body, version: (before?.version ?? 0) + 1, origin: 'file', author, createdAt: now };
  });
}
