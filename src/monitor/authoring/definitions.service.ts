import { Injectable } from '@nestjs/common';
import { nameFault } from '../../definitions/bind/library.js';
import type { Listings } from '../../definitions/bind/tables.js';
import type { Config } from '../../definitions/config.js';
import { adminOnlyReason, uncoveringReason } from '../../definitions/edit/privileges.js';
import { SECTION_NOUNS, type Named } from '../../definitions/edit/references.js';
import { buildWith, buildWithWhatFits, isInFiles, type Definition } from '../../definitions/edit/with-dashboard.js';
import { SettingRepository } from '../../store/setting.repository.js';
import type { Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { Conflict, Forbidden, NotFound, UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { ConfigService } from '../config/config.service.js';
import { DefinitionVersionRepository, type NewVersion } from '../config/definition-version.repository.js';
import type { DefinitionVersion } from '../config/entities.js';
import { dashboardDefinitions, holdersOf, keyOfNamed } from '../config/versions.js';

export interface Author {
  name: string;
  isAdmin: boolean;
}

/** `body` is null to delete. */
export interface Change extends Definition {
  /** The version that the author saw; 0 if they believe that it is new. */
  basedOn: number;
  /** Its name so far, if it is being renamed. */
  was?: string;
  /** For one that is brought back after its deletion. */
  identity?: number;
  /** Whether it only follows another's new name. */
  isFollowing?: boolean;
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

  find(named: Named): Promise<DefinitionVersion | undefined> {
    return this.versions.named(named);
  }

  async require(named: Named): Promise<DefinitionVersion> {
    const found = await this.find(named);
    if (!found) throw new NotFound(`There is no ${SECTION_NOUNS[named.section]} "${named.name}".`);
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
      const holders = holdersOf(latest);
      const rows = changes.flatMap((change): NewVersion | [] => {
        const { section, name, body, was = name } = change;
        const identity = change.identity ?? holders.get(keyOfNamed({ section, name: was }))?.identity;
        return isDone(change, holders)
          ? []
          : { identity, section, name, body: body as object | null, origin: 'dashboard', author: author.name };
      });
      await versions.append(rows, this.clock.now());
      for (const { section, name, was = name } of changes)
        if (section === 'tasks' && was !== name) await moveListing(db, was, name);
    });
    await this.configs.adoptDashboard();
  }

  private checked(changes: Change[], latest: DefinitionVersion[], author: Author, isFinal: boolean): Config {
    const { files, unused } = this.configs.current;
    const holders = holdersOf(latest);
    for (const change of changes) {
      const { section, name, body, basedOn, was = name } = change;
      const [current, namesake] = [was, name]
        .map((one) => holders.get(keyOfNamed({ section, name: one })))
        .map((one) => (one?.body ? one : undefined));
      if (nameFault(name)) throw new UserError(`It ${nameFault(name)}`);
      const inFiles = [was, name].find((one) => isInFiles(files, { section, name: one }));
      if (inFiles)
        throw new Conflict(
          `"${inFiles}" is defined in ${files.locate([section, inFiles])}, and can be changed only there. You can copy it under another name.`,
        );
      if (namesake && namesake !== current)
        throw new Conflict(conflictInWords({ ...change, was: name, basedOn: 0 }, namesake));
      if (isFinal && (current?.version ?? 0) !== basedOn && !isDone(change, holders))
        throw new Conflict(conflictInWords(change, current));
      const reason = author.isAdmin ? undefined : adminOnlyReason(current?.body, body);
      if (reason) throw new Forbidden(reason);
    }
    // What the files have already broken must not stand in the way of other work.
    const setAside = new Set(unused.map(keyOfNamed));
    const replaced = new Set(changes.map(({ section, name, was = name }) => keyOfNamed({ section, name: was })));
    const current = dashboardDefinitions(latest).filter((one) => !setAside.has(keyOfNamed(one)));
    const kept = changes.filter((one) => one.body !== null && !(one.isFollowing && setAside.has(keyOfNamed(one))));
    const config = buildWith(files, [...current.filter((one) => !replaced.has(keyOfNamed(one))), ...kept]);
    const reason = !author.isAdmin && uncoveringReason(buildWithWhatFits(files, current).config, config);
    if (reason) throw new Forbidden(reason);
    return config;
  }
}

/** The tables that a task's patterns have matched stay its own, so that one which has gone is still missed. */
async function moveListing(db: Db, was: string, name: string): Promise<void> {
  const settings = new SettingRepository(db);
  const { [was]: own, ...others } = (await settings.get<Listings>('listings')) ?? {};
  await settings.set('listings', { ...others, [name]: own });
}

/** Whether it is just so already, as after a second click on Save. */
function isDone({ section, name, body, was = name }: Change, holders: Map<string, DefinitionVersion>): boolean {
  return was === name && JSON.stringify(holders.get(keyOfNamed({ section, name }))?.body) === JSON.stringify(body);
}

function conflictInWords({ name: wanted, was: name = wanted, basedOn }: Change, current?: DefinitionVersion): string {
  if (!current) return `Someone has deleted or renamed "${name}" since you opened it. Nothing was saved.`;
  return basedOn
    ? `${current.author} has changed "${name}" since you opened it; it is now at version ${current.version}. Nothing was saved.`
    : `"${name}" already exists. Choose another name.`;
}
