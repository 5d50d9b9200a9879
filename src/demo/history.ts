import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { INestApplicationContext } from '@nestjs/common';
import { RunQueue } from '../monitor/runs/run-queue.js';
import { TaskRepository } from '../monitor/tasks/task.repository.js';
import { Worker } from '../monitor/worker/worker.js';
import { Clock, DAY, HOUR } from '../support/time.js';
import { DEMO_DAYS, shopFiles } from './shop.js';

const RUN_HOUR = 2 * HOUR;
/** Visits are quiet until their last fortnight. The days before it are filled in, which is one run for many windows. */
const FILLED_DAYS = 75;
// The file must still hold them.
const FILLED_AT_ONCE = 25;

/** Stands still in the past while the history is made, and then tells the real time. */
export class DemoClock extends Clock {
  private readonly lastNight = Math.floor((Date.now() - RUN_HOUR) / DAY) * DAY + RUN_HOUR;
  past?: Date = this.nightOf(-1);

  nightOf(day: number): Date {
    return new Date(this.lastNight - (DEMO_DAYS - 1 - day) * DAY);
  }

  override now(): Date {
    return this.past ?? super.now();
  }
}

export interface Progress {
  signal: AbortSignal;
  onProgress(text: string): void;
}

const isFilledOn = (day: number): boolean => day < FILLED_DAYS && (day + 1) % FILLED_AT_ONCE === 0;

/** The text of each file that a night brings, by its name. */
type Night = Record<string, string>;

export const shopNights = (clock: DemoClock): Night[] =>
  Array.from({ length: DEMO_DAYS }, (_, day) =>
    shopFiles(day, clock.nightOf(day), isFilledOn(day) || day >= FILLED_DAYS),
  );

/** Takes the daemon through the shop's nights, one after the other, with their files in `folder`. */
export async function makeHistory(
  app: INestApplicationContext,
  clock: DemoClock,
  nights: Night[],
  folder: string,
  { signal, onProgress }: Progress,
): Promise<void> {
  const [queue, worker] = [app.get(RunQueue), app.get(Worker)];
  await app.get(TaskRepository).update({ name: 'visits' }, { nextSlot: clock.nightOf(FILLED_DAYS) });
  const dateOf = (day: number): string =>
    clock
      .nightOf(day - 1)
      .toISOString()
      .slice(0, 10);
  for (const [day, files] of nights.entries()) {
    onProgress(`night ${day + 1} of ${DEMO_DAYS}`);
    clock.past = clock.nightOf(day);
    for (const [name, text] of Object.entries(files)) {
      const path = join(folder, name);
      writeFileSync(path, text);
      // A file that has only just been written would be waited for.
      utimesSync(path, clock.past, clock.past);
    }
    // Not every task is scheduled for the first night, but the trend should start with all of them.
    if (day === 0)
      await queue.enqueueTogether(['customers', 'stock', 'reorders', 'stock_value', 'shop_window'], 'manual');
    if (isFilledOn(day))
      await queue.enqueue('visits', 'manual', { range: { from: dateOf(day + 1 - FILLED_AT_ONCE), to: dateOf(day) } });
    await worker.settle({ signal });
  }
  clock.past = undefined;
}
