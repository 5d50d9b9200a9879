import type { Extent, Spec } from '../../definitions/measure.js';
import { RepositoryOf } from '../../store/repository.js';
import { storable } from '../../store/sql.js';
import { StoredCheck } from './entities.js';

/** A check, retired or not, with the names of what it has stored. */
export interface CheckContents {
  id: number;
  taskId: number;
  task: string;
  rule: string;
  versions: { version: number; spec: Spec; extent: Extent | null; since: string }[];
  keyNames: string[] | null;
  keyShape: string | null;
  fieldNames: string[] | null;
  sampleNames: string[] | null;
}

export class CheckRepository extends RepositoryOf(StoredCheck) {
  /** Returns the ids of those that it has retired. */
  retireOthers(ids: number[]): Promise<number[]> {
    return this.values(
      'update checks set retired = true where not retired and id not in (select unnest($1::int[])) returning id',
      ids,
    );
  }

  retiredAmong(ids: number[]): Promise<number[]> {
    return this.values('select id from checks where id = any($1) and retired', ids);
  }

  /** The first of the names that a check of this task has. */
  async idOf(taskId: number | undefined, names: string[]): Promise<number | undefined> {
    const sql = 'select id from checks where task_id = $1 and name = any($2) order by array_position($2, name)';
    return (await this.values<number>(sql, taskId, names))[0];
  }

  keepSql(statements: { id: number; sql?: string }[]): Promise<void> {
    // The planner expects a hundred records, and without their ids would read all checks.
    const sql = `update checks set sql = new.sql from json_to_recordset($1) as new (id int, sql text)
      where checks.id = any($2) and checks.id = new.id and checks.sql is distinct from new.sql`;
    return this.execute(
      sql,
      storable(statements),
      statements.map(({ id }) => id),
    );
  }

  /** Every check, with the owner that its rule has of its own. */
  owners(): Promise<{ id: number; taskId: number; name: string; isRetired: boolean; owner: string | null }[]> {
    return this.rows(
      "select id, task_id, name, retired as is_retired, spec -> 'rule' ->> 'owner' as owner from checks",
    );
  }

  contents(): Promise<CheckContents[]> {
    return this.rows(`select c.id, c.task_id, t.name as task, c.name as rule, l.key_names, l.key_shape, l.field_names,
       (select json_agg(json_build_object('version', version, 'spec', spec, 'extent', extent, 'since', created_at) order by version) from check_versions where check_id = c.id) as versions,
       (select (sample -> 'keyNames') || (sample -> 'fieldNames') from samples where check_id = c.id limit 1) as sample_names
     from checks c join tasks t on t.id = c.task_id left join ledgers l on l.check_id = c.id`);
  }
}
