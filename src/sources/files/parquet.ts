import { UserError } from '../../support/errors.js';
import { doubleQuoted } from '../dialect.js';
import { TimedOut } from '../faults.js';
import { pathLiteral, type FileFormat } from './format.js';
import { unpacked } from './text.js';

/** Read where it lies. */
export const parquet: FileFormat = {
  async read(file, _, scratch) {
    const from = scratch.newTableName();
    const path = await unpacked(file, scratch.pathFor(from));
    await scratch.execute(`create view ${from} as from read_parquet(${pathLiteral(path)})`).catch((error: unknown) => {
      throw error instanceof UserError && !(error instanceof TimedOut)
        ? new UserError(`${file.name} is cut short, or is not a Parquet file.`)
        : error;
    });
    const columns = await scratch.columns(`select * from ${from}`);
    return { from, columns: columns.map((column) => ({ ...column, sql: doubleQuoted(column.name) })) };
  },
};
