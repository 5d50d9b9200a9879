import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { may, Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import { By } from '../../auth/teams/by.js';
import type { VersionedSection } from '../../definitions/config.js';
import { SECTION_NOUNS, usersOf } from '../../definitions/edit/references.js';
import { toYaml } from '../../definitions/export/to-yaml.js';
import { RootOptions } from '../../definitions/options.js';
import { DefinitionEditsService } from '../../monitor/authoring/definition-edits.service.js';
import { DefinitionsService, type Author } from '../../monitor/authoring/definitions.service.js';
import { TrialsService, type Trial } from '../../monitor/authoring/trials.service.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import { DefinitionVersion } from '../../monitor/config/entities.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { isRecord, withoutUndefined } from '../../support/collections.js';
import { Conflict, UserError } from '../../support/errors.js';
import { taskPath } from '../../support/links.js';
import type { Status } from '../../support/status.js';
import { statusOfFault } from '../shell/replies.js';
import { Page, Redirect } from '../shell/reply.js';
import { DefinitionPath, EditorForm, HostQuery, NewDefinitionQuery, RemovalForm, SectionPath } from './dto.js';
import { EditorPages, offeredRoot, type Editing } from './editor-pages.js';
import { bodyFrom, isForAdmins, kindOf } from './forms/definition-form.js';

@Controller('definitions/:section')
export class EditorController {
  constructor(
    private readonly definitions: DefinitionsService,

    private readonly edits: DefinitionEditsService,
    private readonly trials: TrialsService,
    private readonly pages: EditorPages,
    private readonly configs: ConfigService,
  ) {}

  @Get('new')
  @Needs('steward')
  async blank(
    @Param() { section }: SectionPath,
    @Query() { copy: copyOf, task: on, name, ...given }: NewDefinitionQuery,
    @Snapshot() snapshot: ConfigSnapshot,
    @By() author: Author,
  ): Promise<Page | Redirect> {
    const original = copyOf && (await this.definitions.require({ section, name: copyOf }, author)).body;
    const body = original ? copyOfBody(original) : blankOf(section, given, snapshot.config.root);
    const isBarred = !author.isAdmin && isForAdmins(section, body);
    if (section === 'rules' && !copyOf && (!kindOf(body) || isBarred))
      return new Redirect(
        `/definitions/kinds${on ? `?task=${encodeURIComponent(on)}` : ''}`,
        isBarred ? ONLY_ADMINS : undefined,
      );
    if (isBarred) return new Redirect(`/definitions?section=${section}`, ONLY_ADMINS);
    return this.pages.form(snapshot, {
      section,
      name: copyOf ? `${copyOf}_copy` : name,
      body,
      basedOn: 0,
      addTo: on,
      on,
    });
  }

  @Get('item/:name')
  async show(
    @Param() named: DefinitionPath,
    @Snapshot() snapshot: ConfigSnapshot,
    @Query() { task: on }: HostQuery,
    @Who() visitor: Visitor,
    @By() author: Author,
  ): Promise<Page> {
    const { name } = named;
    const { body, version, origin, identity } = await this.definitions.require(named, author);
    const isOthers = snapshot.access.definitions.of(identity) !== 'full';
    if (origin === 'dashboard' && may(visitor, 'steward') && !isOthers)
      return this.pages.form(snapshot, { ...named, body, basedOn: version, was: name, identity, on });
    const data = {
      ...named,
      noun: SECTION_NOUNS[named.section],
      yaml: toYaml(body),
      isOthers,
      place: snapshot.files.locate([named.section, name]),
      users: usersOf(named, snapshot),
      isForAdmins: isForAdmins(named.section, body),
    };
    return new Page(new URL('read-only.hbs', import.meta.url), name, data);
  }

  /** Saves the form, tries it, or draws it again with room for more rows. What was typed is never lost to an error. */
  @Post('save')
  @Needs('steward')
  async submit(
    @Param() { section }: SectionPath,
    @Snapshot() snapshot: ConfigSnapshot,
    @Body() posted: EditorForm,
    @By() author: Author,
  ): Promise<Page | Redirect> {
    const { editing, current } = await this.editingOf(section, posted, snapshot, author);
    const { name, addTo, on = '' } = editing;
    try {
      if (posted.intent === 'more') return await this.pages.form(snapshot, editing);
      if (posted.intent === 'try')
        return await this.pages.form(snapshot, editing, {
          trial: shown(await this.trials.try(snapshot, editing, on, author)),
        });
      if (current && !current.body)
        throw new Conflict(
          `${current.author} has deleted "${current.name}" since you opened it. Nothing was saved. Saving again brings it back.`,
        );
      const changes = await this.edits.changesToSave(editing, author);
      const warnings = await this.pages.warnings(snapshot, await this.definitions.preview(changes, author));
      if (warnings.length && JSON.stringify(warnings) !== posted.warned)
        return await this.pages.form(snapshot, editing, { warnings });
      await this.definitions.apply(changes, author);
      const task = section === 'tasks' ? name : addTo;
      return new Redirect(
        task && this.configs.seenBy(author).tasks.has(task) ? taskPath(task) : `/definitions?section=${section}`,
        `Saved "${name}".`,
      );
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      // After a conflict the author sees the other version, and may then save over it knowingly.
      const theirs = error instanceof Conflict && current && current.version !== editing.basedOn ? current : undefined;
      const next = !theirs
        ? editing
        : theirs.body
          ? { ...editing, basedOn: theirs.version }
          : { ...editing, basedOn: 0, identity: undefined, was: undefined };
      return (await this.pages.form(snapshot, next, { error, theirs: theirs?.body && toYaml(theirs.body) })).withStatus(
        statusOfFault(error),
      );
    }
  }

  @Post('delete')
  @Needs('steward')
  async remove(
    @Param() { section }: SectionPath,
    @Body() { name, basedOn, confirmed }: RemovalForm,
    @By() author: Author,
  ): Promise<Redirect> {
    await this.edits.remove({ section, name }, basedOn, confirmed, author);
    return new Redirect(`/definitions?section=${section}`, `Deleted "${name}". The change log can bring it back.`);
  }

  /** It follows a definition that someone has renamed meanwhile, unless the form itself gives another name. */
  private async editingOf(
    section: VersionedSection,
    { start, controls, identity, basedOn, on, add, ...posted }: EditorForm,
    snapshot: ConfigSnapshot,
    author: Author,
  ): Promise<{ editing: Editing; current?: DefinitionVersion }> {
    const current = identity === undefined ? undefined : await this.definitions.lastOf(identity, author);
    const was = current?.body ? current.name : undefined;
    const name = current && posted.name === posted.was ? current.name : posted.name;
    const body = bodyFrom(section, start, controls, offeredRoot(snapshot));
    return { editing: { section, name, body, basedOn, was, identity, on, addTo: add ? on : undefined }, current };
  }
}

const ONLY_ADMINS = 'That needs SQL, which only an admin can write.';

/** A copy has no past. */
const copyOfBody = (body: object): object => (isRecord(body) ? withoutUndefined({ ...body, was: undefined }) : body);

function blankOf(
  section: VersionedSection,
  { kind, source, table }: Partial<NewDefinitionQuery>,
  { defaults }: RootOptions,
): object {
  if (section === 'rules') return { kind };
  if (section === 'tasks')
    return withoutUndefined({
      source: source || undefined,
      table: table || undefined,
      schedule: defaults.schedule ? undefined : '0 2 * * *',
    });
  return section.endsWith('Sets') ? [] : {};
}

function shown({ replays, ...trial }: Trial): object {
  const stripOf = (runs: { at: Date; status: Status }[]): object => ({
    runs,
    summary: `${runs.filter(({ status }) => status === 'fail').length} fail, ${runs.filter(({ status }) => status === 'warn').length} warn, of ${runs.length}`,
  });
  return {
    ...trial,
    replays: replays.map(({ rule, results }) => ({
      rule,
      was: stripOf(results),
      would: stripOf(results.map(({ at, would }) => ({ at, status: would }))),
    })),
  };
}
