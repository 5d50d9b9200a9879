import { In, IsNull } from 'typeorm';
import { RepositoryOf } from '../../store/repository.js';
import { lock } from '../../store/sql.js';
import type { IncidentRow } from './dto.js';
import { Incident } from './entities.js';
import { IncidentEntryRepository } from './incident-entry.repository.js';
import type { IncidentChanges } from './open-incidents.js';

/** Whose incidents are wanted. By default, everyone's. */
export interface IncidentScope {
  tasks?: string[];
  /** The sources that those tasks read. */
  sources?: string[];
  owner?: string;
}

const OWNER = "coalesce(c.spec -> 'rule' ->> 'owner', t.owner)";

interface IncidentFilter extends IncidentScope {
  id?: number;
  isOpen?: boolean;
  checkId?: number;
  ofSources?: boolean;
  /** The moment at which to look for silences. */
  now?: Date;
  limit?: number;
  offset?: number;
}

export class IncidentRepository extends RepositoryOf(Incident) {
  /** Open ones first, the worst and then the newest on top. */
  search(filter: IncidentFilter): Promise<IncidentRow[]> {
    const { id, isOpen, tasks, sources, owner, checkId, ofSources = false, now, limit = 50, offset = 0 } = filter;
    const sql = `select i.*, t.name as task, ${OWNER} as owner, c.name as rule, nullif(i.label, '') as group,
        array(select key from jsonb_each(i.partitions) where key <> '' and not value ? 'isIncrement' order by value -> 'start') as windows,
       (extract(epoch from i.closed_at - i.opened_at) * 1000)::float8 as lasted,
       (select max(until) from silences s where until > $8 and (s.check_id = c.id or s.task_id = t.id or s.source = i.source)) as silenced_until,
       count(*) over () as total
     from incidents i left join checks c on c.id = i.check_id left join tasks t on t.id = c.task_id
     where i.opened_at is not null and ($1::int is null or i.id = $1) and ($2::bool is null or (i.closed_at is null) = $2)
       and ($3::text[] is null or (t.name = any($3) and ($10::text is null or ${OWNER} = $10)) or i.source = any($9))
        and ($4::int is null or i.check_id = $4) and (i.source is not null or not $7)
     order by i.closed_at desc nulls first, i.status = 'warn', i.opened_at desc, i.id limit $5 offset $6`;
    return this.rows(sql, id, isOpen, tasks, checkId, limit, offset, ofSources, now, sources, owner);
  }

  troubledSources(): Promise<string[]> {
    return this.values('select source from incidents where closed_at is null and source is not null');
  }

  /** The labels of the windows that these checks' open incidents are about. */
  openPartitions(checkIds: number[]): Promise<string[]> {
    const sql =
      'select distinct jsonb_object_keys(partitions) from incidents where check_id = any($1) and closed_at is null';
    return this.values(sql, checkIds);
  }

  lockByIds(ids: number[]): Promise<Incident[]> {
    return this.find({ where: { id: In(ids) }, lock: { mode: 'pessimistic_write' } });
  }

  async lockOpen(checkIds: number[], sources: string[]): Promise<Incident[]> {
    // Runs of different tasks may meet the same source's incident at once.
    for (const source of sources.toSorted()) await lock(this.manager, `source ${source}`);
    const where = [
      { checkId: In(checkIds), closedAt: IsNull() },
      { source: In(sources), closedAt: IsNull() },
    ];
    return this.find({ where, lock: { mode: 'pessimistic_write' } });
  }

  /** Gives new incidents their ids. */
  async saveChanges({ changed, dropped, entries }: IncidentChanges): Promise<void> {
    const isStored = ({ id }: Incident): boolean => id !== undefined;
    if (dropped.some(isStored)) await this.delete(dropped.filter(isStored).map(({ id }) => id));
    // An earlier incident of a subject must close before the next one opens.
    await this.updateEach(changed.filter(isStored));
    const added = changed.filter((incident) => !isStored(incident));
    const nextIds = "select nextval(pg_get_serial_sequence('incidents', 'id'))::int as id from generate_series(1, $1)";
    const ids = added.length ? await this.rows<{ id: number }>(nextIds, added.length) : [];
    await this.insertAll(added.map((incident, index) => Object.assign(incident, ids[index])));
    await new IncidentEntryRepository(this.manager).insertAll(
      entries.map(({ incident, ...entry }) => ({ ...entry, incidentId: incident.id })),
    );
  }

  /** One that a run holds is left for the next round, since waiting for it could deadlock. */
  renameAction(was: string, name: string): Promise<void> {
    const sql = `update incidents set told = (told - $1::text - $2::text) || to_jsonb($1::text) where id in (
      select id from incidents where closed_at is null and told @> to_jsonb($2::text) for update skip locked)`;
    return this.execute(sql, name, was);
  }

  /** The median is in milliseconds. */
  timeToResolve(taskIds: number[], start: Date, end: Date): Promise<{ median: number | null; count: number }> {
    const sql = `select percentile_cont(0.5) within group (order by extract(epoch from closed_at - opened_at) * 1000) as median, count(*)
      from incidents where closure = 'resolved' and closed_at between $1 and $2 and check_id = any(array(select id from checks where task_id = any($3)))`;
    return this.onlyRow(sql, start, end, taskIds);
  }

  openByStatus(): Promise<{ status: string; value: number }[]> {
    return this.rows(`select s as status, count(id) as value from unnest('{warn,fail,error}'::text[]) s
      left join incidents on status = s and closed_at is null and opened_at is not null group by 1`);
  }

  /** A group that was masked once before may be open under both labels. The next run closes the stale one. */
  override relabel(checkId: number, relabel: (label: string) => string): Promise<void> {
    const hasNoTwin =
      'not exists (select from incidents o where o.check_id = $1 and o.label = c.new and o.closed_at is null and t.closed_at is null)';
    return super.relabel(checkId, relabel, hasNoTwin);
  }
}
