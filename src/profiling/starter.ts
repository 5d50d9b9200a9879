import { buildDocument } from '../definitions/bind/build-config.js';
import type { Config, Task } from '../definitions/config.js';
import { toYaml, withoutVariables } from '../definitions/export/to-yaml.js';
import type { Section } from '../definitions/options.js';
import { Unreachable } from '../sources/faults.js';
import { withSources } from '../sources/open-sources.js';
import { messageOf } from '../support/errors.js';
import { maskWith } from '../support/mask.js';
import { suggestRules } from './suggest-rules.js';

export interface Starter {
  name: string;
  source: Section;
  /** The source as the config shows it. */
  written: Section;
  /** By default, the source's first tables. */
  tables?: string[];
}

interface InitOptions {
  baseDir: string;
  signal: AbortSignal;
  onProgress(text: string): void;
}

const MOST_TABLES = 20;
const SAMPLE_ROWS = 20_000;
const ALERTS = `
# To be told when a rule fails, fill this in, and give each task "events: [{ do: mail }]".
# smtp: { url: 'smtp://localhost:25', from: assay@example.com }
# actions:
#   mail: { type: email, to: [you@example.com] }
`;

/** A config for a source, with rules suggested from the first rows of each table. */
export async function starterConfig(
  starter: Starter,
  { baseDir, signal, onProgress }: InitOptions,
): Promise<{ text: string; notes: string[] }> {
  const { name: source } = starter;
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const configOf = (tasks: Section): Config =>
    buildDocument({ timezone, sources: { [source]: starter.source }, tasks }, baseDir);
  const { sources } = configOf({});
  const tables =
    starter.tables ??
    (await withSources(sources, { signal }, async (opened) => (await opened.get(source)).tableNames()));
  const notes = tables.length ? [] : ['No data was found, so it has no tasks yet.'];
  if (tables.length > MOST_TABLES) notes.push(`It covers the first ${MOST_TABLES} of ${tables.length} tables.`);
  const [tasks, fields]: [Section, Section] = [{}, {}];

  for (const table of tables.slice(0, MOST_TABLES)) {
    onProgress(table);
    const stem = (starter.source.path ? table.replace(/\.\w+(\.gz)?$/i, '') : table).replace(/[^\p{L}\p{N}]+/gu, '_');
    const name = Object.hasOwn(tasks, stem) ? table : stem;
    const config = configOf({ [name]: { source, table } });
    try {
      const { personal, ...drafted } = await draftTask(config.tasks.get(name) as Task, config, signal);
      tasks[name] = { source, table, schedule: '0 2 * * *', ...drafted };
      for (const column of personal) fields[column] = { sensitive: true };
    } catch (error) {
      if (starter.tables || error instanceof Unreachable || signal.aborted) throw error;
      notes.push(`${table} was left out: ${messageOf(error)}`);
    }
  }
  const definitions = withoutVariables({ ...(Object.keys(fields).length && { fields }), tasks });
  return { text: toYaml({ timezone, sources: { [source]: starter.written }, ...definitions }) + ALERTS, notes };
}

function draftTask(
  task: Task,
  config: Config,
  signal: AbortSignal,
): Promise<{ key?: string[]; rules: Section[]; personal: string[] }> {
  return withSources(config.sources, { signal }, async (sources) => {
    const profiling = { sources, now: new Date(), mask: maskWith(), sample: SAMPLE_ROWS };
    const { rules, personal } = await suggestRules(task, config, profiling);
    const key = rules.find(({ rule }) => rule.kind === 'unique' && rule.field)?.rule.field;
    const inPlace = rules.map(({ name, rule }) => ({ name: name.replace(`${task.name}_`, ''), ...rule }));
    return {
      personal,
      key: key ? [String(key)] : undefined,
      rules: [{ name: 'not_empty', kind: 'metric', metric: 'row_count', min: 1 }, ...inPlace],
    };
  });
}
