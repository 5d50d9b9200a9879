import type { KeyPart } from '../../../definitions/measure.js';
import { Chunk, chunkOf, maskedKey } from '../../../rules/kinds/unchanged/chunk.js';
import type { Db } from '../../../store/sql.js';
import type { Mask } from '../../../support/mask.js';
import { BaselineChunkRepository } from '../../baselines/baseline-chunk.repository.js';
import { BaselineRepository } from '../../baselines/baseline.repository.js';

/** Masks the keys in a check's baselines, which go on counting. Their cells are salted hashes already. */
export async function scrubBaselines(
  db: Db,
  checkId: number,
  isSensitive: (part: KeyPart) => boolean,
  mask: Mask,
): Promise<void> {
  const [baselines, chunks] = [new BaselineRepository(db), new BaselineChunkRepository(db)];
  const all = await baselines.findBy({ checkId });
  if (all.length) await baselines.lock(checkId);
  const done = new Set<string>();
  for (const { key, seen, kept } of all) {
    const masked = key.map(isSensitive);
    for (const { fields, chunks: ids } of masked.includes(true) ? [seen, kept] : []) {
      for (const id of Object.values(ids).filter((one) => !done.has(one))) {
        done.add(id);
        const stored = await chunks.findOneBy({ checkId, id });
        if (!stored) continue;
        const rows = new Chunk(stored.data, fields.length).rows();
        for (const row of rows) row.key = maskedKey(row.key, (part) => !!masked[part], mask);
        await chunks.update({ checkId, id }, { data: chunkOf(rows) });
      }
    }
  }
}
