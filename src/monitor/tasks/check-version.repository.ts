import { type Extent, measureOf } from '../../definitions/measure.js';
import { RepositoryOf } from '../../store/repository.js';
import { CheckVersion } from './entities.js';

/** A stored check, as far as it measured one thing. */
export interface Lineage {
  /** Undefined for a check that has never been stored. */
  checkId?: number;
  versions: number[];
}

export class CheckVersionRepository extends RepositoryOf(CheckVersion) {
  /** Keeps the present version of each of a task's checks. Earlier ones that were stored without an extent get it. */
  async record(taskId: number, now: Date): Promise<void> {
    await this.execute(
      'insert into check_versions select id, version, spec, $2, extent from checks where task_id = $1 on conflict do nothing',
      taskId,
      now,
    );
    await this.execute(
      'update check_versions v set extent = c.extent from checks c where c.id = v.check_id and c.task_id = $1 and v.extent is null',
      taskId,
    );
  }

  /** The versions of a check that measured what it measures now. `extent` stands in for any that none was stored with. */
  async lineageOf(checkId: number | undefined, measure: string, extent: Extent): Promise<Lineage> {
    const all = await this.rows('select * from check_versions where check_id = $1', checkId);
    const alike = all.filter((stored) => measureOf(stored.spec, stored.extent ?? extent) === measure);
    return { checkId, versions: alike.map(({ version }) => version) };
  }
}
