import { aliased, rowsIn, type Cell } from '../metrics/scope.js';
import type { FailingRows } from '../rules/kind.js';
import { collect } from '../support/collections.js';
import type { CellReader } from './cells.js';
import type { Sample } from './result.js';

const SAMPLE_ROWS = 10;

export function failingSql({ rows, joins, condition }: FailingRows, cells: Pick<Cell, 'sql'>[]): string {
  return `select ${aliased(
    cells.map(({ sql }) => sql),
    'c',
  ).join(', ')}\nfrom ${rowsIn(rows, condition, joins)}`;
}

/** The first failing rows of each group, by its label. */
export async function sampleOf(failing: FailingRows, reader: CellReader): Promise<Map<string | null, Sample>> {
  const { rows, own, proposed } = failing;
  const { groups, key } = rows;
  const fields = own.filter(({ sql }) => !key.some((cell) => cell.sql === sql));
  const shown = [...key, ...fields, ...(proposed ? [proposed] : [])];
  const samples = new Map<string | null, Sample>();
  if (!shown.length) return samples;

  const limit = SAMPLE_ROWS * (groups.length ? 50 : 1);
  for (const row of await collect(rows.source.query(`${failingSql(failing, [...groups, ...shown])}\nlimit ${limit}`))) {
    const label = reader.label(groups, row);
    const sample = samples.get(label) ?? {
      keyNames: key.map(({ name }) => name),
      fieldNames: fields.map(({ name }) => name),
      rows: [],
    };
    samples.set(label, sample);
    const values = reader.brief(shown, row.slice(groups.length));
    if (sample.rows.length === SAMPLE_ROWS) continue;
    sample.rows.push({
      key: values.splice(0, key.length),
      fields: values.splice(0, fields.length),
      proposed: values[0],
    });
  }
  return samples;
}
