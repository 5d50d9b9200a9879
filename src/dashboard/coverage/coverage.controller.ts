import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { Needs, Snapshot } from '../../auth/roles.js';
import { By } from '../../auth/teams/by.js';
import { isFencedByName } from '../../definitions/fence/fence.js';
import { adminOnlyReason } from '../../definitions/edit/privileges.js';
import { toYaml, withoutVariables } from '../../definitions/export/to-yaml.js';
import { CoverageService } from '../../monitor/authoring/coverage.service.js';
import { DefinitionEditsService } from '../../monitor/authoring/definition-edits.service.js';
import type { Author } from '../../monitor/authoring/definitions.service.js';
import { ProfilesService } from '../../monitor/authoring/profiles.service.js';
import { type ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { CatalogueRepository } from '../../monitor/tasks/catalogue.repository.js';
import { taskFileOf } from '../../profiling/database/task-file.js';
import { concerns } from '../../profiling/suggest/keys.js';
import { nameOf } from '../../profiling/suggest/suggestion.js';
import { inTurn, sum } from '../../support/collections.js';
import { taskPath } from '../../support/links.js';
import { paged } from '../shell/paging.js';
import { Page, Redirect } from '../shell/reply.js';
import { shownSuggestion } from '../tasks/suggestions.js';
import { CoverageQuery, TableQuery, WatchForm } from './dto.js';
import { coverageOfTables, type TableCoverage } from './unwatched-columns.js';

const TABLES_SHOWN = 25;

@Controller('coverage')
@Needs('steward')
export class CoverageController {
  constructor(
    private readonly coverage: CoverageService,
    private readonly catalogue: CatalogueRepository,
    private readonly profiles: ProfilesService,
    private readonly edits: DefinitionEditsService,
  ) {}

  @Get()
  async show(@Query() { q = '', page }: CoverageQuery, @Snapshot() snapshot: ConfigSnapshot): Promise<Page> {
    const { config, access } = snapshot;
    const sources = await this.coverage.ofSources(snapshot);
    const watched = coverageOfTables(
      [...config.tasks.values()].filter(
        ({ options }) => access.ofOwners(options.owner) === 'full' && !isFencedByName(access.fence, options),
      ),
      await this.catalogue.ofSources(config.sources.keys()),
    );
    const matches = (table = ''): boolean => table.toLowerCase().includes(q.trim().toLowerCase());
    const bare = sources.flatMap(({ source, unwatched }) => unwatched.map((table) => ({ source, table })));
    const open = watched.filter(({ unwatched }) => unwatched.length);
    const all = [
      ...bare.filter(({ table }) => matches(table)),
      ...open.filter(({ task }) => matches(task.options.table)),
    ];
    const shown = await paged({ page, limit: TABLES_SHOWN }, all);
    const [tables, columns] = [
      sum(sources.map((one) => one.tables)),
      sum(watched.map((one) => one.columns?.length ?? 0)),
    ];
    return new Page(new URL('coverage.hbs', import.meta.url), 'Coverage', {
      totals: {
        tables,
        watchedTables: tables - bare.length,
        columns,
        watchedColumns: columns - sum(open.map(({ unwatched }) => unwatched.length)),
      },
      faults: sources.flatMap(({ fault }) => fault ?? []),
      notRun: watched.filter((one) => !one.columns).map(({ task }) => task.name),
      shown,
      tables: shown.items.filter((item) => 'table' in item),
      tasks: await inTurn(
        shown.items.filter((item) => 'task' in item),
        (one) => this.withSuggestions(one, snapshot),
      ),
    });
  }

  @Get('table')
  async table(
    @Query() { source = '', table = '' }: TableQuery,
    @Snapshot() snapshot: ConfigSnapshot,
    @By() author: Author,
  ): Promise<Page> {
    const proposal = await this.coverage.proposalFor(source, table, snapshot);
    const rules = proposal.rules.filter(({ rule }) => author.isAdmin || !adminOnlyReason(undefined, rule));
    const { name, task, fields } = taskFileOf({ ...proposal, rules }, snapshot.config.root);
    return new Page(new URL('table.hbs', import.meta.url), `Suggestions for ${table}`, {
      ...proposal,
      source,
      name,
      body: task,
      yaml: toYaml(withoutVariables({ tasks: { [name]: task } })),
      sensitive: Object.keys(fields),
      forAdmins: proposal.rules.length - rules.length,
      rules: rules
        .map((one) => ({ ...one, name: nameOf(one) }))
        .sort((a, b) => Number(!!b.finding) - Number(!!a.finding)),
    });
  }

  @Post('watch')
  async watch(@Body() { name, body, sensitive }: WatchForm, @By() author: Author): Promise<Redirect> {
    await this.edits.addTask(name, body, sensitive, author);
    return new Redirect(taskPath(name), 'The table is watched from now on. Press "Run now" for its first results.');
  }

  private async withSuggestions({ task, unwatched }: TableCoverage, snapshot: ConfigSnapshot): Promise<object> {
    const taken = await this.profiles.one(snapshot, task.name);
    const { rules = [], enforced = [] } = taken?.suggestions ?? {};
    const columns = unwatched.map((name) => ({
      name,
      isProfiled: taken?.profile.columns.some((column) => column.name === name),
      isEnforced: enforced.includes(name),
      suggestions: rules.filter(({ rule }) => concerns(rule, name)).map(shownSuggestion),
    }));
    return {
      name: task.name,
      table: task.options.table,
      columns,
      hasSuggestions: columns.some((one) => one.suggestions.length),
    };
  }
}
