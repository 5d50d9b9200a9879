import { Text } from '../../options/decorators.js';
import { withSources } from '../../sources/open-sources.js';
import { nameParts } from '../../sql/dialect.js';
import { safeName } from '../../support/csv.js';
import { didYouMean } from '../../support/wording.js';
import type { ActionType, Output } from '../action.js';
import { filledName, nameFault, OutputOptions, writeTimeout, type NameParts } from '../records.js';
import { deliverResults } from '../result-records.js';
import { writeTable } from './writer.js';

class TableOptions extends OutputOptions {
  @Text('The database to write to.', { required: true }) source!: string;
  @Text('The table, which is created if need be. It may hold {task}, {rule}, {run} and {date}.', {
    required: true,
    check: nameFault,
  })
  table!: string;
}

// PostgreSQL cuts longer names short, which could make two of them one.
const LONGEST_NAME = 63;

export function tableName(template: string, parts: NameParts): string {
  const safe = (part: string): string =>
    safeName(part === parts.run ? part.replaceAll('-', '') : part, /\W/g, Infinity);
  return nameParts(template)
    .map((part) => safeName(filledName(part, parts, safe, 'yyyyMMdd'), /["`]/g, LONGEST_NAME))
    .map((part) => (part.includes('.') ? `"${part}"` : part))
    .join('.');
}

const output: Output<TableOptions> = {
  nameOf: ({ table }) => table,
  hits(options, source, read) {
    const [written, checked] = [nameParts(options.table).reverse(), nameParts(read).reverse()];
    return (
      options.source === source.name &&
      written.every((part, index) => part === (checked[index] ?? (part === 'public' && part)))
    );
  },
  async write(records, options, { sources, signal }) {
    const writer = await withSources(sources, { signal }, (opened) => opened.writer(options.source));
    return writeTable(writer, tableName(options.table, records.parts), records, options).finally(() => writer.close());
  },
};

export const table: ActionType<TableOptions> = {
  name: 'table',
  summary: 'Writes results or data rows to a database table.',
  Options: TableOptions,
  defaultWhen: ['run'],
  timeout: writeTimeout,
  output,
  problems({ source }, { sources, sourceNames }) {
    if (!sourceNames.includes(source))
      return [
        { path: ['source'], message: `names the unknown source "${source}". ${didYouMean(source, sourceNames)}` },
      ];
    const type = sources.get(source)?.type;
    if (!type || type.openWriter) return [];
    const message = `is of type ${type.name}, which Assay cannot write tables to. Use a file action.`;
    return [{ path: ['source'], message }];
  },
  verify: async ({ source }, { sources, signal }) =>
    (await withSources(sources, { signal }, (opened) => opened.writer(source))).close(),
  deliver: (notice, options, context) => deliverResults(output, notice, options, context),
};
