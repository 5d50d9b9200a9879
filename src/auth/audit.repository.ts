import { RepositoryOf } from '../store/repository.js';
import { inAnyCase } from '../store/sql.js';
import { AuditEntry } from './entities.js';

interface AuditFilter {
  actor?: string;
  actions?: string[];
  /** Text to find among the details. */
  name?: string;
}

export class AuditRepository extends RepositoryOf(AuditEntry) {
  newest({ actor, actions, name }: AuditFilter, limit: number, offset: number): Promise<AuditEntry[]> {
    const sql = `select * from audit_log where ($1::text is null or actor = $1) and ($2::text[] is null or action = any($2))
      and ($3::text is null or exists (select from jsonb_each_text(detail) where value ~ $3)) order by id desc limit $4 offset $5`;
    return this.rows(sql, actor, actions, name && inAnyCase(name), limit, offset);
  }

  all(column: 'actor' | 'action'): Promise<string[]> {
    return this.values(`select distinct ${column} from audit_log order by 1`);
  }
}
