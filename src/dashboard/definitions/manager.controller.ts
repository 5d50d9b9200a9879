import { Body, Controller, Get, Param, Post, Query, Req, type StreamableFile } from '@nestjs/common';
import { Needs, Snapshot, type VisitorRequest } from '../../auth/roles.js';
import { By } from '../../auth/teams/by.js';
import { needsSql } from '../../definitions/edit/privileges.js';
import { SECTION_NOUNS } from '../../definitions/edit/references.js';
import { exportedYaml } from '../../definitions/export/to-yaml.js';
import type { Section } from '../../definitions/options.js';
import { CatalogueService } from '../../monitor/authoring/catalogue.service.js';
import { DefinitionEditsService } from '../../monitor/authoring/definition-edits.service.js';
import { DefinitionsService, type Author } from '../../monitor/authoring/definitions.service.js';
import { type VersionPair } from '../../monitor/config/definition-version.repository.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { taskNameFor } from '../../profiling/suggest/names.js';
import { RULE_KINDS } from '../../rules/index.js';
import { groupBy, inTurn } from '../../support/collections.js';
import { listed, shortened } from '../../support/wording.js';
import { BackForm } from '../shell/dto.js';
import { paged } from '../shell/paging.js';
import { download, Page, Redirect } from '../shell/reply.js';
import { idOf } from '../shell/request.js';
import { ChangeQuery, PickForm, RevertRequest, SectionQuery, TablesQuery } from './dto.js';
import { differenceOf, gistOf } from './in-brief.js';
import { searchDefinitions } from './search.js';
import { tableOf } from './table-choice.js';

const TABLES_SHOWN = 200;

const page = (name: string, title: string, data: object): Page =>
  new Page(new URL(`${name}.hbs`, import.meta.url), title, data);

@Controller('definitions')
export class ManagerController {
  constructor(
    private readonly definitions: DefinitionsService,

    private readonly edits: DefinitionEditsService,
    private readonly catalogue: CatalogueService,
  ) {}

  @Get()
  async list(
    @Query() query: SectionQuery,
    @Snapshot() { config, access }: ConfigSnapshot,
    @By() viewer: Author,
  ): Promise<Page> {
    const { section } = query;
    const rows = await paged(query, searchDefinitions(await this.definitions.all(viewer), config, section, query));
    const items = rows.items.map((row) => {
      const { enabled, severity } = row.body as Section;
      return {
        ...row,
        gist: shortened(gistOf(row.body), 120),
        usedBy: listed(row.tasks, 3),
        isOff: enabled === false,
        onlyWarns: severity === 'warn',
        isOwn: row.origin === 'dashboard',
        isTickable: row.origin === 'dashboard' && access.definitions.ofNamed({ section, name: row.name }) === 'full',
      };
    });
    const hasBulk = (section === 'rules' || section === 'tasks') && items.some(({ isTickable }) => isTickable);
    return page('list', 'Rule manager', {
      section,
      noun: SECTION_NOUNS[section],
      rows: { ...rows, items },
      hasBulk,
      kinds: RULE_KINDS.map(({ name }) => name),
    });
  }

  @Get('changes')
  async changes(
    @Query() query: ChangeQuery,
    @Snapshot() { access }: ConfigSnapshot,
    @By() viewer: Author,
  ): Promise<Page> {
    const versions = await paged({ ...query, limit: query.limit ?? 20 }, (limit, offset) =>
      this.definitions.log(query, viewer, limit, offset),
    );
    const items = await inTurn(versions.items, async (version) => {
      const latest = await this.definitions.lastOf(version.identity, viewer);
      return {
        ...version,
        verb: verbOf(version),
        noun: SECTION_NOUNS[version.section],
        lines: differenceOf(version),
        canRevert:
          version.body &&
          access.definitions.of(version.identity) === 'full' &&
          !(latest?.origin === 'file' && latest.body) &&
          latest?.id !== version.id,
        latest,
      };
    });
    return page('changes', 'Change log', { versions: { ...versions, items }, section: 'changes' });
  }

  @Get('export.yaml')
  export(@Snapshot() snapshot: ConfigSnapshot): StreamableFile {
    return download('definitions.yaml', 'application/yaml', [exportedYaml(snapshot.files.written, snapshot)]);
  }

  @Get('kinds')
  @Needs('steward')
  kinds(): Page {
    const families = groupBy(
      RULE_KINDS.map((kind) => ({ ...kind, isForAdmins: needsSql(kind.Options) })),
      ({ family }) => `Rules on ${family === 'row' ? 'each row' : 'the whole table'}`,
    );
    return page('kinds', 'New rule', { families: Object.fromEntries(families) });
  }

  @Get('tables')
  @Needs('steward')
  async tables(
    @Query() { set, q = '', page: number }: TablesQuery,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<Page> {
    const all = await this.catalogue.known(snapshot);
    const matches = all.filter(({ name }) => name.toLowerCase().includes(q.trim().toLowerCase()));
    const shown = await paged({ page: number, limit: TABLES_SHOWN }, matches);
    const entries = shown.items.map((entry) => ({ ...entry, choice: `${entry.source}\n${entry.name}` }));
    return page('tables', set ? `Apply ${set} to tables` : 'New task', {
      set,
      shown,
      isSearchable: all.length > TABLES_SHOWN / 10,
      sources: [...groupBy(entries, ({ source }) => source)].map(([name, tables]) => ({ name, tables })),
    });
  }

  @Post('tables/refresh')
  @Needs('steward')
  async refresh(@Body() { back }: BackForm): Promise<Redirect> {
    const faults = await this.catalogue.askForTables();
    return new Redirect(back ?? '/definitions/tables', faults.join(' ') || 'The list is up to date.');
  }

  @Post('tables/pick')
  @Needs('steward')
  async pick(@Body() form: PickForm, @Snapshot() snapshot: ConfigSnapshot): Promise<Redirect> {
    const { source, table } = tableOf(form.table);
    await this.catalogue.askForColumns(snapshot, source, table);
    const query = new URLSearchParams({ source, table, name: taskNameFor(table) });
    return new Redirect(`/definitions/tasks/new?${query.toString()}`);
  }

  @Post('changes/:id/revert')
  @Needs('steward')
  async revert(
    @Param('id') id: string,
    @Body() { basedOn }: RevertRequest,
    @By() author: Author,
    @Req() request: VisitorRequest,
  ): Promise<Redirect> {
    const { section, name } = await this.edits.revert(idOf(id), author, basedOn);
    request.audited = { section, name };
    return new Redirect('/definitions/changes', `"${name}" is back at that version.`);
  }
}

function verbOf({ body, before, formerName, isRestored }: VersionPair): string {
  if (!body) return 'deleted';
  if (isRestored)
    return 'back, since the file that defined it has gone. It is as it was last saved, with any owner that the file gave it';
  return formerName ? `renamed from ${formerName}` : before ? 'changed' : 'created';
}
