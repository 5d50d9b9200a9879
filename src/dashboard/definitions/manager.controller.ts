import { Body, Controller, Get, Param, Post, Query, type StreamableFile } from '@nestjs/common';
import { authorOf, Needs, Who, type Visitor } from '../../auth/roles.js';
import type { Section } from '../../definitions/options.js';
import { CatalogueService } from '../../monitor/authoring/catalogue.service.js';
import { DefinitionEditsService, taskNameFor } from '../../monitor/authoring/definition-edits.service.js';
import { DefinitionsService } from '../../monitor/authoring/definitions.service.js';
import { DefinitionVersionRepository } from '../../monitor/config/definition-version.repository.js';
import { RULE_KINDS } from '../../rules/index.js';
import { groupBy } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { type Fields, textOf, textsOf } from '../../support/input.js';
import { listed, plural, shortened } from '../../support/wording.js';
import { filterOf, idOf, paged } from '../shell/paging.js';
import { download, localPath, Page, Redirect } from '../shell/reply.js';
import { DefinitionQueries, differenceOf, gistOf } from './definitions.queries.js';
import { SECTION_NOUNS, sectionOf } from './forms/definition-form.js';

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
    private readonly queries: DefinitionQueries,
    private readonly definitions: DefinitionsService,
    private readonly versions: DefinitionVersionRepository,
    private readonly edits: DefinitionEditsService,
    private readonly catalogue: CatalogueService,
  ) {}

  @Get()
  async list(@Query() query: Fields): Promise<Page> {
    const section = sectionOf(query.section ?? 'rules');
    const found = await this.queries.search(section, query);
    const rows = await paged(query, (limit, offset) => found.slice(offset, offset + limit));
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
  async changes(@Query() query: Fields): Promise<Page> {
    const filter = { section: query.section ? sectionOf(query.section) : undefined, name: filterOf(query.name) };
    const versions = await paged({ limit: '20', ...query }, (limit, offset) =>
      this.versions.log(filter, limit, offset),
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
  export(): StreamableFile {
    return download('definitions.yaml', 'application/yaml', [this.queries.exported()]);
  }

  @Get('kinds')
  @Needs('steward')
  kinds(): Page {
    return page('kinds', 'New rule', {
      families: Object.fromEntries(
        groupBy(RULE_KINDS, ({ family }) => (family === 'row' ? 'Rules on each row' : 'Rules on the whole table')),
      ),
    });
  }

  /** With `?set=`, tables are ticked to get that rule set. Without, one is picked for a new task. */
  @Get('tables')
  @Needs('steward')
  async tables(@Query('set') set: unknown): Promise<Page> {
    const entries = (await this.catalogue.entries()).map((entry) => ({
      ...entry,
      choice: `${entry.source}\n${entry.name}`,
    }));
    return page('tables', set ? `Apply ${textOf(set)} to tables` : 'New task', {
      set: textOf(set),
      sources: [...groupBy(entries, ({ source }) => source)].map(([name, tables]) => ({ name, tables })),
    });
  }

  @Post('tables/refresh')
  @Needs('steward')
  async refresh(@Body() body: Fields = {}): Promise<Redirect> {
    const faults = await this.catalogue.askForTables();
    return new Redirect(localPath(body.back, '/definitions/tables'), faults.join(' ') || 'The list is up to date.');
  }

  @Post('tables/pick')
  @Needs('steward')
  async pick(@Body() body: Fields = {}): Promise<Redirect> {
    const { source, table } = tableOf(textOf(body.table));
    await this.catalogue.askForColumns(source, table);
    return new Redirect(
      `/definitions/tasks/new?${new URLSearchParams({ source, table, name: taskNameFor(table) }).toString()}`,
    );
  }

  @Post('tables/apply')
  @Needs('steward')
  async apply(@Body() body: Fields = {}, @Who() visitor: Visitor): Promise<Redirect> {
    const tables = textsOf(body.table).map(tableOf);
    await this.edits.applyToTables(textOf(body.set), tables, filterOf(body.schedule), authorOf(visitor));
    return new Redirect('/definitions?section=tasks', `Applied to ${plural(tables.length, 'table')}.`);
  }

  @Post('changes/:id/revert')
  @Needs('steward')
  async revert(@Param('id') id: string, @Who() visitor: Visitor): Promise<Redirect> {
    const { name } = await this.edits.revert(idOf(id), authorOf(visitor));
    return new Redirect('/definitions/changes', `"${name}" is back at that version.`);
  }

  @Post(':section/bulk')
  @Needs('steward')
  async bulk(@Param('section') section: string, @Body() body: Fields = {}, @Who() visitor: Visitor): Promise<Redirect> {
    const names = textsOf(body.names);
    await this.edits.editMany(sectionOf(section), names, textOf(body.edit), authorOf(visitor));
    return new Redirect(
      localPath(body.back, '/definitions'),
      `Changed ${plural(names.length, SECTION_NOUNS[sectionOf(section)])}.`,
    );
  }
}
