import { RepositoryOf } from '../../store/repository.js';
import { chunks } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { BaselineChunk } from './entities.js';

// Few enough that no page waits for the embedded store's one connection.
const READ_AT_ONCE = 4;

export class BaselineChunkRepository extends RepositoryOf(BaselineChunk) {
  idsOf(checkId: number): Promise<string[]> {
    return this.values('select id from baseline_chunks where check_id = $1', checkId);
  }

  /** In the order asked for. */
  async *read(checkId: number | undefined, ids: string[]): AsyncGenerator<Buffer> {
    for (const some of chunks(ids, READ_AT_ONCE)) {
      const found = await this.rows(
        'select id, data from baseline_chunks where check_id = $1 and id = any($2)',
        checkId,
        some,
      );
      for (const wanted of some) {
        const chunk = found.find(({ id }) => id === wanted);
        if (!chunk) throw new UserError('A later run replaced the baseline while it was being read. Try again.');
        yield chunk.data;
      }
    }
  }

  async add(checkId: number, added: Omit<BaselineChunk, 'checkId'>[]): Promise<void> {
    const rows = added.map((_, index) => `($1, $${2 * index + 2}, $${2 * index + 3})`);
    const sql = `insert into baseline_chunks values ${rows.join(', ')} on conflict do nothing`;
    if (added.length) await this.execute(sql, checkId, ...added.flatMap(({ id, data }) => [id, data]));
  }

  /** Those that no baseline names. */
  private unused(checkId: number): Promise<string[]> {
    const sql = `select id from baseline_chunks where check_id = $1 except
      select value from baselines, unnest(array[seen, kept]) snapshot, jsonb_each_text(snapshot -> 'chunks') where check_id = $1`;
    return this.values(sql, checkId);
  }

  /** Drops a few of them, and returns whether there are more. */
  async dropUnused(checkId: number, most: number): Promise<boolean> {
    const ids = await this.unused(checkId);
    await this.execute('delete from baseline_chunks where check_id = $1 and id = any($2)', checkId, ids.slice(0, most));
    return ids.length > most;
  }
}
