import { Body, Controller, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Needs, Snapshot } from '../../auth/roles.js';
import { By } from '../../auth/teams/by.js';
import { exportedYaml } from '../../definitions/export/to-yaml.js';
import { CatalogueService } from '../../monitor/authoring/catalogue.service.js';
import { DefinitionEditsService } from '../../monitor/authoring/definition-edits.service.js';
import { DefinitionsService, type Author } from '../../monitor/authoring/definitions.service.js';
import { TrialsService } from '../../monitor/authoring/trials.service.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { PageOf, type Paged, PageQuery } from '../shell/dto.js';
import { Operation } from '../shell/operation.js';
import { paged } from '../shell/paging.js';
import { idOf } from '../shell/request.js';
import {
  ApplyRequest,
  BulkRequest,
  CatalogueAnswer,
  ChangeAnswer,
  ChangeQuery,
  DefinitionPath,
  DefinitionQuery,
  DefinitionRow,
  DraftRequest,
  Exported,
  RemovalQuery,
  RevertRequest,
  SectionPath,
  TrialAnswer,
  TrialRequest,
  VersionAnswer,
} from './dto.js';
import { searchDefinitions } from './search.js';

@Controller('api')
@ApiTags('Definitions')
export class DefinitionsApi {
  constructor(
    private readonly definitions: DefinitionsService,

    private readonly edits: DefinitionEditsService,
    private readonly trials: TrialsService,
    private readonly catalogue: CatalogueService,
  ) {}

  @Get('definitions/:section')
  @Operation('The definitions of one section.', PageOf(DefinitionRow))
  async list(
    @Param() { section }: SectionPath,
    @Query() query: DefinitionQuery,
    @Snapshot() { config }: ConfigSnapshot,
    @By() viewer: Author,
  ): Promise<Paged<DefinitionRow>> {
    return paged(query, searchDefinitions(await this.definitions.all(viewer), config, section, query));
  }

  @Get('definitions/:section/:name')
  @Operation('One definition, with its version.', VersionAnswer)
  one(@Param() named: DefinitionPath, @By() viewer: Author): Promise<VersionAnswer> {
    return this.definitions.require(named, viewer);
  }

  @Put('definitions/:section/:name')
  @Needs('steward')
  @Operation('Creates, changes or renames one.', VersionAnswer)
  async save(
    @Param() named: DefinitionPath,
    @Body() draft: DraftRequest,
    @By() author: Author,
  ): Promise<VersionAnswer> {
    await this.edits.save({ ...named, ...draft }, author);
    return this.definitions.require(named, author);
  }

  @Post('definitions/:section/:name/try')
  @Needs('steward')
  @Operation('Runs a task, or a rule on a task, without saving it.', TrialAnswer)
  try(
    @Param() named: DefinitionPath,
    @Body() { on = '', ...draft }: TrialRequest,
    @By() author: Author,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<TrialAnswer> {
    return this.trials.try(snapshot, { ...named, ...draft }, on, author);
  }

  @Delete('definitions/:section/:name')
  @Needs('steward')
  @Operation('Deletes one that is not in use.')
  remove(@Param() named: DefinitionPath, @Query() query: RemovalQuery, @By() author: Author): Promise<void> {
    return this.edits.remove(named, query.basedOn, query.confirmed, author);
  }

  @Post('definitions/:section')
  @Needs('steward')
  @Operation('Changes many rules or tasks.')
  async bulk(
    @Param() { section }: SectionPath,
    @Body() { names, edit }: BulkRequest,
    @By() author: Author,
  ): Promise<void> {
    await this.definitions.apply(await this.edits.changesForMany(section, names, edit, author), author);
  }

  @Post('rule-sets/:name/apply')
  @Needs('steward')
  @Operation('Applies a rule set to tables of one source, making tasks where need be.')
  async apply(
    @Param('name') name: string,
    @Body() { source, tables, schedule }: ApplyRequest,
    @By() author: Author,
  ): Promise<void> {
    const chosen = tables.map((table) => ({ source, table }));
    await this.definitions.apply(await this.edits.changesForTables(name, chosen, schedule, author), author);
  }

  @Get('changes')
  @Operation('Every version of every definition, each with the body before it.', PageOf(ChangeAnswer))
  changes(@Query() query: ChangeQuery, @By() viewer: Author): Promise<Paged<ChangeAnswer>> {
    return paged(query, (limit, offset) => this.definitions.log(query, viewer, limit, offset));
  }

  @Post('changes/:id/revert')
  @Needs('steward')
  @Operation('Makes that version the current one again.')
  async revert(@Param('id') id: string, @Body() { basedOn }: RevertRequest, @By() author: Author): Promise<void> {
    await this.edits.revert(idOf(id), author, basedOn);
  }

  @Get('export')
  @Operation('All definitions, as YAML.', Exported)
  export(@Snapshot() snapshot: ConfigSnapshot): Exported {
    return { yaml: exportedYaml(snapshot.files.written, snapshot) };
  }

  @Get('catalogue')
  @Operation('The tables and columns that Assay knows of.', PageOf(CatalogueAnswer))
  async tables(@Query() query: PageQuery, @Snapshot() snapshot: ConfigSnapshot): Promise<Paged<CatalogueAnswer>> {
    return paged(query, await this.catalogue.known(snapshot));
  }
}
