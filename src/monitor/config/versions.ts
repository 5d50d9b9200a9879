import { VERSIONED_SECTIONS } from '../../definitions/config.js';
import type { Definition } from '../../definitions/edit/with-dashboard.js';
import type { Section } from '../../definitions/options.js';
import { insertAll, select, type Db } from '../../store/sql.js';
import type { DefinitionVersion } from '../entities.js';

export function latestVersions(db: Db): Promise<DefinitionVersion[]> {
  return select(
    db,
    'select distinct on (section, name) * from definition_versions order by section, name, version desc',
  );
}

export function dashboardDefinitions(latest: DefinitionVersion[]): Definition[] {
  return latest
    .filter(({ origin, body }) => origin === 'dashboard' && body)
    .map(({ section, name, body }) => ({ section, name, body }) as Definition);
}

export async function lastDashboardEdit(db: Db): Promise<number> {
  return (
    (
      await select<{ id: number | null }>(
        db,
        "select max(id) as id from definition_versions where origin = 'dashboard'",
      )
    )[0]?.id ?? 0
  );
}

/** Stores a version of each definition that the files have added, changed or dropped. */
export async function recordFileVersions(
  db: Db,
  written: Section,
  authorOf: (path: string[]) => string,
  now: Date,
): Promise<void> {
  const latest = new Map(
    (await latestVersions(db)).map((version) => [JSON.stringify([version.section, version.name]), version]),
  );
  const changes: Omit<DefinitionVersion, 'id'>[] = [];
  const change = (section: string, name: string, body: object | null, before?: DefinitionVersion): number =>
    changes.push({
      section,
      name,
      body,
      version: (before?.version ?? 0) + 1,
      origin: 'file',
      author: authorOf([section, name]),
      createdAt: now,
    });

  for (const section of VERSIONED_SECTIONS) {
    for (const [name, raw] of Object.entries((written[section] ?? {}) as Section)) {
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
  await insertAll(db, 'definition_versions', changes);
}
