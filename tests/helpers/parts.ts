import { DateTime } from 'luxon';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { openTask } from '../../src/engine/prepare/open-table.js';
import { readFrom } from '../../src/metrics/row-set.js';
import { withSources } from '../../src/sources/open-sources.js';
import { oneOrZero } from '../../src/sql/predicate.js';
import { collect } from '../../src/support/collections.js';

/** Stands for the parts of a value that cannot be taken apart. */
export const UNFIT = '!';

/** Each row's bound fields, joined by ` | `, in the order of the column `id`. */
export async function boundValues(project): Promise<string[]> {
  const config = await loadConfig(project.configPath);
  const task = config.tasks.get('t')!;
  return withSources(config.sources, {}, async (sources) => {
    const rows = await openTask(task, sources, DateTime.now());
    const [id, ...values] = await rows.table.values(['id', ...Object.keys(task.naming.bind)]);
    const columns = [id.sql, oneOrZero(values[0].invalid), ...values.map(({ sql }) => sql)];
    return (await collect(readFrom(rows, { columns })))
      .sort(([a], [b]) => Number(a) - Number(b))
      .map(([, isUnfit, ...cells]) => (isUnfit === '1' ? UNFIT + cells.join('') : cells.join(' | ')));
  });
}

/** A function that takes texts apart on a backend, and gives each with its parts. */
export const partsOn =
  (prepare) =>
  async (as, parts, texts: string[], settings = {}): Promise<Record<string, string>> => {
    const bind = Object.fromEntries(parts.map((part, index) => [`p${index}`, { part, of: 'v', as, ...settings }]));
    const table = { columns: ['id:integer', 'v'], rows: texts.map((text, id) => [id, text]) };
    const found = await boundValues(await prepare(table, {}, { task: { bind } }));
    return Object.fromEntries(texts.map((text, index) => [text, found[index]]));
  };
