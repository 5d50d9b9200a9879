import type { Named } from '../../definitions/edit/references.js';
import { RepositoryOf } from '../../store/repository.js';
import { lock, storable } from '../../store/sql.js';
import { DefinitionVersion } from './entities.js';

export type VersionPair = DefinitionVersion & { before: object | null };

export class DefinitionVersionRepository extends RepositoryOf(DefinitionVersion) {
  /** Whoever changes definitions, or what follows from them, takes turns. */
  lock(): Promise<void> {
    return lock(this.manager, 'assay definitions');
  }

  /** Deletions too. */
  latest(): Promise<DefinitionVersion[]> {
    return this.rows(
      'select distinct on (section, name) * from definition_versions order by section, name, version desc',
    );
  }

  async lastDashboardEdit(): Promise<number> {
    return (await this.onlyRow("select coalesce(max(id), 0) as id from definition_versions where origin = 'dashboard'"))
      .id;
  }

  /** The edits of these definitions within a span, which leaves out its start. */
  editsOf(named: Named[], after: Date, until: Date): Promise<DefinitionVersion[]> {
    const sql = `select * from definition_versions where version > 1 and created_at > $2 and created_at <= $3
      and (section, name) in (select * from json_to_recordset($1) as named (section text, name text)) order by id desc limit 20`;
    return this.rows(sql, storable(named), after, until);
  }

  /** Each version with the body before it, the newest first. */
  log({ section, name, id }: Partial<Named> & { id?: number }, limit: number, offset = 0): Promise<VersionPair[]> {
    const sql = `select v.*, (select body from definition_versions where (section, name, version) = (v.section, v.name, v.version - 1)) as before from definition_versions v
       where ($1::text is null or section = $1) and ($2::text is null or name = $2) and ($3::int is null or id = $3) order by id desc limit $4 offset $5`;
    return this.rows(sql, section, name, id, limit, offset);
  }
}
