import { Injectable } from '@nestjs/common';
import {
  namedInWords,
  SECTION_NOUNS,
  usersOf,
  withReferences,
  withReferencesRenamed,
  type Named,
} from '../../definitions/edit/references.js';
import type { Section } from '../../definitions/options.js';
import { OtherTeams } from '../../events/incidents/sight.js';
import { looseName, namesOf } from '../../fields/columns.js';
import { expectationOf } from '../../profiling/suggest/expectation.js';
import { taskNameFor } from '../../profiling/suggest/names.js';
import { sensitiveFields } from '../../profiling/suggest/personal.js';
import { distinct, inTurn, mapValues, withoutUndefined } from '../../support/collections.js';
import { Conflict, Forbidden, NotFound, UserError } from '../../support/errors.js';
import { listed } from '../../support/wording.js';
import { ConfigService } from '../config/config.service.js';
import { DefinitionVersionRepository } from '../config/definition-version.repository.js';
import { DefinitionVersion } from '../config/entities.js';
import { holdersOf, keyOfNamed } from '../config/versions.js';
import type { Change } from './change.js';
import { DefinitionsService, type Author } from './definitions.service.js';
import { ProfilesService } from './profiles.service.js';

const created = (section: Change['section'], name: string, body: unknown): Change => ({
  section,
  name,
  body,
  basedOn: 0,
});

const createdFields = (fields: Section): Change[] =>
  Object.entries(fields).map(([name, body]) => created('fields', name, body));

export interface Draft extends Pick<Change, 'section' | 'name' | 'body' | 'basedOn' | 'was'> {
  /** A task that is to get this rule or rule set. */
  addTo?: string;
}

export const BULK_EDITS = {
  enable: { enabled: true },
  disable: { enabled: false },
  warn: { severity: 'warn' },
  fail: { severity: 'fail' },
};

/** What people want of definitions, as changes to them. */
@Injectable()
export class DefinitionEditsService {
  constructor(
    private readonly definitions: DefinitionsService,
    private readonly versions: DefinitionVersionRepository,
    private readonly profiles: ProfilesService,
    private readonly configs: ConfigService,
  ) {}

  async save(draft: Draft, author: Author): Promise<void> {
    await this.definitions.apply(await this.changesToSave(draft, author), author);
  }

  /** With the change to the task that is to get it. */
  async changesToSave(draft: Draft, author: Author): Promise<Change[]> {
    const [changes, { addTo }] = [await this.changesToDefinition(draft, author), draft];
    const isThere = !addTo || changes.some(({ section, name }) => section === 'tasks' && name === addTo);
    return isThere ? changes : [...changes, await this.withRules(addTo, [draft.name], author)];
  }

  /** A rename carries the history along, and every reference. */
  async changesToDefinition({ section, name, body, basedOn, was = name }: Draft, author: Author): Promise<Change[]> {
    if (was === name) return [{ section, name, body, basedOn }];
    const old = await this.definitions.require({ section, name: was }, author);
    const users = this.usersOf(old, author);
    if (section === 'fields' && users.length)
      throw new Conflict(`A field's name is also its column's, so it cannot change while ${inWords(users)} use it.`);
    const following = await inTurn(users, async (user) => ({
      ...(await this.edited(user, (current) => withReferencesRenamed({ ...user, body: current }, old, name), author)),
      isFollowing: true,
    }));
    return [{ section, name, body, basedOn, was }, ...following];
  }

  /** A field that is in use may go, once that is confirmed: it then means the column of its name. */
  async remove(named: Named, basedOn: number, isConfirmed: boolean, author: Author): Promise<void> {
    const users = this.usersOf(await this.definitions.require(named, author), author);
    if (users.length && !(named.section === 'fields' && isConfirmed))
      throw new Conflict(`"${named.name}" is in use by ${inWords(users)}, and was not deleted.`);
    await this.definitions.apply([{ ...named, body: null, basedOn }], author);
  }

  async changesForMany(section: Named['section'], names: string[], edit: string, author: Author): Promise<Change[]> {
    if (!Object.hasOwn(BULK_EDITS, edit) || !names.length || (section !== 'rules' && section !== 'tasks'))
      throw new UserError('Tick some rules or tasks, and choose what to do with them.');
    const wanted: Section = BULK_EDITS[edit as keyof typeof BULK_EDITS];
    const { defaults } = this.configs.current.config.root;
    function patched(body: unknown): Section {
      const own = body as Section;
      const mayInherit =
        section === 'tasks' ? defaults.enabled === false : 'severity' in wanted && own.use !== undefined;
      // What is usual is left unsaid, unless something else would be inherited.
      const isUsual = (edit === 'enable' || edit === 'fail') && !mayInherit;
      return withoutUndefined({ ...own, ...mapValues(wanted, (value) => (isUsual ? undefined : value)) });
    }
    return inTurn(distinct(names), (name) => this.edited({ section, name }, patched, author));
  }

  /**
   * Makes an earlier version the current one again, as a new version, with its name if that is free. `basedOn` is the
   * definition's last version that the author has seen.
   */
  async revert(id: number, author: Author, basedOn?: number): Promise<Named> {
    const wanted = await this.definitions.version(id, author);
    const current = wanted?.body && (await this.definitions.lastOf(wanted.identity, author));
    if (!wanted || !current) throw new NotFound('There is no such version.');
    const { section, identity } = wanted;
    if (this.configs.seenBy(author).access.definitions.of(identity) !== 'full') throw new OtherTeams();
    const body = withReferencesOfToday(wanted, await this.versions.latest(id), await this.versions.latest());
    const namesake = await this.versions.named(wanted);
    const keepsName =
      current.body && (namesake ?? (section === 'fields' && usersOf(current, this.configs.current).length));
    const name = keepsName ? current.name : wanted.name;
    const isAsWanted = current.name === name && JSON.stringify(current.body) === JSON.stringify(body);
    if (isAsWanted) return current;
    if (basedOn !== undefined && basedOn !== current.version)
      throw new Conflict(
        `${current.author} has changed "${current.name}" since you opened the log. Nothing was reverted.`,
      );
    if (!current.body && namesake)
      throw new Conflict(`Another ${SECTION_NOUNS[section]} is now called "${name}". Rename that one first.`);
    const changes = current.body
      ? await this.changesToDefinition({ section, name, body, basedOn: current.version, was: current.name }, author)
      : [{ ...created(section, name, body), identity }];
    await this.definitions.apply(changes, author);
    return { section, name };
  }

  /** A table that has a task from the dashboard gets the set added to it. Any other gets a new task. */
  async changesForTables(
    ruleSet: string,
    tables: { source: string; table: string }[],
    schedule: string | undefined,
    author: Author,
  ): Promise<Change[]> {
    if (!tables.length) throw new UserError('Tick some tables.');
    const all = (await this.definitions.all(author)).filter(({ section }) => section === 'tasks');
    const taken = new Set(all.map(({ name }) => name));
    const changes = tables.map(async ({ source, table }): Promise<Change> => {
      const existing = all.find(
        ({ origin, body }) =>
          origin === 'dashboard' && (body as Section).source === source && (body as Section).table === table,
      );
      if (existing) return this.withRules(existing.name, [ruleSet], author);
      let name = taskNameFor(table);
      while (taken.has(name)) name = `${source}_${name}`;
      taken.add(name);
      return created('tasks', name, { source, table, ...(schedule && { schedule }), rules: [ruleSet] });
    });
    return Promise.all(changes);
  }

  /** Columns that look personal become sensitive along with the rules, or their values would be stored with the failing rows. */
  async acceptSuggestions(
    task: string,
    profileId: number | undefined,
    names: string[],
    author: Author,
  ): Promise<number> {
    const { suggestions, profile } = (await this.profiles.one(this.configs.seenBy(author), task, profileId)) ?? {};
    const chosen = suggestions?.rules.filter(({ name }) => names.includes(name)) ?? [];
    if (!chosen.length) throw new UserError('Tick some of the suggestions.');
    const rules = chosen.map(({ name, rule }) => created('rules', name, { ...rule, description: expectationOf(rule) }));
    const declared = Object.keys(this.configs.current.config.root.fields);
    const masked = this.configs.current.config.tasks.get(task)?.naming.sensitiveColumns ?? [];
    const personal =
      suggestions?.personal.filter((column) => !declared.includes(column) && !masked.includes(looseName(column))) ?? [];
    const { fields, bind } = sensitiveFields(task, personal, [...namesOf(profile?.columns ?? []), ...declared]);
    const change = await this.withRules(task, namesOf(chosen), author);
    const body = change.body as Section;
    const bound = Object.keys(bind).length ? { ...body, bind: { ...(body.bind as Section), ...bind } } : body;
    await this.definitions.apply([...rules, ...createdFields(fields), { ...change, body: bound }], author);
    return chosen.length;
  }

  /** A new task, with the fields that are to be sensitive. */
  async addTask(name: string, body: unknown, sensitive: string[], author: Author): Promise<void> {
    const fields = Object.fromEntries(sensitive.map((field) => [field, { sensitive: true }]));
    await this.definitions.apply([...createdFields(fields), created('tasks', name, body)], author);
  }

  /** Of one that is to be renamed or deleted, which would reach into each of them. */
  private usersOf(definition: DefinitionVersion, author: Author): Named[] {
    const { definitions } = this.configs.seenBy(author).access;
    if (definitions.of(definition.identity) !== 'full') throw new OtherTeams();
    const users = usersOf(definition, this.configs.current);
    if (users.some((user) => definitions.ofNamed(user) !== 'full'))
      throw new Forbidden(`Another team relies on "${definition.name}". Ask an admin.`);
    return users;
  }

  private withRules(task: string, rules: string[], author: Author): Promise<Change> {
    const inherited = this.configs.seenBy(author).config.root.defaults.rules ?? [];
    return this.edited(
      { section: 'tasks', name: task },
      (body) => ({
        ...(body as Section),
        rules: distinct([(body as Section).rules ?? inherited, rules].flat()),
      }),
      author,
    );
  }

  private async edited(named: Named, edit: (body: unknown) => unknown, author: Author): Promise<Change> {
    const { body, version } = await this.definitions.require(named, author);
    return { ...named, body: edit(body), basedOn: version };
  }
}

/** A version's body, in which what has been renamed since goes by its new name. */
function withReferencesOfToday(
  version: DefinitionVersion,
  then: DefinitionVersion[],
  now: DefinitionVersion[],
): unknown {
  const [holders, byIdentity] = [holdersOf(then), new Map(now.map((one) => [one.identity, one]))];
  return withReferences(version, (name, sections) => {
    const meant = sections.map((section) => holders.get(keyOfNamed({ section, name }))).find((one) => one?.body);
    const today = meant && byIdentity.get(meant.identity);
    if (today && !today.body)
      throw new Conflict(`That version uses ${namedInWords(today)}, which has been deleted. Bring that back first.`);
    return today?.name ?? name;
  });
}

const inWords = (users: Named[]): string => listed(users.map(namedInWords));
