import type { Entry } from '../../engine/evidence/violation-diff.js';
import { CLUSTER_FIELD } from '../../rules/kind.js';
import { RepositoryOf } from '../../store/repository.js';
import { isCheckWithin, type Scope } from '../../store/scope.js';
import { inAnyCase } from '../../store/sql.js';
import { distinct } from '../../support/collections.js';
import { DAY } from '../../support/time.js';
import type { ViolationRow } from './dto.js';
import { StoredViolation, type ChangeBatch, type ViolationState } from './entities.js';

export interface ViolationFilter {
  /** Whose rows the person may see. */
  within: Scope;
  task?: string;
  rule?: string;
  /** By default, all that are not fixed. */
  state?: string;
  assignee?: string;
  /** Text to find in the key or the fields. */
  search?: string;
  ids?: number[];
  /** The highest id. It leaves out the rows that have come since a list was read. */
  upTo?: number;
  only?: (typeof ONLY)[number];
}

export const ONLY = ['accepted', 'unaccepted', 'assigned', 'unassigned'] as const;

/** Enough to tell one set of rows from another. */
export interface Fingerprint {
  count: number;
  lastId: number;
  idSum: number;
}

export interface Tally extends Fingerprint {
  accepted: number;
  assigned: number;
}

export interface StateCount extends Fingerprint {
  state: ViolationState;
}

const stateWith = (
  lastRun: string,
): string => `case when v.fixed_at is not null then 'fixed' when v.accepted_until > $1 then 'accepted'
  when v.returns > 0 then 'returned' when v.opened_by = ${lastRun} then 'new' else 'open' end`;
const STATE = stateWith('l.last_run_id');
const RULES = 'ledgers l join checks c on c.id = l.check_id join tasks t on t.id = c.task_id';
const IS_OF_RULE = `not c.retired and ($2::text is null or t.name = $2) and ($3::text is null or c.name = $3)
  and ${isCheckWithin('c', '$4', '$5')}`;
const IS_FOUND = '($6::text is null or v.assignee ~ $6) and ($7::text is null or v.key ~ $7 or v.fields ~ $7)';
// On the ledger's own table, without a join, so that a page of it can be read off an index.
const MATCHES = `v.check_id = any(array(select c.id from ${RULES} where ${IS_OF_RULE})) and ${IS_FOUND} and ($9::bigint[] is null or v.id = any($9))
  and ($10::bigint is null or v.id <= $10) and ($11::text is null or $11 in (
    case when v.accepted_until > $1 then 'accepted' else 'unaccepted' end, case when v.assignee is null then 'unassigned' else 'assigned' end))
  and ($8::text = 'all' or case when $8 is null then v.fixed_at is null else ${stateWith('(select last_run_id from ledgers where check_id = v.check_id)')} = $8 end)`;
// One string crosses from the database many times faster than rows do. No key, label or scope holds a control character.
const OPEN_ENTRIES = `
  select string_agg(concat_ws(e'\\t', key, coalesce(fixed_in, scope), label, digest, (accepted_until > $3 is true)::int, (fixed_at is not null)::int), e'\\n')
    filter (where fixed_at is null or coalesce(fixed_in, scope) collate "C" >= $4) as text, max(key) as last,
    count(*) = 20000 as is_full
  from (select * from violations where check_id = $1 and key > $2 order by key limit 20000) page`;

// $1 is the check, $2 the changes, $3 the time and $4 the run. A statement gets those that it names.
const APPLY = {
  void: 'with said as (delete from distinctions where check_id = $1) delete from violations where check_id = $1',
  written: `insert into violations as v (check_id, key, label, scope, fields, digest, first_seen, opened_at, opened_by)
    select $1, key, label, scope, fields, digest, $3, $3, $4 from json_to_recordset($2::json) as (key text, label text, scope text, fields text, digest int)
    on conflict (check_id, key) do update set label = excluded.label, scope = excluded.scope, fields = excluded.fields, digest = excluded.digest,
      opened_at = case when v.fixed_at is null then v.opened_at else $3 end, opened_by = case when v.fixed_at is null then v.opened_by else $4 end,
      returns = v.returns + (v.fixed_at is not null)::int, fixed_at = null, fixed_in = null, last_seen = null`,
  // The values go too: a mended row's old content is nobody's business.
  fixed: `update violations v set fixed_at = $3, fields = null, accepted_until = null, accepted_by = null, reason = null,
      last_seen = coalesce((select case when seen_at < $3 then seen_at else seen_before end from ledger_scopes s where s.check_id = $1 and s.scope = v.scope), opened_at)
    where check_id = $1 and key = any(array(select json_array_elements_text($2::json)))`,
  outlived: `update violations v set fixed_in = c.scope from json_to_recordset($2::json) as c (key text, scope text) where check_id = $1 and v.key = c.key`,
};

const CHANGED_AT_ONCE = 2000;

type Stored = Omit<ViolationRow, 'key' | 'fields'> & {
  key: string;
  fields: string | null;
  keyNames: string[];
  fieldNames: string[];
};

export const byName = (names: string[], json: string | null): Record<string, string | null> =>
  Object.fromEntries(
    (JSON.parse(json ?? '[]') as (string | null)[]).map((value, index) => [names[index] ?? String(index), value]),
  );

function parametersOf(filter: ViolationFilter, now: Date): unknown[] {
  const { within, task, rule, state, assignee, search, ids, upTo, only } = filter;
  const asInJson = search && inAnyCase(JSON.stringify(search).slice(1, -1));
  return [
    now,
    task,
    rule,
    within.tasks,
    within.barredChecks,
    assignee && `^${inAnyCase(assignee)}$`,
    asInJson,
    state,
    ids,
    upTo,
    only,
  ];
}

export class ViolationRepository extends RepositoryOf(StoredViolation) {
  /** The newest first. `before` continues after the row with that id. */
  async search(
    filter: ViolationFilter,
    now: Date,
    limit: number,
    offset = 0,
    before?: number,
  ): Promise<ViolationRow[]> {
    const sql = `select v.id, t.name as task, c.name as rule, nullif(v.label, '') as group, ${STATE} as state, v.key, v.fields, l.key_names, l.field_names, v.first_seen,
         coalesce(v.last_seen, (select seen_at from ledger_scopes s where s.check_id = v.check_id and s.scope = v.scope), v.opened_at) as last_seen,
         v.fixed_at, v.accepted_until, v.accepted_by, v.reason, v.assignee
       from ${RULES} join (
         select * from violations v where ${MATCHES} and ($14::bigint is null or v.id < $14) order by v.id desc limit $12 offset $13
       ) v on v.check_id = c.id order by v.id desc`;
    const rows = await this.rows<Stored>(sql, ...parametersOf(filter, now), limit, offset, before);
    return rows.map(({ keyNames, fieldNames, key, fields, ...row }) => ({
      ...row,
      key: byName(keyNames, key),
      fields: byName(fieldNames, fields),
    }));
  }

  /** It counts before it joins, which is several times faster on a large ledger. */
  countByState(filter: ViolationFilter, now: Date): Promise<StateCount[]> {
    const sql = `select ${STATE} as state, sum(v.count)::bigint as count, max(v.last_id) as last_id, sum(v.id_sum)::float8 as id_sum from ${RULES}, lateral (
         select min(fixed_at) as fixed_at, max(accepted_until) as accepted_until, max(returns) as returns, case when opened_by = l.last_run_id then opened_by end as opened_by, count(*),
           max(id) as last_id, sum(id) as id_sum
         from violations v where check_id = l.check_id and ${IS_FOUND} group by 4, fixed_at is null, accepted_until > $1, returns > 0
       ) v where ${IS_OF_RULE} group by 1`;
    return this.rows(sql, ...parametersOf(filter, now).slice(0, 7));
  }

  /** Of the open rows that match. */
  tally(filter: ViolationFilter, now: Date): Promise<Tally> {
    const sql = `select count(*), coalesce(max(v.id), 0) as last_id, coalesce(sum(v.id), 0)::float8 as id_sum,
        count(*) filter (where v.accepted_until > $1) as accepted, count(v.assignee) as assigned
      from violations v where ${MATCHES} and v.fixed_at is null`;
    return this.onlyRow(sql, ...parametersOf(filter, now));
  }

  /** The failing rows that share this one's cluster, and a row of the next cluster. */
  clusterOf(id: number, within: Scope): Promise<{ ids: number[]; next: number | null } | undefined> {
    const sql = `with own as (
        select v.check_id, v.label, v.scope, v.fields::json ->> 0 as name from violations v join ledgers l using (check_id) join checks c on c.id = v.check_id
        where v.id = $1 and v.fixed_at is null and l.field_names ->> 0 = $2 and not c.retired and ${isCheckWithin('c', '$3', '$4')}
      ), clusters as (
        select label, scope, fields::json ->> 0 as name, min(id) as first, json_agg(id order by id) as ids from violations
        where check_id = (select check_id from own) and fixed_at is null and fields is not null group by 1, 2, 3
      )
      select ids, (select min(first) from clusters later where later.first > clusters.first) as next from clusters join own using (label, scope, name)`;
    return this.row(sql, id, CLUSTER_FIELD, within.tasks, within.barredChecks);
  }

  /** The parts of the keys of the rules that match. */
  async keyNames({ within, task, rule }: ViolationFilter): Promise<string[]> {
    const sql = `select l.key_names from ${RULES} where not c.retired and ($1::text is null or t.name = $1) and ($2::text is null or c.name = $2)
      and ${isCheckWithin('c', '$3', '$4')} and exists (select from violations where check_id = c.id) order by c.id`;
    return distinct((await this.values<string[]>(sql, task, rule, within.tasks, within.barredChecks)).flat());
  }

  /** Changes the next batch of the open rows that match, after that id. Returns their ids. */
  async changeBatch(
    filter: ViolationFilter,
    now: Date,
    after: number,
    values: Partial<StoredViolation>,
  ): Promise<number[]> {
    const sql = `select v.id from violations v where ${MATCHES} and v.fixed_at is null and v.id > $12 order by v.id limit ${CHANGED_AT_ONCE}`;
    const ids = await this.values<number>(sql, ...parametersOf(filter, now), after);
    await this.updateEach(ids.map((id) => ({ ...values, id })));
    return ids;
  }

  /** A rule's failing rows by key. A page at a time, so that the embedded store keeps answering meanwhile. */
  async openEntries(checkId: number, now: Date, fixedSince?: Date): Promise<Map<string, Entry>> {
    // Labels are in the task's zone, whose date may be a day behind.
    const day = fixedSince && new Date(+fixedSince - DAY).toISOString().slice(0, 10);
    const entries = new Map<string, Entry>();
    for (let page = { text: '' as string | null, last: '', isFull: true }; page.isFull;) {
      page = await this.onlyRow<typeof page>(OPEN_ENTRIES, checkId, page.last, now, day);
      for (const line of page.text?.split('\n') ?? []) {
        const [key = '', scope = '', label = '', digest, accepted, fixed] = line.split('\t');
        entries.set(key, {
          scope,
          label,
          digest: Number(digest),
          isAccepted: accepted === '1',
          isFixed: fixed === '1',
        });
      }
    }
    return entries;
  }

  apply({ kind, checkId, changes, at, runId }: ChangeBatch): Promise<void> {
    const parameters = [checkId, changes, at, runId].filter((_, index) => APPLY[kind].includes(`$${index + 1}`));
    return this.execute(APPLY[kind], ...parameters);
  }

  /** In milliseconds. */
  async medianTimeToFix(taskIds: number[], start: Date, end: Date): Promise<number | null> {
    const sql = `select percentile_cont(0.5) within group (order by extract(epoch from fixed_at - opened_at) * 1000) as median
      from violations where fixed_at between $1 and $2 and check_id = any(array(select id from checks where task_id = any($3)))`;
    return (await this.onlyRow<{ median: number | null }>(sql, start, end, taskIds)).median;
  }

  dropFixedYearBefore(time: Date): Promise<void> {
    const sql = `delete from violations v where fixed_at < $1::timestamptz - interval '1 year'
      and not exists (select from distinctions d, unnest(d.violation_ids) as said (id) where said.id = v.id)`;
    return this.execute(sql, time);
  }

  forgetScopes(checkIds: number[]): Promise<void> {
    return this.execute(
      "update violations set scope = '', fixed_in = null where check_id = any($1) and scope <> ''",
      checkIds,
    );
  }

  analyze(): Promise<void> {
    return this.execute('analyze violations');
  }
}
