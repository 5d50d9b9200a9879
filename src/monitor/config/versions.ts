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
  const latest = new Map(stored.map((version) => [JSON.stringify([version.section, version.name]), version]));
  const changes: Omit<DefinitionVersion, 'id'>[] = [];
  const change = (section: string, name: string, body: object | null, before?: DefinitionVersion): number =>
    changes.push({
      section,
      name,
      body,
      version: (before?.version ?? 0) + 1,
      origin: 'file',
      author: files.locate([section, name])?.replace(/:\d+$/, '') ?? 'config files',
      createdAt: now,
    });

  for (const section of VERSIONED_SECTIONS) {
    for (const [name, raw] of Object.entries((files.written[section] ?? {}) as Section)) {
      const key = JSON.stringify([section, name]);
      const before = latest.get(key);
      const body = (raw ?? {}) as object;
      latest.delete(key);
      if (before?.origin !== 'file' || JSON.stringify(before.body) !== JSON.stringify(body))
        change(section, name, body, before);
    }
  }
  for (const gone of latest.values())
    if (gone.origin === 'file' && gone.body) change(gone.section, gone.name, null, gone);
  return changes;
}
