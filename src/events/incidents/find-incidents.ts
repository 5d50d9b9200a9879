import { select, type Db } from '../../store/sql.js';
import type { Incident } from '../entities.js';

export interface IncidentRow extends Incident {
  task: string | null;
  owner: string | null;
  rule: string | null;
  group: string | null;
  /** In milliseconds, once it is closed. */
  lasted: number | null;
  silencedUntil: Date | null;
  /** How many incidents match, on all pages. */
  total: number;
}

export interface IncidentFilter {
  id?: number;
  isOpen?: boolean;
  task?: string;
  checkId?: number;
  ofSources?: boolean;
  /** The moment at which to look for silences. */
  now?: Date;
  limit?: number;
  offset?: number;
}

/** Open ones first, the worst and then the newest on top. */
export function findIncidents(
  db: Db,
  { id, isOpen, task, checkId, ofSources = false, now, limit = 50, offset = 0 }: IncidentFilter,
): Promise<IncidentRow[]> {
  return select(
    db,
    `select i.*, t.name as task, t.owner, c.name as rule, nullif(i.label, '') as group,
       (extract(epoch from i.closed_at - i.opened_at) * 1000)::float8 as lasted,
       (select max(until) from silences s where until > $8 and (s.check_id = c.id or s.task_id = t.id or s.source = i.source)) as silenced_until,
       count(*) over () as total
     from incidents i left join checks c on c.id = i.check_id left join tasks t on t.id = c.task_id
     where i.opened_at is not null and ($1::int is null or i.id = $1) and ($2::bool is null or (i.closed_at is null) = $2)
       and ($3::text is null or t.name = $3) and ($4::int is null or i.check_id = $4) and (i.source is not null or not $7)
     order by i.closed_at desc nulls first, i.status = 'warn', i.opened_at desc, i.id limit $5 offset $6`,
    [id, isOpen, task, checkId, limit, offset, ofSources, now],
  );
}
