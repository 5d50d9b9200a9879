import { setTimeout } from 'node:timers/promises';
import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { Needs, Snapshot } from '../../auth/roles.js';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { ProfilesService } from '../../monitor/authoring/profiles.service.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { ProfileRepository } from '../../monitor/results/profile.repository.js';
import type { ColumnProfile, Counted } from '../../profiling/profile/profile.js';
import { messageOf } from '../../support/errors.js';
import { taskPath } from '../../support/links.js';
import { Log } from '../../support/log.js';
import { SECOND } from '../../support/time.js';
import { BackForm } from '../shell/dto.js';
import { NamedTask } from '../shell/named-task.js';
import { Page, Redirect } from '../shell/reply.js';
import { compareProfiles } from './compare.js';
import { ComparisonQuery, ProfileForm } from './dto.js';

const SHOWN = 5;

/** Adds what the page draws: shares of the column, and the heights of its histogram. */
function drawn(column: ColumnProfile): object {
  const { count, missing, commonest, patterns, histogram } = column;
  const withShares = (all: Counted[]): object[] =>
    all.slice(0, SHOWN).map((one) => ({ ...one, share: (100 * one.count) / count }));
  const tallest = Math.max(...(histogram ?? []));
  const bars = histogram?.map((height, index) => ({
    x: index * 5,
    y: 40 - (40 * height) / tallest,
    height: (40 * height) / tallest,
  }));
  const lists = {
    'Commonest values': withShares(commonest),
    Patterns: withShares(patterns.byCharacter),
    'Patterns by word': withShares(patterns.byWord),
  };
  return { ...column, missingShare: (100 * missing) / (count || 1), bars, lists };
}

@Controller('tasks/:task/profile')
@Needs('steward')
export class ProfileController {
  constructor(
    private readonly profiles: ProfilesService,
    private readonly stored: ProfileRepository,
    private readonly log: Log,
  ) {}

  @Get()
  async show(
    @NamedTask() registered: RegisteredTask,
    @Query() { id, against }: ComparisonQuery,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<Page | Redirect> {
    const [taskId, task] = [registered.id, registered.task.name];
    const shown = await this.profiles.one(snapshot, task, id);
    const other = against === undefined ? undefined : await this.profiles.one(snapshot, task, against);
    if ((id !== undefined && !shown) || (against !== undefined && !other))
      return new Redirect(`${taskPath(task)}/profile`, 'That profile is no longer kept.');
    return new Page(new URL('profile.hbs', import.meta.url), `Profile of ${task}`, {
      task,
      profile: shown?.profile,
      columns: shown?.profile.columns.map(drawn),
      dependencies: shown?.profile.dependencies.slice(0, 12).map((one) => ({ ...one, holds: 100 * one.holds })),
      overlaps: shown?.profile.overlaps.map((one) => ({ ...one, share: 100 * one.share })),
      all: (await this.stored.list(taskId)).map((one) => ({
        ...one,
        isShown: one.id === shown?.id,
        isOther: one.id === other?.id,
      })),
      other: other?.profile,
      differences: shown && other && compareProfiles(other.profile, shown.profile),
    });
  }

  /** A large table takes longer than a browser should wait, so the work goes on after the answer. */
  @Post()
  async take(
    @NamedTask() registered: RegisteredTask,
    @Body() { sample, next }: ProfileForm,
    @Body() { back }: BackForm,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<Redirect> {
    const task = registered.task.name;
    const taking = this.profiles.take(snapshot, registered, sample);
    taking.catch((error: unknown) => this.log.warn('Could not profile', { task, error: messageOf(error) }));
    const stored = await Promise.race([taking, setTimeout(20 * SECOND, undefined, { ref: false })]);
    const page = taskPath(task) + (next === 'suggestions' ? '#suggestions' : '/profile');
    const notice = stored ? 'The profile is ready.' : 'The profile is being taken. Reload this page in a while.';
    return new Redirect(back ?? page, notice);
  }
}
