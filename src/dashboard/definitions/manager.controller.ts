import { Body, Controller, Get, Param, Post, Query, type StreamableFile } from '@nestjs/common';
import { By, Needs, Snapshot } from '../../auth/roles.js';
import { exportedYaml } from '../../definitions/export/to-yaml.js';
import type { Section } from '../../definitions/options.js';
import { CatalogueService } from '../../monitor/authoring/catalogue.service.js';
import { DefinitionEditsService, taskNameFor } from '../../monitor/authoring/definition-edits.service.js';
import { DefinitionsService, type Author } from '../../monitor/authoring/definitions.service.js';
import { DefinitionVersionRepository } from '../../monitor/config/definition-version.repository.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { CatalogueRepository } from '../../monitor/tasks/catalogue.repository.js';
import { RULE_KINDS } from '../../rules/index.js';
import { groupBy } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { listed, plural, shortened } from '../../support/wording.js';
import { BackForm } from '../shell/dto.js';
import { paged } from '../shell/paging.js';
import { download, Page, Redirect } from '../shell/reply.js';
import { idOf } from '../shell/request.js';
import { BulkRequest, ChangeQuery, PickForm, SectionPath, SectionQuery, TablesForm, TablesQuery } from './dto.js';
import { SECTION_NOUNS, sectionOf } from './forms/definition-form.js';
import { searchDefinitions, gistOf, differenceOf } from './search.js';

const page = (name: string, title: string, data: object): Page =>
  new Page(new URL(`${name}.hbs`, import.meta.url), title, data);

/** A choice of table comes back as its source and its name, with a line break between them. */
function tableOf(choice: string): { source: string; table: string } {
  const [source = '', table] = choice.split(/\r?\n/);
  if (!table) throw new UserError('Choose a table.');
  return { source, table };
}

@Controller('definitions')
export class ManagerController {
  constructor(
    private readonly definitions: DefinitionsService,
    private readonly versions: DefinitionVersionRepository,
    private readonly edits: DefinitionEditsService,
    private readonly catalogue: CatalogueService,
    private readonly known: CatalogueRepository,
  ) {}

  @Get()
  async list(@Query() query: SectionQuery, @Snapshot() { config }: ConfigSnapshot): Promise<Page> {
    const { section } = query;
    const rows = await paged(query, searchDefinitions(await this.definitions.all(), config, section, query));
    const items = rows.items.map((row) => {
      const { enabled, severity } = row.body as Section;
      return {
        ...row,
        gist: shortened(gistOf(row.body), 120),
        usedBy: listed(row.tasks, 3),
        isOff: enabled === false,
        onlyWarns: severity === 'warn',
        isOwn: row.origin === 'dashboard',
      };
    });
    const hasBulk = (section === 'rules' || section === 'tasks') && items.some(({ isOwn }) => isOwn);
    return page('list', 'Rule manager', {
      section,
      noun: SECTION_NOUNS[section],
      rows: { ...rows, items },
      hasBulk,
      kinds: RULE_KINDS.map(({ name }) => name),
    });
  }

  @Get('changes')
  async changes(@Query() query: ChangeQuery): Promise<Page> {
    const versions = await paged({ ...query, limit: query.limit ?? 20 }, (limit, offset) =>
      this.versions.log(query, limit, offset),
    );
    const current = await this.definitions.all();
    const items = versions.items.map((version) => {
      const latest = current.find(({ section, name }) => section === version.section && name === version.name);
      const verb = !version.body ? 'deleted' : version.before ? 'changed' : 'created';
      return {
        ...version,
        verb,
        noun: SECTION_NOUNS[sectionOf(version.section)],
        lines: differenceOf(version),
        canRevert: version.body && latest?.origin !== 'file' && latest?.id !== version.id,
      };
    });
    return page('changes', 'Change log', { versions: { ...versions, items }, section: 'changes' });
  }

  @Get('export.yaml')
  export(@Snapshot() { files, fromDashboard }: ConfigSnapshot): StreamableFile {
    return download('definitions.yaml', 'application/yaml', [exportedYaml(files.written, fromDashboard)]);
  }

  @Get('kinds')
  @Needs('steward')
  kinds(): Page {
    const families = groupBy(
      RULE_KINDS,
      ({ family }) => `Rules on ${family === 'row' ? 'each row' : 'the whole table'}`,
    );
    return page('kinds', 'New rule', { families: Object.fromEntries(families) });
  }

  @Get('tables')
  @Needs('steward')
  async tables(@Query() { set }: TablesQuery, @Snapshot() { config }: ConfigSnapshot): Promise<Page> {
    const entries = (await this.known.ofSources(config.sources.keys())).map((entry) => ({
      ...entry,
      choice: `${entry.source}\n${entry.name}`,
    }));
    return page('tables', set ? `Apply ${set} to tables` : 'New task', {
      set,
      sources: [...groupBy(entries, ({ source }) => source)].map(([name, tables]) => ({ name, tables })),
    });
  }

  @Post('tables/refresh')
  @Needs('steward')
  async refresh(@Body() { back }: BackForm, @Snapshot() { config }: ConfigSnapshot): Promise<Redirect> {
    const faults = await this.catalogue.askForTables(config);
    return new Redirect(back ?? '/definitions/tables', faults.join(' ') || 'The list is up to date.');
  }

  @Post('tables/pick')
  @Needs('steward')
  async pick(@Body() form: PickForm, @Snapshot() { config }: ConfigSnapshot): Promise<Redirect> {
    const { source, table } = tableOf(form.table);
    await this.catalogue.askForColumns(config, source, table);
    const query = new URLSearchParams({ source, table, name: taskNameFor(table) });
    return new Redirect(`/definitions/tasks/new?${query.toString()}`);
  }

  @Post('tables/apply')
  @Needs('steward')
  async apply(@Body() body: TablesForm, @By() author: Author): Promise<Redirect> {
    const tables = body.table.map(tableOf);
    await this.edits.applyToTables(body.set, tables, body.schedule, author);
    return new Redirect('/definitions?section=tasks', `Applied to ${plural(tables.length, 'table')}.`);
  }

  @Post('changes/:id/revert')
  @Needs('steward')
  async revert(@Param('id') id: string, @By() author: Author): Promise<Redirect> {
    const { name } = await this.edits.revert(idOf(id), author);
    return new Redirect('/definitions/changes', `"${name}" is back at that version.`);
  }

  @Post(':section/bulk')
  @Needs('steward')
  async bulk(
    @Param() { section }: SectionPath,
    @Body() { names, edit }: BulkRequest,
    @Body() { back }: BackForm,
    @By() author: Author,
  ): Promise<Redirect> {
    await this.edits.editMany(section, names, edit, author);
    return new Redirect(back ?? '/definitions', `Changed ${plural(names.length, SECTION_NOUNS[section])}.`);
  }
}
