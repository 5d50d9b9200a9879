import { DateTime } from 'luxon';
import { Document, visit } from 'yaml';
import { readTyped } from '../definitions/library.js';
import type { Section } from '../definitions/options.js';
import { BoundTable } from '../metrics/bound-table.js';
import { measureOne } from '../metrics/scan.js';
import { ownNeed, scopeOf } from '../metrics/scope.js';
import type { Problem } from '../options/read.js';
import { Unreachable } from '../sources/faults.js';
import { SOURCE_TYPES } from '../sources/index.js';
import { withSources } from '../sources/open-sources.js';
import type { Source } from '../sources/source.js';
import { messageOf, UserError } from '../support/errors.js';

export interface Starter {
  name: string;
  source: Section;
  /** The source as the config shows it. */
  written: Section;
  /** By default, the source's first tables. */
  tables?: string[];
}

interface Circumstances {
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

/** A config for a source, with rules drawn from a sample of each table. */
export async function starterConfig(
  starter: Starter,
  { baseDir, signal, onProgress }: Circumstances,
): Promise<{ text: string; notes: string[] }> {
  const { name } = starter;
  const problems: Problem[] = [];
  const typed = readTyped(SOURCE_TYPES, starter.source, [], problems);
  if (!typed) throw new UserError(problems.map(({ path, message }) => `The ${path.join('.')} ${message}`).join('\n'));
  const notes: string[] = [];
  const tasks: Section = {};

  await withSources(new Map([[name, { name, ...typed, baseDir, timezone: 'UTC' }]]), { signal }, async (sources) => {
    const source = await sources.get(name);
    const tables = starter.tables ?? (await source.tableNames());
    if (tables.length > MOST_TABLES) notes.push(`It covers the first ${MOST_TABLES} of ${tables.length} tables.`);
    if (!tables.length) notes.push('No data was found, so it has no tasks yet.');
    for (const table of tables.slice(0, MOST_TABLES)) {
      onProgress(table);
      const stem = table
        .replace(/\.(?:[a-z]{3,7})(\.gz)?$/i, (extension) => (starter.source.path ? '' : extension))
        .replace(/[^\p{L}\p{N}]+/gu, '_');
      try {
        tasks[stem in tasks ? table : stem] = {
          source: name,
          table,
          schedule: '0 2 * * *',
          ...(await firstRules(source, table)),
        };
      } catch (error) {
        if (starter.tables || error instanceof Unreachable || signal.aborted) throw error;
        notes.push(`${table} was left out: ${messageOf(error)}`);
      }
    }
  });

  const document = new Document({
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    sources: { [name]: starter.written },
    tasks,
  });
  visit(document, {
    Collection: (_, node, path) =>
      void (node.flow = path.length > 7 || (path.length === 7 && !JSON.stringify(node).includes('{'))),
  });
  return { text: document.toString({ lineWidth: 0, singleQuote: true }) + ALERTS, notes };
}

async function firstRules(source: Source, name: string): Promise<Section> {
  const whole = await source.table({ table: name });
  const sample = { ...whole, from: `(select * from ${whole.from} _s limit ${SAMPLE_ROWS})` };
  const table = new BoundTable(source, sample, { fields: {}, bind: {}, sensitiveColumns: [] }, DateTime.now());
  const columns = await Promise.all(
    whole.columns
      .filter(({ fault }) => !fault)
      .map(async ({ name: field, type }) => {
        const { sql } = await table.value(field, 'text');
        const [measured] = await measureOne(
          ownNeed(scopeOf(table), table.from, { present: `count(${sql})`, different: `count(distinct ${sql})` }),
        );
        const { rows, present, different } = measured?.values ?? {};
        const likely = type === 'text' && Number(present) ? await table.likelyType(field).catch(() => type) : type;
        return {
          field,
          isFilled: Number(present) >= 0.95 * Number(rows),
          isKey: Number(different) >= 0.95 * Number(rows),
          type: likely === type ? undefined : likely,
        };
      }),
  );
  const key = columns
    .slice(0, 1)
    .filter(({ isKey }) => isKey)
    .map(({ field }) => field);
  const filled = columns.filter(({ isFilled }) => isFilled).map(({ field }) => field);
  const rules = [
    { name: 'not_empty', kind: 'metric', metric: 'row_count', min: 1 },
    ...key.map((field) => ({ name: `${field}_unique`, kind: 'unique', field })),
    ...(filled.length ? [{ name: 'present', kind: 'required', each: filled }] : []),
    ...columns
      .filter(({ type }) => type)
      .map(({ field, type }) => ({ name: `${field}_is_${type}`, kind: 'type', field, type })),
  ];
  return { rules };
}
