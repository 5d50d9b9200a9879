import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config, Task } from '../definitions/config.js';
import { loadConfig, selectTasks } from '../definitions/load.js';
import { profileTask } from '../engine/profile-task.js';
import type { ColumnProfile, Counted, Profile } from '../metrics/profile/profile.js';
import { readable } from '../rules/set-rule.js';
import { withSources } from '../sources/open-sources.js';
import { maskWith } from '../support/mask.js';
import { grouped, listed, percent, plural } from '../support/wording.js';
import { settingsOf, stopSignal, type CommonOptions } from './common.js';
import { askDaemon } from './daemon-client.js';
import { withProgress } from './progress.js';
import { printable } from './report.js';
import { withMonitor } from './with-monitor.js';

export interface ProfileOptions extends CommonOptions {
  json?: boolean;
  sample?: number;
}

export async function run(names: string[], options: ProfileOptions): Promise<void> {
  const config = await loadConfig(options.config);
  const { databaseUrl, dataDir } = (await settingsOf(options)).settings.store;
  const hasStore = databaseUrl ?? existsSync(join(dataDir, 'pg'));
  const profiles: Profile[] = [];
  for (const task of selectTasks(config, names)) {
    profiles.push(
      await withProgress(
        (show) => (
          show(task.name),
          hasStore ? profileAndStore(task, options) : profileOnly(task, config, options, show)
        ),
      ),
    );
  }
  console.log(
    options.json
      ? JSON.stringify(profiles.length > 1 ? profiles : profiles[0], null, 2)
      : profiles.map(inWords).join('\n\n'),
  );
}

async function profileOnly(
  task: Task,
  config: Config,
  { sample }: ProfileOptions,
  onProgress: (step: string) => void,
): Promise<Profile> {
  const limits = { signal: stopSignal(), timeout: task.options.timeout };
  return (
    await withSources(config.sources, limits, (sources) =>
      profileTask(task, config, { sources, now: new Date(), mask: maskWith(), sample, onProgress }),
    )
  ).profile;
}

function profileAndStore({ name }: Task, options: ProfileOptions): Promise<Profile> {
  const { sample } = options;
  return withMonitor(options, {
    here: async (monitor) =>
      (await monitor.get((await import('../monitor/profiles.js')).Profiles).take(name, sample, stopSignal())).profile,
    there: async (daemon) =>
      (await askDaemon<{ profile: Profile }>(daemon, `/api/tasks/${encodeURIComponent(name)}/profiles`, { sample }))
        .profile,
  });
}

function inWords({ task, rows, isSample, columns, keys, dependencies, overlaps }: Profile): string {
  const share = (value: number): string => `${percent(100 * value)}%`;
  return [
    `${task}: ${isSample ? 'the first ' : ''}${plural(rows, 'row')}, ${plural(columns.length, 'column')}`,
    ...columns.flatMap(columnInWords),
    '',
    `Candidate keys: ${keys.map((key) => key.join(' + ')).join(', ') || 'none'}`,
    `Dependencies: ${
      listed(
        dependencies.map(({ from, to, holds }) => `${from} → ${to} (${share(holds)})`),
        12,
      ) || 'none'
    }`,
    `Overlaps: ${
      listed(
        overlaps.map((one) => `${one.column} in ${one.task}.${one.key} (${share(one.share)})`),
        12,
      ) || "none with other tasks' keys"
    }`,
  ]
    .map(printable)
    .join('\n');
}

function columnInWords(column: ColumnProfile): string[] {
  const {
    name,
    type,
    meaning,
    isPersonal,
    missing,
    disguised,
    invalid,
    distinct,
    min,
    max,
    mean,
    deviation,
    percentiles,
    outliers,
  } = column;
  const counted = (all: Counted[]): string =>
    all
      .slice(0, 5)
      .map(({ value, count }) => `${value} (${grouped(count)})`)
      .join(', ');
  const lines = {
    values: `${grouped(distinct)} different, ${grouped(missing)} missing${invalid ? `, ${grouped(invalid)} not of the type` : ''}`,
    disguised: counted(disguised),
    range: min && `${min} to ${max}`,
    spread:
      percentiles &&
      `mean ${readable(mean ?? '')}, deviation ${readable(deviation ?? 'none')}, ${Object.entries(percentiles)
        .map((pair) => pair.join(' '))
        .join(', ')}, ${plural(outliers ?? 0, 'outlier')}`,
    commonest: counted(column.commonest),
    patterns: counted(column.patterns.byCharacter),
    words: counted(column.patterns.byWord),
  };
  const traits = [
    type,
    meaning,
    isPersonal && 'masked as personal',
    column.isEstimated && 'spread and patterns from a sample',
  ].filter(Boolean);
  return [
    '',
    `${name}: ${traits.join(', ')}`,
    ...Object.entries(lines)
      .filter(([, text]) => text)
      .map(([label, text]) => `  ${label.padEnd(10)} ${text}`),
  ];
}
