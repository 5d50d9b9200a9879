import { Controller, Get, Query } from '@nestjs/common';
import { Snapshot } from '../../auth/roles.js';
import { textOf } from '../../support/input.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { CatalogueRepository } from '../../monitor/tasks/catalogue.repository.js';
import { inTurn } from '../../support/collections.js';
import { PageQuery } from '../shell/dto.js';
import { paged } from '../shell/paging.js';
import { Page } from '../shell/reply.js';
import { Input } from '../shell/request.js';
import { TaskQueries } from '../tasks/tasks.queries.js';
import { allColumnsOf, found, FOUND_KINDS, indexOf, type FoundKind } from './search.js';

class SearchQuery extends PageQuery {
  @Input((raw) => textOf(raw).trim().slice(0, 200), { type: String }) q!: string;
  /** Lists all that is found of one kind, in pages. */
  @Input((raw) => FOUND_KINDS.find((kind) => kind === raw), { enum: FOUND_KINDS }) only?: FoundKind;
}

const FIRST_OF_EACH = 10;

@Controller('search')
export class SearchController {
  constructor(
    private readonly catalogue: CatalogueRepository,
    private readonly tasks: TaskQueries,
  ) {}

  @Get()
  async show(@Query() { q, only, page }: SearchQuery, @Snapshot() { config, tasks }: ConfigSnapshot): Promise<Page> {
    const all = {
      ...indexOf(config),
      columns: allColumnsOf(config, await this.catalogue.ofSources(config.sources.keys())),
    };
    const sections = await inTurn(only ? [only] : FOUND_KINDS, async (kind) => {
      const matches = found(all[kind], q, kind);
      const shown = await paged(only ? { page } : { limit: FIRST_OF_EACH }, matches);
      const summaries = await this.tasks.summaries(
        kind === 'tasks' ? shown.items.flatMap(({ task }) => tasks.get(task) ?? []) : [],
      );
      const items = shown.items.map((item, index) => ({ ...item, status: summaries[index]?.status }));
      return { ...shown, items, kind, total: matches.length };
    });
    return new Page(new URL('search.hbs', import.meta.url), q ? `Search for ${q}` : 'Search', {
      searchWords: q,
      only,
      sections: sections.filter(({ total }) => total),
    });
  }
}
