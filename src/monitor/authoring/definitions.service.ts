import { Injectable } from '@nestjs/common';
import { nameFault } from '../../definitions/bind/library.js';
import type { Listings } from '../../definitions/bind/tables.js';
import type { Config } from '../../definitions/config.js';
import { adminOnlyReason, uncoveringReason } from '../../definitions/edit/privileges.js';
import { SECTION_NOUNS, type Named } from '../../definitions/edit/references.js';
import { buildWith, buildWithWhatFits, isInFiles } from '../../definitions/edit/with-dashboard.js';
import { SettingRepository } from '../../store/setting.repository.js';
import type { Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { attemptNow, Conflict, Forbidden, NotFound, UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { bodyAsSeen } from '../config/access/bodies.js';
import type { Viewer } from '../config/access/view.js';
import { ConfigService } from '../config/config.service.js';
import {
  DefinitionVersionRepository,
  type NewVersion,
  type VersionPair,
} from '../config/definition-version.repository.js';
import type { DefinitionVersion } from '../config/entities.js';
import { dashboardDefinitions, holdersOf, keyOfNamed } from '../config/versions.js';
import type { Change } from './change.js';
import { faultAsSeen, nameIsTaken } from './limits/faults.js';
import { admitted, refuseOverreach } from './limits/limits.js';

export interface Author extends Viewer {
  name: string;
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

  async all(viewer: Viewer): Promise<DefinitionVersion[]> {
    return this.asSeen(
      (await this.versions.latest()).filter(({ body }) => body),
      viewer,
    );
  }

  async find(named: Named, viewer: Viewer): Promise<DefinitionVersion | undefined> {
    return this.asSeen([await this.versions.named(named)], viewer)[0];
  }

  /** One version, of any age. */
  async version(id: number, viewer: Viewer): Promise<DefinitionVersion | undefined> {
    return this.asSeen([await this.versions.findOneBy({ id })], viewer)[0];
  }

  async lastOf(identity: number, viewer: Viewer): Promise<DefinitionVersion | undefined> {
    return this.asSeen([await this.versions.lastOf(identity)], viewer)[0];
  }

  async log(filter: Partial<Named>, viewer: Viewer, limit: number, offset: number): Promise<VersionPair[]> {
    const { access } = this.configs.seenBy(viewer);
    const pairs = await this.versions.log(filter, access.definitions.seen, limit, offset);
    return this.asSeen(pairs, viewer).map((pair) => ({
      ...pair,
      before: bodyAsSeen(pair.section, pair.before, access),
    }));
  }

  async require(named: Named, viewer: Viewer): Promise<DefinitionVersion> {
    const found = await this.find(named, viewer);
    if (!found) throw new NotFound(`There is no ${SECTION_NOUNS[named.section]} "${named.name}".`);
    return found;
  }

  /** The config as it would be with these changes. Throws if they are not valid, or not the author's to make. */
  async preview(changes: Change[], author: Author): Promise<Config> {
    await this.catchUp();
    return this.checked(changes, await this.versions.latest(), author, false).config;
  }

  /** All or nothing. The daemon runs on the result before this returns. */
  async apply(wanted: Change[], author: Author): Promise<void> {
    await this.catchUp();
    await this.store.transaction(async (db) => {
      const versions = new DefinitionVersionRepository(db);
      await versions.lock();
      const latest = await versions.latest();
      const { changes } = this.checked(wanted, latest, author, true);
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

  /** Every version that leaves here passes this. */
  private asSeen<V extends DefinitionVersion>(versions: (V | null | undefined)[], viewer: Viewer): V[] {
    const { access } = this.configs.seenBy(viewer);
    return versions.flatMap((one) =>
      one && access.definitions.of(one.identity) !== 'none'
        ? { ...one, body: bodyAsSeen(one.section, one.body, access) }
        : [],
    );
  }

  /** Another replica may just have given a definition to a team. */
  private async catchUp(): Promise<void> {
    if (this.configs.current.guards.teams.size) await this.configs.catchUpOnEdits();
  }

  private checked(
    wanted: Change[],
    latest: DefinitionVersion[],
    author: Author,
    isFinal: boolean,
  ): { changes: Change[]; config: Config } {
    const { files, unused, lastEdit } = this.configs.current;
    const seen = this.configs.seenBy(author);
    if (
      seen.access.isLimited &&
      latest.some(({ id, origin, isRestored }) => origin === 'dashboard' && !isRestored && id > lastEdit)
    )
      throw new Conflict('Someone else is saving at this very moment. Nothing was saved. Try again.');
    const holders = holdersOf(latest);
    const changes = wanted.map((change) => admitted(change, holders, seen));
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
    const built = attemptNow(() =>
      buildWith(files, [...current.filter((one) => !replaced.has(keyOfNamed(one))), ...kept]),
    );
    if (!built.ok) throw faultAsSeen(built.error, seen);
    const config = built.value;
    refuseOverreach(changes, config, this.configs.current, seen);
    const reason = !author.isAdmin && uncoveringReason(buildWithWhatFits(files, current).config, config);
    if (reason) throw new Forbidden(reason);
    return { changes, config };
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
    : nameIsTaken(name);
}
