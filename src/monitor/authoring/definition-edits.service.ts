import { Injectable } from '@nestjs/common';
import { usersOf, withReferencesRenamed, type Named } from '../../definitions/edit/references.js';
import type { Definition } from '../../definitions/edit/with-dashboard.js';
import type { Section } from '../../definitions/options.js';
import { expectationOf } from '../../profiling/suggest/expectation.js';
import { distinct } from '../../support/collections.js';
import { Conflict, NotFound, UserError } from '../../support/errors.js';
import { listed } from '../../support/wording.js';
import { ConfigService } from '../config/config.service.js';
import { DefinitionVersionRepository } from '../config/definition-version.repository.js';
import { requireTask } from '../config/snapshot.js';
import { ProfileRepository } from '../results/profile.repository.js';
import { DefinitionsService, type Author, type Change } from './definitions.service.js';

const created = (section: Change['section'], name: string, body: unknown): Change => ({
  section,
  name,
  body,
  basedOn: 0,
});

export interface Draft extends Definition {
  basedOn: number;
  /** Its name so far, if it is being renamed. */
  was?: string;
  /** A task that is to get this rule or rule set. */
  addTo?: string;
}

export const BULK_EDITS = {
  enable: { enabled: undefined },
  disable: { enabled: false },
  warn: { severity: 'warn' },
  fail: { severity: undefined },
};

/** What people want of definitions, as changes to them. */
@Injectable()
export class DefinitionEditsService {
  constructor(
    private readonly definitions: DefinitionsService,
    private readonly versions: DefinitionVersionRepository,
    private readonly profiles: ProfileRepository,
    private readonly configs: ConfigService,
  ) {}

  async save(draft: Draft, author: Author): Promise<void> {
    const changes = await this.changesFor(draft);
    const { addTo } = draft;
    if (addTo && !changes.some(({ section, name }) => section === 'tasks' && name === addTo))
      changes.push(await this.withRules(addTo, [draft.name]));
    await this.definitions.apply(changes, author);
  }

  /** A rename carries the history along, and every reference. */
  async changesFor({ section, name, body, basedOn, was = name }: Draft): Promise<Change[]> {
    if (was === name) return [{ section, name, body, basedOn }];
    const old = await this.definitions.require({ section, name: was });
    const users = usersOf(old as Named, this.configs.current.config);
    if (section === 'fields' && users.length)
      throw new Conflict(`A field's name is also its column's, so it cannot change while ${inWords(users)} use it.`);
    const hasHistory = section === 'rules' || section === 'tasks';
    const following = users.map((user) =>
      this.edited(user, (current) => withReferencesRenamed({ ...user, body: current }, old as Named, name)),
    );
    return [
      { section, name: was, body: null, basedOn, startedFrom: {} },
      { section, name, body: hasHistory ? { ...(body as Section), was } : body, basedOn: 0, startedFrom: old.body },
      ...(await Promise.all(following)),
    ];
  }

  /** A field that is in use may go, once that is confirmed: it then means the column of its name. */
  async remove(named: Named, basedOn: number, isConfirmed: boolean, author: Author): Promise<void> {
    const users = usersOf(named, this.configs.current.config);
    if (users.length && !(named.section === 'fields' && isConfirmed))
      throw new Conflict(`"${named.name}" is in use by ${inWords(users)}, and was not deleted.`);
    await this.definitions.require(named);
    await this.definitions.apply([{ ...named, body: null, basedOn }], author);
  }

  async editMany(section: Named['section'], names: string[], edit: string, author: Author): Promise<void> {
    if (!Object.hasOwn(BULK_EDITS, edit) || !names.length || (section !== 'rules' && section !== 'tasks'))
      throw new UserError('Tick some rules or tasks, and choose what to do with them.');
    const patched = (body: unknown): unknown =>
      JSON.parse(JSON.stringify({ ...(body as Section), ...BULK_EDITS[edit as keyof typeof BULK_EDITS] }));
    const changes = await Promise.all(distinct(names).map((name) => this.edited({ section, name }, patched)));
    await this.definitions.apply(changes, author);
  }

  /** Makes an earlier version the current one again, as a new version. */
  async revert(id: number, author: Author): Promise<Named> {
    const [{ section, name, body } = {}] = await this.versions.log({ id }, 1);
    if (!body || !name) throw new NotFound('There is no such version.');
    const named = { section, name } as Named;
    const basedOn = (await this.definitions.find(named))?.version ?? 0;
    await this.definitions.apply([{ ...named, body, basedOn }], author);
    return named;
  }

  /** A table that has a task from the dashboard gets the set added to it. Any other gets a new task. */
  async applyToTables(
    ruleSet: string,
    tables: { source: string; table: string }[],
    schedule: string | undefined,
    author: Author,
  ): Promise<void> {
    if (!tables.length) throw new UserError('Tick some tables.');
    const all = (await this.definitions.all()).filter(({ section }) => section === 'tasks');
    const taken = new Set(all.map(({ name }) => name));
    const changes = tables.map(async ({ source, table }): Promise<Change> => {
      const existing = all.find(
        ({ origin, body }) =>
          origin === 'dashboard' && (body as Section).source === source && (body as Section).table === table,
      );
      if (existing) return this.withRules(existing.name, [ruleSet]);
      let name = taskNameFor(table);
      while (taken.has(name)) name = `${source}_${name}`;
      taken.add(name);
      return created('tasks', name, { source, table, ...(schedule && { schedule }), rules: [ruleSet] });
    });
    await this.definitions.apply(await Promise.all(changes), author);
  }

  /** Columns that look personal become sensitive along with the rules, or their values would be stored with the failing rows. */
  async acceptSuggestions(
    task: string,
    profileId: number | undefined,
    names: string[],
    author: Author,
  ): Promise<number> {
    const { suggestions } = (await this.profiles.one(requireTask(this.configs.current, task).id, profileId)) ?? {};
    const chosen = suggestions?.rules.filter(({ name }) => names.includes(name)) ?? [];
    if (!chosen.length) throw new UserError('Tick some of the suggestions.');
    const rules = chosen.map(({ name, rule }) => created('rules', name, { ...rule, description: expectationOf(rule) }));
    const undeclared =
      suggestions?.personal.filter((column) => !Object.hasOwn(this.configs.current.config.root.fields, column)) ?? [];
    const fields = undeclared.map((name) => created('fields', name, { sensitive: true }));
    const ruleNames = chosen.map(({ name }) => name);
    await this.definitions.apply([...rules, ...fields, await this.withRules(task, ruleNames)], author);
    return chosen.length;
  }

  private withRules(task: string, rules: string[]): Promise<Change> {
    const inherited = this.configs.current.config.root.defaults.rules ?? [];
    return this.edited({ section: 'tasks', name: task }, (body) => ({
      ...(body as Section),
      rules: distinct([(body as Section).rules ?? inherited, rules].flat()),
    }));
  }

  private async edited(named: Named, edit: (body: unknown) => unknown): Promise<Change> {
    const { body, version } = await this.definitions.require(named);
    return { ...named, body: edit(body), basedOn: version };
  }
}

const inWords = (users: Named[]): string => listed(users.map(({ section, name }) => `${section}.${name}`));

export const taskNameFor = (table: string): string =>
  table.replace(/\.(csv|tsv|txt|parquet|jsonl?|xlsx)(\.gz)?$/i, '').replace(/[^\p{L}\p{N}]+/gu, '_');
