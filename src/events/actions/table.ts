import { Text } from '../../options/decorators.js';
import { qualifiedName } from '../../sources/dialect.js';
import { withSources } from '../../sources/open-sources.js';
import { UserError } from '../../support/errors.js';
import { didYouMean, plural } from '../../support/wording.js';
import type { ActionType } from '../action.js';
import { RESULT_COLUMNS, resultRows } from '../result-records.js';
import { ensureTable, insertRows } from './table-writer.js';

class TableOptions {
  @Text('The database to write to.', { required: true }) source!: string;
  @Text('The table. It is created if it does not exist.', { required: true }) table!: string;
}

export const table: ActionType<TableOptions> = {
  name: 'table',
  summary: 'Writes one row for each result to a database table.',
  Options: TableOptions,
  defaultWhen: ['run'],
  problems({ source }, { sources, sourceNames }) {
    if (!sourceNames.includes(source))
      return [
        { path: ['source'], message: `names the unknown source "${source}". ${didYouMean(source, sourceNames)}` },
      ];
    const type = sources.get(source)?.type;
    return !type || type.openWriter
      ? []
      : [{ path: ['source'], message: `is of type ${type.name}, which Assay cannot write tables to.` }];
  },
  async deliver(notice, options, { sources, signal }) {
    const writer = await withSources(sources, { signal }, (opened) => opened.writer(options.source));
    try {
      const { names } = await ensureTable(writer, options.table, RESULT_COLUMNS);
      if (!names.includes('run_id'))
        throw new UserError(
          `The table ${options.table} has no column run_id. Name another table, and Assay creates it.`,
        );
      // A table of the user's own making gets the columns that it has.
      const isKept = RESULT_COLUMNS.map(({ name }) => names.includes(name));
      const kept = <T>(cells: T[]): T[] => cells.filter((_, index) => isKept[index]);

      await writer.execute('begin');
      const earlier = await writer.execute(
        `select 1 from ${qualifiedName(writer.dialect, options.table)} where run_id = ? limit 1`,
        [notice.run],
      );
      if (!earlier.length) await insertRows(writer, options.table, kept(RESULT_COLUMNS), resultRows(notice).map(kept));
      await writer.execute('commit');
      return {
        output: earlier.length ? 'The rows were already there' : `Wrote ${plural(notice.results.length, 'row')}`,
      };
    } finally {
      await writer.close();
    }
  },
};
