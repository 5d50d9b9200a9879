import { Body, Controller, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { authorOf, Needs, Who, type Visitor } from '../../auth/roles.js';
import { CatalogueService } from '../../monitor/authoring/catalogue.service.js';
import { DefinitionEditsService, type Draft } from '../../monitor/authoring/definition-edits.service.js';
import { DefinitionsService } from '../../monitor/authoring/definitions.service.js';
import { TrialsService, type Trial } from '../../monitor/authoring/trials.service.js';
import { DefinitionVersionRepository, type VersionPair } from '../../monitor/config/definition-version.repository.js';
import type { DefinitionVersion } from '../../monitor/config/entities.js';
import type { CatalogueEntry } from '../../monitor/tasks/entities.js';
import { UserError } from '../../support/errors.js';
import { type Fields, textOf, textsOf } from '../../support/input.js';
import { DONE, Operation, type Done } from '../shell/operation.js';
import { filterOf, idOf, paged, type Paged } from '../shell/paging.js';
import { DefinitionQueries, type DefinitionRow } from './definitions.queries.js';
import { sectionOf } from './forms/definition-form.js';

const DEEPEST = 12;
const EXAMPLE = { body: { kind: 'required', field: 'id' }, basedOn: 0, was: 'old_name' };
const isTooDeep = (value: unknown, left = DEEPEST): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (!left || Object.values(value).some((inner) => isTooDeep(inner, left - 1)));

function draftOf(section: string, name: string, { body, basedOn, was, addTo }: Fields): Draft {
  if (typeof body !== 'object' || !body || isTooDeep(body))
    throw new UserError('Send the definition as "body", just as a config would hold it.');
  return {
    section: sectionOf(section),
    name,
    body,
    basedOn: Number(basedOn) || 0,
    was: filterOf(was),
    addTo: filterOf(addTo),
  };
}

@Controller('api')
@ApiTags('Definitions')
export class DefinitionsApi {
  constructor(
    private readonly queries: DefinitionQueries,
    private readonly definitions: DefinitionsService,
    private readonly versions: DefinitionVersionRepository,
    private readonly edits: DefinitionEditsService,
    private readonly trials: TrialsService,
    private readonly catalogue: CatalogueService,
  ) {}

  @Get('definitions/:section')
  @Operation('The definitions of one section: fields, fieldSets, metrics, rules, ruleSets or tasks.', {
    query: ['q', 'table', 'field', 'kind', 'owner'],
    isPaged: true,
  })
  async list(@Param('section') section: string, @Query() query: Fields): Promise<Paged<DefinitionRow>> {
    const all = await this.queries.search(sectionOf(section), query);
    return paged(query, (limit, offset) => all.slice(offset, offset + limit));
  }

  @Get('definitions/:section/:name')
  @Operation('One definition, with its version.')
  one(@Param('section') section: string, @Param('name') name: string): Promise<DefinitionVersion> {
    return this.definitions.require({ section: sectionOf(section), name: textOf(name) });
  }

  @Put('definitions/:section/:name')
  @Needs('steward')
  @Operation(
    'Creates or changes one. "basedOn" is the version that you read, or 0; a stale one gives 409. "was" renames.',
    { body: { ...EXAMPLE, addTo: 'orders' } },
  )
  async save(
    @Param('section') section: string,
    @Param('name') name: string,
    @Body() fields: Fields = {},
    @Who() visitor: Visitor,
  ): Promise<DefinitionVersion> {
    const draft = draftOf(section, name, fields);
    await this.edits.save(draft, authorOf(visitor));
    return this.definitions.require(draft);
  }

  @Post('definitions/:section/:name/try')
  @Needs('steward')
  @Operation('Runs a task, or a rule on the task "on", without saving it.', { body: { ...EXAMPLE, on: 'orders' } })
  try(
    @Param('section') section: string,
    @Param('name') name: string,
    @Body() fields: Fields = {},
    @Who() visitor: Visitor,
  ): Promise<Trial> {
    return this.trials.try(draftOf(section, name, fields), textOf(fields.on), authorOf(visitor));
  }

  @Delete('definitions/:section/:name')
  @Needs('steward')
  @Operation('Deletes one that is not in use.', { query: ['basedOn', 'confirmed'] })
  remove(
    @Param('section') section: string,
    @Param('name') name: string,
    @Query() { basedOn, confirmed }: Fields,
    @Who() visitor: Visitor,
  ): Promise<Done> {
    return this.edits
      .remove(
        { section: sectionOf(section), name: textOf(name) },
        Number(basedOn),
        confirmed === 'true',
        authorOf(visitor),
      )
      .then(() => DONE);
  }

  @Post('definitions/:section')
  @Needs('steward')
  @Operation('Changes many rules or tasks. The edit is enable, disable, warn or fail.', {
    body: { names: ['id_unique'], edit: 'disable' },
  })
  bulk(
    @Param('section') section: string,
    @Body() { names, edit }: Fields = {},
    @Who() visitor: Visitor,
  ): Promise<Done> {
    return this.edits.editMany(sectionOf(section), textsOf(names), textOf(edit), authorOf(visitor)).then(() => DONE);
  }

  @Post('rule-sets/:name/apply')
  @Needs('steward')
  @Operation('Applies a rule set to tables of one source, making tasks where need be.', {
    body: { source: 'shop', tables: ['orders'], schedule: '0 2 * * *' },
  })
  apply(
    @Param('name') name: string,
    @Body() { source, tables, schedule }: Fields = {},
    @Who() visitor: Visitor,
  ): Promise<Done> {
    const chosen = textsOf(tables).map((table) => ({ source: textOf(source), table }));
    return this.edits.applyToTables(name, chosen, filterOf(schedule), authorOf(visitor)).then(() => DONE);
  }

  @Get('changes')
  @Operation('Every version of every definition, each with the body before it.', {
    query: ['section', 'name'],
    isPaged: true,
  })
  changes(@Query() query: Fields): Promise<Paged<VersionPair>> {
    const filter = { section: query.section ? sectionOf(query.section) : undefined, name: filterOf(query.name) };
    return paged(query, (limit, offset) => this.versions.log(filter, limit, offset));
  }

  @Post('changes/:id/revert')
  @Needs('steward')
  @Operation('Makes that version the current one again.')
  revert(@Param('id') id: string, @Who() visitor: Visitor): Promise<Done> {
    return this.edits.revert(idOf(id), authorOf(visitor)).then(() => DONE);
  }

  @Get('export')
  @Operation('All definitions, as YAML.')
  export(): { yaml: string } {
    return { yaml: this.queries.exported() };
  }

  @Get('catalogue')
  @Operation('The tables and columns that Assay knows of.', { isPaged: true })
  async tables(@Query() query: Fields): Promise<Paged<CatalogueEntry>> {
    const all = await this.catalogue.entries();
    return paged(query, (limit, offset) => all.slice(offset, offset + limit));
  }
}
