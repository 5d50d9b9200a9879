import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { requiredText } from '../../events/incidents/incidents.service.js';
import { select, selectOne } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { ConfigService } from '../config/config.service.js';

export const VIOLATION_STATES = ['new', 'open', 'returned', 'accepted', 'fixed'] as const;
export type ViolationState = (typeof VIOLATION_STATES)[number];

export interface ViolationFilter {
  task?: string;
  rule?: string;
  /** By default, all that are not fixed. */
  state?: string;
  assignee?: string;
  /** Text to find in the key or the fields. */
  search?: string;
  ids?: number[];
}

export interface ViolationRow {
  id: number;
  task: string;
  rule: string;
  group: string | null;
  state: ViolationState;
  key: Record<string, string | null>;
  fields: Record<string, string | null>;
  firstSeen: Date;
  lastSeen: Date;
  fixedAt: Date | null;
  acceptedUntil: Date | null;
  acceptedBy: string | null;
  reason: string | null;
  assignee: string | null;
}

const stateWith = (
  lastRun: string,
): string => `case when v.fixed_at is not null then 'fixed' when v.accepted_until > $1 then 'accepted'
  when v.returns > 0 then 'returned' when v.opened_by = ${lastRun} then 'new' else 'open' end`;
const STATE = stateWith('l.last_run_id');
const RULES = 'ledgers l join checks c on c.id = l.check_id join tasks t on t.id = c.task_id';
const IS_OF_RULE = 'not c.retired and ($2::text is null or t.name = $2) and ($3::text is null or c.name = $3)';
const IS_FOUND =
  '($4::text is null or v.assignee = $4) and ($5::text is null or strpos(v.key, $5) > 0 or strpos(v.fields, $5) > 0)';
// On the ledger's own table, without a join, so that a page of it can be read off an index.
const MATCHES = `v.check_id = any(array(select c.id from ${RULES} where ${IS_OF_RULE})) and ${IS_FOUND} and ($7::bigint[] is null or v.id = any($7))
  and ($6::text = 'all' or case when $6 is null then v.fixed_at is null else ${stateWith('(select last_run_id from ledgers where check_id = v.check_id)')} = $6 end)`;
// Larger batches keep the thread that answers requests busy for too long.
const READ_AT_ONCE = 500;
const CHANGED_AT_ONCE = 2000;

type Stored = Omit<ViolationRow, 'key' | 'fields'> & {
  key: string;
  fields: string | null;
  keyNames: string[];
  fieldNames: string[];
};

const byName = (names: string[], json: string | null): Record<string, string | null> =>
  Object.fromEntries(
    (JSON.parse(json ?? '[]') as (string | null)[]).map((value, index) => [names[index] ?? String(index), value]),
  );

/** Reads the ledger, and takes stewards' decisions on it. */
@Injectable()
export class ViolationsService {
  constructor(
    private readonly store: Store,
    private readonly live: ConfigService,
    private readonly clock: Clock,
  ) {}

  /** The newest first. `before` continues after the row with that id. */
  async find(filter: ViolationFilter, limit: number, offset = 0, before?: number): Promise<ViolationRow[]> {
    const rows = await select<Stored>(
      this.store.db,
      `select v.id, t.name as task, c.name as rule, nullif(v.label, '') as group, ${STATE} as state, v.key, v.fields, l.key_names, l.field_names, v.first_seen,
         coalesce(v.last_seen, (select seen_at from ledger_scopes s where s.check_id = v.check_id and s.scope = v.scope), v.opened_at) as last_seen,
         v.fixed_at, v.accepted_until, v.accepted_by, v.reason, v.assignee
       from ${RULES} join (
         select * from violations v where ${MATCHES} and ($10::bigint is null or v.id < $10) order by v.id desc limit $8 offset $9
       ) v on v.check_id = c.id order by v.id desc`,
      [...this.parameters(filter), limit, offset, before],
    );
    return rows.map(({ keyNames, fieldNames, key, fields, ...row }) => ({
      ...row,
      key: byName(keyNames, key),
      fields: byName(fieldNames, fields),
    }));
  }

  async *all(filter: ViolationFilter): AsyncGenerator<ViolationRow[]> {
    for (
      let batch = await this.find(filter, READ_AT_ONCE);
      batch.length;
      batch = await this.find(filter, READ_AT_ONCE, 0, batch.at(-1)?.id)
    )
      yield batch;
  }

  /** It counts before it joins, which is several times faster on a large ledger. */
  async counts({ task, rule, assignee, search }: ViolationFilter): Promise<Record<ViolationState, number>> {
    const rows = await select<{ state: ViolationState; count: number }>(
      this.store.db,
      `select ${STATE} as state, sum(v.count)::bigint as count from ${RULES}, lateral (
         select min(fixed_at) as fixed_at, max(accepted_until) as accepted_until, max(returns) as returns, case when opened_by = l.last_run_id then opened_by end as opened_by, count(*)
         from violations v where check_id = l.check_id and ${IS_FOUND} group by 4, fixed_at is null, accepted_until > $1, returns > 0
       ) v where ${IS_OF_RULE} group by 1`,
      this.parameters({ task, rule, assignee, search }).slice(0, 5),
    );
    return Object.fromEntries(
      VIOLATION_STATES.map((state) => [state, rows.find((row) => row.state === state)?.count ?? 0]),
    ) as Record<ViolationState, number>;
  }

  /** The rules whose ledger is not complete, and why. */
  notes({ task, rule }: ViolationFilter): Promise<{ task: string; rule: string; note: string }[]> {
    return select(
      this.store.db,
      `select t.name as task, c.name as rule, note from ${RULES}
       where note is not null and not c.retired and ($1::text is null or t.name = $1) and ($2::text is null or c.name = $2) order by 1, 2 limit 10`,
      [task, rule],
    );
  }

  /** `until` is a date, whose whole day counts, or a time. Each of these returns how many rows it changed. */
  accept(filter: ViolationFilter, reason: string, until: string, author: string): Promise<number> {
    const given = DateTime.fromISO(until, { zone: this.live.config.timezone });
    const end = until.length <= 10 ? given.endOf('day') : given;
    if (!end.isValid || end.toJSDate() <= this.clock.now())
      throw new UserError('Give the date until which the rows are accepted. It must not be in the past.');
    return this.change(filter, 'accepted_until = $9, reason = $10, accepted_by = $11', [
      end.toJSDate(),
      requiredText(reason, 'a reason'),
      author,
    ]);
  }

  withdraw(filter: ViolationFilter): Promise<number> {
    return this.change(filter, 'accepted_until = null, reason = null, accepted_by = null', []);
  }

  assign(filter: ViolationFilter, assignee: string): Promise<number> {
    return this.change(filter, 'assignee = $9', [assignee.trim() ? requiredText(assignee, 'a name') : null]);
  }

  private async change(filter: ViolationFilter, assignments: string, values: unknown[]): Promise<number> {
    const sql = `with changed as (
        update violations set ${assignments} where id in (select v.id from violations v where ${MATCHES} and v.fixed_at is null and v.id > $8 order by v.id limit ${CHANGED_AT_ONCE}) returning id
      ) select count(*), max(id) as last from changed`;
    let total = 0;
    for (let after = 0; ;) {
      const batch = await this.store.transaction((db) =>
        selectOne<{ count: number; last: number }>(db, sql, [...this.parameters(filter), after, ...values]),
      );
      if (!batch?.count) return total;
      total += batch.count;
      after = batch.last;
    }
  }

  private parameters({ task, rule, state, assignee, search, ids }: ViolationFilter): unknown[] {
    return [this.clock.now(), task, rule, assignee, search && JSON.stringify(search).slice(1, -1), state, ids];
  }
}
