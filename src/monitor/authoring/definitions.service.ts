import { Injectable } from '@nestjs/common';
import { nameFault } from '../../definitions/bind/library.js';
import type { Config } from '../../definitions/config.js';
import { adminOnlyReason, uncoveringReason } from '../../definitions/edit/privileges.js';
import type { Named } from '../../definitions/edit/references.js';
import { buildWith, buildWithWhatFits, isInFiles, type Definition } from '../../definitions/edit/with-dashboard.js';
import { Store } from '../../store/store.js';
import { Conflict, Forbidden, NotFound, UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { ConfigService } from '../config/config.service.js';
import { DefinitionVersionRepository } from '../config/definition-version.repository.js';
import type { DefinitionVersion } from '../config/entities.js';
import { dashboardDefinitions } from '../config/versions.js';

export interface Author {
  name: string;
  isAdmin: boolean;
}

/** `body` is null to delete. */
export interface Change extends Definition {
  /** The version that the author saw; 0 if they believe that it is new. */
  basedOn: number;
  /** What the author is taken to have started from, if not that version: the definition that is being renamed. */
  startedFrom?: unknown;
}

/** The versions of definitions, and the one way in which the dashboard changes them. */
@Injectable()
export class DefinitionsService {
  constructor(
    private readonly store: Store,
    private readonly versions: DefinitionVersionRepository,
    private readonly configs: ConfigService,
    private readonly clock: Clock,
  ) {}

  async all(): Promise<DefinitionVersion[]> {
    return (await this.versions.latest()).filter(({ body }) => body);
  }

  async find({ section, name }: Named): Promise<DefinitionVersion | undefined> {
    const latest = await this.versions.findOne({
      where: { section, name },
      order: { version: 'desc' },
    });
    return latest?.body ? latest : undefined;
  }

  async require(named: Named): Promise<DefinitionVersion> {
    const found = await this.find(named);
    if (!found) throw new NotFound(`There is nothing named "${named.name}" under ${named.section}.`);
    return found;
  }

  /** The config as it would be with these changes. Throws if they are not valid, or not the author's to make. */
  async preview(changes: Change[], author: Author): Promise<Config> {
    return this.checked(changes, await this.versions.latest(), author, false);
  }

  /** All or nothing. The daemon runs on the result before this returns. */
  async apply(changes: Change[], author: Author): Promise<void> {
    await this.store.transaction(async (db) => {
      const versions = new DefinitionVersionRepository(db);
      await versions.lock();
      const latest = await versions.latest();
      this.checked(changes, latest, author, true);
      const signed = { origin: 'dashboard' as const, author: author.name, createdAt: this.clock.now() };
      const rows = changes.flatMap(({ section, name, body }) => {
        const before = latest.find((version) => version.section === section && version.name === name);
        if (JSON.stringify(before?.body) === JSON.stringify(body)) return [];
        return { section, name, body: body as object | null, version: (before?.version ?? 0) + 1, ...signed };
      });
      await versions.insertAll(rows);
    });
    await this.configs.adoptDashboard();
  }

  private checked(changes: Change[], latest: DefinitionVersion[], author: Author, isFinal: boolean): Config {
    const { files, unused } = this.configs.current;
    for (const change of changes) {
      const { section, name, body, basedOn } = change;
      const current = latest.find((version) => version.section === section && version.name === name && version.body);
      if (nameFault(name)) throw new UserError(`It ${nameFault(name)}`);
      if (isInFiles(files, change))
        throw new Conflict(
          `"${name}" is defined in ${files.locate([section, name])}, and can be changed only there. You can copy it under another name.`,
        );
      if (isFinal && (current?.version ?? 0) !== basedOn) throw new Conflict(conflictInWords(change, current));
      const reason = author.isAdmin ? undefined : adminOnlyReason(change.startedFrom ?? current?.body, body);
      if (reason) throw new Forbidden(reason);
    }
    const isAmong = (list: Named[], definition: Named): boolean =>
      list.some(({ section, name }) => section === definition.section && name === definition.name);
    // What the files have already broken must not stand in the way of other work.
    const current = dashboardDefinitions(latest).filter((definition) => !isAmong(unused, definition));
    const others = current.filter((definition) => !isAmong(changes, definition));
    const config = buildWith(files, [...others, ...changes.filter(({ body }) => body !== null)]);
    const reason = !author.isAdmin && uncoveringReason(buildWithWhatFits(files, current).config, config);
    if (reason) throw new Forbidden(reason);
    return config;
  }
}

function conflictInWords({ name, basedOn }: Change, current?: DefinitionVersion): string {
  if (!current) return `Someone has deleted or renamed "${name}" since you opened it. Nothing was saved.`;
  return basedOn
    ? `${current.author} has changed "${name}" since you opened it; it is now at version ${current.version}. Nothing was saved.`
    : `"${name}" already exists. Choose another name.`;
}
