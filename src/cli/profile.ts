import { loadConfig } from '../definitions/bind/load-config.js';
import type { Config, Task } from '../definitions/config.js';
import { selectAmong, selectTasks } from '../definitions/select-tasks.js';
import { ProfilesService } from '../monitor/authoring/profiles.service.js';
import { ConfigService } from '../monitor/config/config.service.js';
import { requireTask } from '../monitor/config/snapshot.js';
import { profileTask } from '../profiling/profile-task.js';
import type { ColumnProfile, Counted, Profile } from '../profiling/profile/profile.js';
import { readable } from '../rules/set-rule.js';
import { withSources } from '../sources/open-sources.js';
import { inTurn } from '../support/collections.js';
import { maskWith } from '../support/mask.js';
import { grouped, listed, percent, plural } from '../support/wording.js';
import { hasStore, stopSignal, type CommonOptions } from './common.js';
import { askDaemon, tasksOfDaemon } from './daemon-client.js';
import { withProgress } from './progress.js';
import { printable } from './report.js';
import { withMonitor } from './with-monitor.js';

export interface ProfileOptions extends CommonOptions {
  json?: boolean;
  sample?: number;
}

export async function run(names: string[], options: ProfileOptions): Promise<void> {
  const config = await loadConfig(options.config, names);
  const isStored = await hasStore(options);
  const profiles = await withProgress((show) =>
    isStored
      ? profileAndStore(names, options, show)
      : inTurn(selectTasks(config.tasks.values(), names), (task) => profileOnly(task, config, options, show)),
  );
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
  const { profile } = await withSources(config.sources, limits, (sources) =>
    profileTask(task, config, { sources, now: new Date(), mask: maskWith(), sample, onProgress }),
  );
  return profile;
}

function profileAndStore(names: string[], options: ProfileOptions, show: (step: string) => void): Promise<Profile[]> {
  const { sample } = options;
  const each = (tasks: { name: string }[], take: (task: string) => Promise<{ profile: Profile }>): Promise<Profile[]> =>
    inTurn(tasks, async ({ name }) => {
      show(name);
      return (await take(name)).profile;
    });
  return withMonitor(options, {
    tasks: names,
    here(monitor) {
      const { current } = monitor.get(ConfigService);
      return each(selectTasks(current.config.tasks.values(), names), (name) =>
        monitor.get(ProfilesService).take(current, requireTask(current, name), sample, stopSignal()),
      );
    },
    there: async (daemon) =>
      each(selectAmong(await tasksOfDaemon(daemon), names), (task) =>
        askDaemon(daemon, `/api/tasks/${encodeURIComponent(task)}/profiles`, { sample }),
      ),
  });
}

function inWords({ task, rows, isSample, columns, keys, dependencies, overlaps }: Profile): string {
  const share = (value: number): string => `${percent(100 * value)}%`;
  const depending = dependencies.map(({ from, to, holds }) => `${from} → ${to} (${share(holds)})`);
  const overlapping = overlaps.map((one) => `${one.column} in ${one.task}.${one.key} (${share(one.share)})`);
  const lines = [
    `${task}: ${isSample ? 'the first ' : ''}${plural(rows, 'row')}, ${plural(columns.length, 'column')}`,
    ...columns.flatMap(columnInWords),
    '',
    `Candidate keys: ${keys.map((key) => key.join(' + ')).join(', ') || 'none'}`,
    `Dependencies: ${listed(depending, 12) || 'none'}`,
    `Overlaps: ${listed(overlapping, 12) || "none with other tasks' keys"}`,
  ];
  return lines.map(printable).join('\n');
}

function spreadInWords({ mean, deviation, percentiles, outliers = 0 }: ColumnProfile): string | undefined {
  if (!percentiles || mean === undefined) return undefined;
  const steps = Object.entries(percentiles).map((pair) => pair.join(' '));
  const moments = `mean ${readable(mean)}, deviation ${readable(deviation ?? 'none')}`;
  return [moments, ...steps, plural(outliers, 'outlier')].join(', ');
}

function columnInWords(column: ColumnProfile): string[] {
  const { name, type, meaning, isPersonal, isEstimated, missing, invalid, distinct, min, max } = column;
  const counted = (all: Counted[]): string =>
    all
      .slice(0, 5)
      .map(({ value, count }) => `${value} (${grouped(count)})`)
      .join(', ');
  const lines = {
    values: `${grouped(distinct)} different, ${grouped(missing)} missing${invalid ? `, ${grouped(invalid)} not of the type` : ''}`,
    disguised: counted(column.disguised),
    range: min && `${min} to ${max}`,
    spread: spreadInWords(column),
    commonest: counted(column.commonest),
    patterns: counted(column.patterns.byCharacter),
    words: counted(column.patterns.byWord),
  };
  const traits = [
    type,
    meaning,
    isPersonal && 'masked as personal',
    isEstimated && 'spread and patterns from a sample',
  ];
  const details = Object.entries(lines).flatMap(([label, text]) => (text ? `  ${label.padEnd(10)} ${text}` : []));
  return ['', `${name}: ${traits.filter(Boolean).join(', ')}`, ...details];
}
