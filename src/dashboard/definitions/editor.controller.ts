import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { By, may, Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import type { VersionedSection } from '../../definitions/config.js';
import { usersOf } from '../../definitions/edit/references.js';
import { isInFiles } from '../../definitions/edit/with-dashboard.js';
import { toYaml } from '../../definitions/export/to-yaml.js';
import type { Section } from '../../definitions/options.js';
import { DefinitionEditsService, type Draft } from '../../monitor/authoring/definition-edits.service.js';
import { DefinitionsService, type Author } from '../../monitor/authoring/definitions.service.js';
import { TrialsService, type Trial } from '../../monitor/authoring/trials.service.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { CatalogueRepository } from '../../monitor/tasks/catalogue.repository.js';
import { distinct } from '../../support/collections.js';
import { messageOf, UserError } from '../../support/errors.js';
import { taskPath } from '../../support/links.js';
import type { Status } from '../../support/status.js';
import { statusOfFault } from '../shell/replies.js';
import { Page, Redirect } from '../shell/reply.js';
import { DefinitionPath, EditorForm, HostQuery, NewDefinitionQuery, RemovalForm, SectionPath } from './dto.js';
import { bodyFrom, formFor, kindOf, SECTION_NOUNS } from './forms/definition-form.js';

/** A form's state. `was` is set for a definition that exists, and `copyOf` for one that starts from another. */
interface Editing extends Draft {
  copyOf?: string;
  on?: string;
}

@Controller('definitions/:section')
export class EditorController {
  constructor(
    private readonly definitions: DefinitionsService,
    private readonly edits: DefinitionEditsService,
    private readonly trials: TrialsService,
    private readonly catalogue: CatalogueRepository,
    private readonly configs: ConfigService,
  ) {}

  @Get('new')
  @Needs('steward')
  async blank(
    @Param() { section }: SectionPath,
    @Query() { copy: copyOf, task: on, name, ...given }: NewDefinitionQuery,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<Page | Redirect> {
    const body = copyOf ? (await this.definitions.require({ section, name: copyOf })).body : blankOf(section, given);
    if (section === 'rules' && !copyOf && !kindOf(body))
      return new Redirect(`/definitions/kinds${on ? `?task=${encodeURIComponent(on)}` : ''}`);
    const draft = { section, name: copyOf ? `${copyOf}_copy` : name, body, basedOn: 0, addTo: on };
    return this.form(snapshot, { ...draft, copyOf, on });
  }

  @Get('item/:name')
  async show(
    @Param() named: DefinitionPath,
    @Snapshot() snapshot: ConfigSnapshot,
    @Query() { task: on }: HostQuery,
    @Who() visitor: Visitor,
  ): Promise<Page> {
    const { name } = named;
    const { body, version, origin } = await this.definitions.require(named);
    if (origin === 'dashboard' && may(visitor, 'steward'))
      return this.form(snapshot, { ...named, body, basedOn: version, was: name, on });
    const data = {
      ...named,
      noun: SECTION_NOUNS[named.section],
      yaml: toYaml(body),
      place: snapshot.files.locate([named.section, name]),
      users: usersOf(named, snapshot.config),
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
    const editing = await this.editingOf(section, posted);
    const { name, addTo, on = '' } = editing;
    try {
      if (posted.intent === 'try')
        return await this.form(snapshot, editing, {
          trial: shown(await this.trials.try(snapshot, editing, on, author)),
        });
      if (posted.intent === 'more') return await this.form(snapshot, editing);
      await this.edits.save(editing, author);
      const task = section === 'tasks' ? name : addTo;
      return new Redirect(
        task && this.configs.current.tasks.has(task) ? taskPath(task) : `/definitions?section=${section}`,
        `Saved "${name}".`,
      );
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const status = statusOfFault(error);
      // After a conflict the author sees the other version, and may then save over it knowingly.
      const theirs =
        status === 409 && editing.was ? await this.definitions.find({ section, name: editing.was }) : undefined;
      const isNewer = theirs && theirs.version !== editing.basedOn;
      return (
        await this.form(snapshot, isNewer ? { ...editing, basedOn: theirs.version } : editing, {
          fault: messageOf(error),
          theirs: isNewer && toYaml(theirs.body),
        })
      ).withStatus(status);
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

  private async editingOf(section: VersionedSection, posted: EditorForm): Promise<Editing> {
    const { name, basedOn, was, copyOf, on, add } = posted;
    const origin = was ?? copyOf;
    const start = origin ? await this.definitions.find({ section, name: origin }) : undefined;
    const body = bodyFrom(section, posted, start?.body);
    return { section, name, body, basedOn, was, copyOf, on, addTo: add ? on : undefined };
  }

  private async form({ config, files }: ConfigSnapshot, editing: Editing, more: object = {}): Promise<Page> {
    const { section, name, body, was } = editing;
    const tasks = [...config.tasks.values()];
    const firstUser = tasks.find(({ checks }) => was && checks.some((check) => check.definitions.includes(was)));
    const on = editing.on ?? firstUser?.name;
    const host = section === 'tasks' ? body : tasks.find((task) => task.name === on)?.options;
    const { source, table, bind } = (host ?? {}) as Section;
    const known = await this.catalogue.ofSources(config.sources.keys());
    const columns = known.find((entry) => entry.source === source && entry.name === table)?.columns ?? [];
    const fields = distinct([...columns, ...Object.keys(bind ?? {})]);
    const isRule = section === 'rules' || section === 'ruleSets';
    return new Page(new URL('editor.hbs', import.meta.url), was ?? `New ${SECTION_NOUNS[section]}`, {
      ...editing,
      ...formFor(section, body, name, config, fields),
      noun: SECTION_NOUNS[section],
      kind: kindOf(body),
      lists: {
        columns,
        fields: distinct([...fields, ...Object.keys(config.root.fields)]),
        tables: known.map((entry) => entry.name),
      },
      hosts: isRule && tasks.map((task) => ({ name: task.name, isChosen: task.name === on })),
      canTry: section === 'tasks' || (isRule && tasks.length > 0),
      isAdded: !!editing.addTo && !isInFiles(files, { section: 'tasks', name: editing.addTo }),
      users: was ? usersOf({ section, name: was }, config) : [],
      ...more,
    });
  }
}

function blankOf(section: VersionedSection, { kind, source, table }: Partial<NewDefinitionQuery>): object {
  if (section === 'rules') return { kind };
  if (section === 'tasks') return { source, table, schedule: '0 2 * * *' };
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
