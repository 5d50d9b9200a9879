import { Body, Controller, Param, Post } from '@nestjs/common';
import { Needs } from '../../auth/roles.js';
import { By } from '../../auth/teams/by.js';
import { SECTION_NOUNS } from '../../definitions/edit/references.js';
import { cronFault } from '../../definitions/options.js';
import type { Change } from '../../monitor/authoring/change.js';
import { DefinitionEditsService } from '../../monitor/authoring/definition-edits.service.js';
import { DefinitionsService, type Author } from '../../monitor/authoring/definitions.service.js';
import { inTurn } from '../../support/collections.js';
import { InvalidInput } from '../../support/errors.js';
import { plural } from '../../support/wording.js';
import { digestOf } from '../../support/digest.js';
import { Page, Redirect } from '../shell/reply.js';
import { BulkRequest, ConfirmationForm, SectionPath, TablesForm } from './dto.js';
import { differenceOf } from './in-brief.js';
import { tableOf } from './table-choice.js';

/** Changes of many definitions at once. Each is shown first, and made only if it is still just that. */
@Controller('definitions')
@Needs('steward')
export class BulkController {
  constructor(
    private readonly definitions: DefinitionsService,
    private readonly edits: DefinitionEditsService,
  ) {}

  @Post('tables/apply')
  async apply(
    @Body() { set, table, schedule }: TablesForm,
    @Body() form: ConfirmationForm,
    @By() author: Author,
  ): Promise<Page | Redirect> {
    const fault = schedule && cronFault(schedule);
    if (fault) throw new InvalidInput('schedule', `The schedule ${fault}`);
    const changes = await this.edits.changesForTables(set, table.map(tableOf), schedule, author);
    const asked = { set: [set], table, schedule: schedule ? [schedule] : [] };
    return this.confirmed(`Apply ${set}`, changes, asked, { ...form, back: '/definitions?section=tasks' }, author);
  }

  @Post(':section/bulk')
  async bulk(
    @Param() { section }: SectionPath,
    @Body() { names, edit }: BulkRequest,
    @Body() form: ConfirmationForm,
    @By() author: Author,
  ): Promise<Page | Redirect> {
    const changes = await this.edits.changesForMany(section, names, edit, author);
    return this.confirmed(
      `Change ${plural(changes.length, SECTION_NOUNS[section])}`,
      changes,
      { names, edit: [edit] },
      form,
      author,
    );
  }

  private async confirmed(
    title: string,
    changes: Change[],
    asked: Record<string, string[]>,
    { confirmed, back = '/definitions' }: ConfirmationForm,
    author: Author,
  ): Promise<Page | Redirect> {
    const compared = await inTurn(changes, async (change) => ({
      ...change,
      before: (await this.definitions.find(change, author))?.body ?? null,
    }));
    const real = compared.filter(({ before, body }) => JSON.stringify(before) !== JSON.stringify(body));
    const noun = SECTION_NOUNS[changes[0]?.section ?? 'rules'];
    if (!real.length) return new Redirect(back, `Nothing was changed: each ${noun} is like that already.`);
    const digest = digestOf(real);
    if (confirmed === digest) {
      await this.definitions.apply(real, author);
      return new Redirect(back, `Changed ${plural(real.length, noun)}.`);
    }
    await this.definitions.preview(real, author);
    const items = real.map((change) => ({ ...change, lines: differenceOf(change) }));
    const data = { items, noun, asked, back, digest, unchanged: changes.length - real.length, isOutdated: !!confirmed };
    return new Page(new URL('confirm.hbs', import.meta.url), title, data)
      .asQuestion()
      .withStatus(confirmed ? 409 : 200);
  }
}
