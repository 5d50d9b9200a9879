import { In, IsNull } from 'typeorm';
import { RepositoryOf } from '../../store/repository.js';
import { isCheckWithin, type Scope } from '../../store/scope.js';
import { lock } from '../../store/sql.js';
import { HAS_ROWS } from '../../support/status.js';
import type { IncidentRow } from './dto.js';
import { Incident } from './entities.js';
import { IncidentEntryRepository } from './incident-entry.repository.js';
import type { IncidentChanges } from './open-incidents.js';
import { COVERS } from './silence.repository.js';
import type { UpstreamIncident } from './upstream.js';

/** Whose incidents are wanted. By default, all that are `within`. */
export interface IncidentScope {
  within: Scope;
  tasks?: string[];
  /** The sources that those tasks read. */
  sources?: string[];
  owner?: string;
}

const OWNER = "coalesce(c.spec -> 'rule' ->> 'owner', t.owner)";
const IN_SCOPE = `(t.name = any(:tasks) and (:owner::text is null or ${OWNER} = :owner))`;

const isWithin = (check: string): string => isCheckWithin(check, ':taskIds', ':barredChecks');
const IS_WITHIN = `case when i.source is null then ${isWithin('c')} else i.source <> all(:barredSources::text[]) end`;
const parametersOf = ({ tasks: taskIds, ...barred }: Scope): Record<string, unknown> => ({ taskIds, ...barred });

/** That `i` is listed under the incident which it has joined. Once that is over, one that is not stands for itself. */
const isJoined = (condition: string): string => `exists (
  select from incidents root join checks c on c.id = root.check_id join tasks t on t.id = c.task_id
  where root.id = i.joined_to and root.opened_at is not null and (root.closed_at is null or i.closed_at is not null) and ${condition})`;

// A task's first run cannot tell what has just begun, so it joins only an empty table or an error of the last day.
const IS_NEW = `case when looked_at is null then i.opened_at > $3::timestamptz - interval '1 day' and (i.status = 'error' or c.name = '${HAS_ROWS}')
  else i.opened_at > looked_at or exists (select from incident_entries where incident_id = i.id and kind = 'separated' and at > looked_at) end`;

const entered = (when: string): string =>
  `exists (select from incident_entries where incident_id = i.id and kind = i.status and at ${when} looked_at)`;

// Bad rows in yet another window are nothing new to a task that has passed beside those of the last.
const HAS_SPREAD = `${entered('>')} and (c.name = '${HAS_ROWS}' or (i.status <> 'warn' and not ${entered('<=')}))`;

// Messages that were posted, and may never be read.
const STUCK = `select (e ->> 'incident')::int, action from deliveries, json_array_elements(notice -> 'events') e
  where state in ('held', 'dead')`;

// An incident may have joined one of its own task, and that one upstream.
const UPSTREAM = `
  with own as (select upstream, (select started_at from runs where id = last_run_id) as looked_at from tasks where id = $1), new as (
    select coalesce((select joined_to from incidents where id = i.joined_to), i.joined_to, i.id) as id,
      i.id as own_id, c.task_id, ${IS_NEW} as has_opened
    from own, incidents i join checks c on c.id = i.check_id
    where c.task_id = any(own.upstream) and i.closed_at is null and (${IS_NEW} or ${HAS_SPREAD})
  )
  select i.id, i.status, i.message, i.partitions, i.closed_at, t.id as task_id, t.name as task, c.name as rule, c.kind,
    c.name = '${HAS_ROWS}' or (i.status = 'error' and not exists (select from results where run_id = t.last_run_id and status <> 'error')) as is_table_lost,
    case when i.closed_at is null then (
      select case bool_or(has_opened and (own_id = i.id or task_id <> t.id)) when true then 'opened' when false then 'spread' end
      from new where id = i.id) end as change,
    array(select distinct hearer from incidents heard, jsonb_array_elements_text(told) hearer
      where (heard.id = i.id or heard.joined_to = any(i.id || array(select id from incidents where joined_to = i.id)))
        and (heard.id, hearer) not in (${STUCK})) as heard_by
  from own, incidents i join checks c on c.id = i.check_id join tasks t on t.id = c.task_id
  where t.id = any(own.upstream) and i.opened_at is not null and i.id = any(array(select id from new) || $2::int[])
  order by c.name = '${HAS_ROWS}' desc, i.status = 'warn', i.opened_at, i.id`;

// While it is open, those that have recovered no longer count.
const JOINED = `incidents j join checks jc on jc.id = j.check_id join tasks jt on jt.id = jc.task_id
  where j.joined_to = i.id and j.opened_at is not null and (j.closed_at is null or i.closed_at is not null) and ${isWithin('jc')}`;

export interface IncidentFilter extends IncidentScope {
  id?: number;
  isOpen?: boolean;
  checkId?: number;
  /** Those that have joined this one. They are otherwise listed only where it is not. */
  joinedTo?: number;
  ofSources?: boolean;
  /** The moment at which to look for silences. */
  now?: Date;
  limit?: number;
  offset?: number;
}

export class IncidentRepository extends RepositoryOf(Incident) {
  /** Open ones first, the worst and then the newest on top. */
  search({ within, ofSources = false, limit = 50, offset = 0, ...filter }: IncidentFilter): Promise<IncidentRow[]> {
    const sql = `select i.*, t.name as task, ${OWNER} as owner, c.name as rule, nullif(i.label, '') as group,
        array(select key from jsonb_each(i.partitions) where key <> '' and not value ? 'isIncrement' order by value -> 'start') as windows,
       (extract(epoch from i.closed_at - i.opened_at) * 1000)::float8 as lasted,
       (select max(until) from silences s where until > :now and ${COVERS}) as silenced_until,
       (select count(distinct jc.id) from ${JOINED} and jt.id = t.id and jc.id <> c.id) as joined_rules,
       array(select distinct jt.name from ${JOINED} and jt.id <> t.id order by 1) as affected,
       count(*) over () as total
     from incidents i left join checks c on c.id = i.check_id left join tasks t on t.id = c.task_id
     where i.opened_at is not null and ${IS_WITHIN}
       and (:id::int is null or i.id = :id) and (:isOpen::bool is null or (i.closed_at is null) = :isOpen)
       and (:tasks::text[] is null or ${IN_SCOPE} or i.source = any(:sources))
       and (:checkId::int is null or i.check_id = :checkId) and (i.source is not null or not :ofSources) and (:joinedTo::int is null or i.joined_to = :joinedTo)
       and (coalesce(:id, :checkId, :joinedTo) is not null or not ${isJoined(`${isWithin('c')} and (:tasks is null or ${IN_SCOPE})`)})
     order by i.closed_at desc nulls first, i.status = 'warn', i.opened_at desc, i.id limit :limit offset :offset`;
    return this.rowsByName(sql, { ...filter, ...parametersOf(within), ofSources, limit, offset });
  }

  /** Those upstream of a task that it could join now, and those with these ids, which it has joined. The likeliest cause is first. */
  upstreamOf(taskId: number, joined: number[], now: Date): Promise<UpstreamIncident[]> {
    return this.rows(UPSTREAM, taskId, joined, now);
  }

  /** With the rules of its task that have joined it. */
  acknowledge(id: number, author: string, { barredChecks }: Scope): Promise<void> {
    const taskOf = (incident: string): string => `(select task_id from checks where id = ${incident}.check_id)`;
    const sql = `update incidents i set acknowledged_by = coalesce(i.acknowledged_by, $2) from incidents one
      where one.id = $1 and (i.id = $1 or (i.joined_to = $1 and ${taskOf('i')} = ${taskOf('one')} and i.check_id <> all($3::int[])))`;
    return this.execute(sql, id, author, barredChecks);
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

  /** For every incident that these checks have had. */
  async checksByIncident(checkIds: number[]): Promise<Map<number, number>> {
    const sql = 'select id, check_id from incidents where check_id = any($1)';
    const found = await this.rows<{ id: number; checkId: number }>(sql, checkIds);
    return new Map(found.map(({ id, checkId }) => [id, checkId]));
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
  async saveChanges({ changed, dropped, joined = [], entries }: IncidentChanges): Promise<void> {
    const isStored = ({ id }: Incident): boolean => id !== undefined;
    if (dropped.some(isStored)) await this.delete(dropped.filter(isStored).map(({ id }) => id));
    const [stored, added] = [changed.filter(isStored), changed.filter((incident) => !isStored(incident))];
    const nextIds = "select nextval(pg_get_serial_sequence('incidents', 'id'))::int as id from generate_series(1, $1)";
    const ids = added.length ? await this.rows<{ id: number }>(nextIds, added.length) : [];
    for (const [index, incident] of added.entries()) Object.assign(incident, ids[index]);
    for (const [incident, { id }] of joined) incident.joinedTo = id;
    // An earlier incident of a subject must close before the next one opens.
    await this.updateEach(stored);
    await this.insertAll(added);
    await new IncidentEntryRepository(this.manager).insertAll(
      entries.map(({ incident, ...entry }) => ({ ...entry, incidentId: incident.id })),
    );
  }

  /** One that a run holds is left for the next round, since waiting for it could deadlock. */
  renameAction(was: string, name: string, { withClosed = false, otherTeams = [] as string[] } = {}): Promise<void> {
    const sql = `update incidents set told = (told - $1::text - $2::text) || to_jsonb($1::text),
        told_for = told_for - $2::text || jsonb_strip_nulls(jsonb_build_object($1::text, coalesce(told_for -> $1::text, '[]') || (told_for -> $2::text)))
      where id in (select id from incidents where ${withClosed ? '' : 'closed_at is null and'} told @> to_jsonb($2::text) and not exists (
        select from checks c join tasks t on t.id = c.task_id where c.id = check_id and ${OWNER} = any($3::text[])) for update skip locked)`;
    return this.execute(sql, name, was, otherTeams);
  }

  /** The median is in milliseconds. */
  timeToResolve(taskIds: number[], start: Date, end: Date): Promise<{ median: number | null; count: number }> {
    const sql = `select percentile_cont(0.5) within group (order by extract(epoch from closed_at - opened_at) * 1000) as median, count(*)
      from incidents where closure = 'resolved' and joined_to is null and closed_at between $1 and $2 and check_id = any(array(select id from checks where task_id = any($3)))`;
    return this.onlyRow(sql, start, end, taskIds);
  }

  openByStatus(within: Scope): Promise<{ status: string; value: number }[]> {
    const sql = `select s as status, count(i.id) as value from unnest('{warn,fail,error}'::text[]) s
      left join (incidents i left join checks c on c.id = i.check_id)
        on status = s and closed_at is null and opened_at is not null and ${IS_WITHIN} and not ${isJoined(isWithin('c'))}
      group by 1`;
    return this.rowsByName(sql, parametersOf(within));
  }

  /** Of these incidents, those that are within the scope. */
  async idsWithin(ids: number[], within: Scope): Promise<number[]> {
    const sql = `select i.id from incidents i left join checks c on c.id = i.check_id where i.id = any(:ids) and ${IS_WITHIN}`;
    return (await this.rowsByName(sql, { ids, ...parametersOf(within) })).map(({ id }) => id);
  }

  /** A group that was masked once before may be open under both labels. The next run closes the stale one. */
  override relabel(checkId: number, relabel: (label: string) => string): Promise<void> {
    const hasNoTwin =
      'not exists (select from incidents o where o.check_id = $1 and o.label = c.new and o.closed_at is null and t.closed_at is null)';
    return super.relabel(checkId, relabel, hasNoTwin);
  }
}
