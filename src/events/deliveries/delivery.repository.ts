import { RepositoryOf } from '../../store/repository.js';
import { WHOLE_STORE, type Scope } from '../../store/scope.js';
import { distinct } from '../../support/collections.js';
import { COVERS } from '../incidents/silence.repository.js';
import { Delivery } from './entities.js';
import type { Underway } from './hearers.js';
import type { Standing } from './standing.js';

const IS_AWAITING = `q.awaited_runs is not null and q.created_at > $2::timestamptz - interval '5 minutes'
  and exists (select from runs where id = any(q.awaited_runs) and state in ('queued', 'running'))`;

// One that has ever been tried keeps its content: a receiver may know its id.
const IS_UNTRIED = "recipient = '' and state = 'queued' and attempts = 0 and failing_since is null";

// Only the oldest unfinished delivery of each action may go, so that they arrive in order.
export const NEXT_IN_LINE = `where q.state = 'queued' and q.due_at <= $2 and not (${IS_AWAITING}) and not exists (
  select from deliveries other where other.action = q.action and other.recipient = q.recipient
    and (other.state = 'running' or (other.state = 'queued' and other.seq < q.seq)))`;

/** What becomes of a delivery whose sender has gone. */
export const AFTER_CUT_OFF = "case when at_most_once then 'unknown' else 'queued' end";

const LATER = `select from incidents later where later.closed_at is null and later.opened_at is not null and later.id > i.id
  and (later.source = i.source or (later.check_id = i.check_id and later.label = i.label))`;

// An action hears of an outage once for all its tasks, so it takes a silence on each of those that it has stopped.
const areTasksSilenced = (action: string): string => `(
  select bool_and(exists (select from silences where until > $1 and task_id = stopped::int))
  from jsonb_array_elements_text(i.told_for -> ${action}) stopped) is true`;

// An action that is not told of the next outage will not hear of its end either, so a late recovery waits for that.
const isUntold = (action: string, isLate: string): string =>
  `(later.told_at is null or (${isLate} and later.source is not null and not later.told ? ${action}))`;

const isHeldFor = (action: string, isLate: string): string => `(exists (${LATER} and ${isUntold(action, isLate)})
  or exists (select from silences s where until > $1 and ${COVERS}) or ${areTasksSilenced(action)})`;

const STANDINGS = `
  select id, told, ${isHeldFor('$3::text', '$4::bool')} as is_held, coalesce(closure <> 'unmended', false) as is_over,
    exists (${LATER} and not ${isUntold('$3::text', '$4::bool')}) as has_reopened,
    array(select hearer from hearings where has_heard and exists (${LATER} and later.id = incident_id)) as heard_again_by,
    array(select hearer from hearings where incident_id = i.id and has_heard) as heard_by,
    array(select hearer from hearings where incident_id = i.id and not has_heard) as missed_by
  from incidents i where id = any($2)`;

const RELEASE = `
  update deliveries d set state = 'queued', due_at = $1, follows = null where state = 'held'
    and not exists (select from deliveries ahead where ahead.id = d.follows and ahead.state in ('queued', 'running'))
    and exists (select from json_array_elements(d.notice -> 'events') e left join incidents i on i.id = (e ->> 'incident')::int
      where not ${isHeldFor('d.action', 'd.is_late')})`;

const UNDERWAY = `
  select d.id, action, recipient, addressed, array_agg((e ->> 'incident')::int) as incidents
  from deliveries d, json_array_elements(notice -> 'events') e
  where state in ('queued', 'running') and d.id <> $1 and e ->> 'event' <> 'resolved' and (e ->> 'incident')::int = any($2)
  group by d.id order by seq`;

export type Waiting = Pick<Delivery, 'id' | 'action' | 'notice' | 'awaitedRuns' | 'taskIds' | 'checkIds'>;
const WAITING = 'id, action, notice, awaited_runs, task_ids, check_ids';

// A message about several tasks is within a scope only if they all are.
const IS_WITHIN = `(:tasks::int[] is null or (task_ids <@ :tasks and not check_ids && :barredChecks::int[]
  and action <> all(:barredActions::text[])))`;
const MATCHES = `${IS_WITHIN} and (:action::text is null or action = :action) and (:state::text is null or state = :state)`;

interface DeliveryFilter {
  action?: string;
  state?: string;
}

export interface DeliveryTrouble {
  action: string;
  /** `queued` ones are being tried again. */
  state: 'queued' | 'dead' | 'unknown';
  count: number;
  error: string | null;
}

export class DeliveryRepository extends RepositoryOf(Delivery) {
  newest({ action, state }: DeliveryFilter, within: Scope, limit: number, offset: number): Promise<Delivery[]> {
    const sql = `select * from deliveries where ${MATCHES} order by seq desc limit :limit offset :offset`;
    return this.rowsByName(sql, { ...within, action, state, limit, offset });
  }

  /** Of those that match, or of those with these `ids`. */
  async idsWithin(filter: DeliveryFilter & { ids?: string[] }, within: Scope): Promise<string[]> {
    const sql = `select id from deliveries where ${MATCHES} and (:ids::uuid[] is null or id = any(:ids)) order by id`;
    return (await this.rowsByName(sql, { ...within, ...filter })).map(({ id }) => id);
  }

  /** One that others may still join. */
  lockWaiting(action: string, now: Date): Promise<Waiting | undefined> {
    const sql = `select ${WAITING} from deliveries where action = $1 and ${IS_UNTRIED} and due_at > $2 order by seq desc limit 1 for update`;
    return this.row(sql, action, now);
  }

  /** The messages that wait, and tell of these incidents or of any that has joined them. */
  lockWaitingAbout(incidents: number[], now: Date): Promise<Waiting[]> {
    const sql = `select ${WAITING} from deliveries where ${IS_UNTRIED} and (awaited_runs is not null or due_at > $2) and exists (
      select from json_array_elements(notice -> 'events') e where coalesce(e ->> 'joinedTo', e ->> 'incident')::int = any($1)) order by seq for update`;
    return this.rows(sql, incidents, now);
  }

  /** Those who are still owed an earlier message. */
  recipientsBehind(action: string): Promise<string[]> {
    const sql =
      "select recipient from deliveries where action = $1 and recipient <> '' and state in ('queued', 'running')";
    return this.values(sql, action);
  }

  async standings({ notice, action, isLate }: Delivery, now: Date): Promise<Map<number, Standing>> {
    const ids = distinct(notice.events.map(({ incident }) => incident));
    const found = ids.length ? await this.rows<Standing>(STANDINGS, now, ids, action, isLate) : [];
    return new Map(found.map((standing) => [standing.id, standing]));
  }

  /** The other deliveries that are still to tell of the trouble whose end this one tells. */
  async underwayBefore({ id, notice }: Delivery): Promise<Underway[]> {
    const ended = notice.events.flatMap(({ event, incident }) => (event === 'resolved' ? incident : []));
    return ended.length ? this.rows(UNDERWAY, id, ended) : [];
  }

  async hasUnfinished(): Promise<boolean> {
    return !!(await this.row("select 1 from deliveries where state in ('queued', 'running', 'held') limit 1"));
  }

  /** Queues what no longer has a reason to be held. */
  releaseHeld(now: Date): Promise<void> {
    return this.execute(RELEASE, now);
  }

  markQueueFailing({ action, recipient }: Delivery): Promise<void> {
    const sql = `update deliveries set failing_since = created_at
      where action = $1 and recipient = $2 and state = 'queued' and failing_since is null`;
    return this.execute(sql, action, recipient);
  }

  /** One that a run holds is left for the next round, since waiting for it could deadlock. What is about `otherTeams` stays. */
  renameAction(was: string, name: string, otherTeams: string[] = []): Promise<void> {
    const sql = `update deliveries set action = $1 where id in (
      select id from deliveries where action = $2 and state <> 'sent' and state <> 'dismissed' and not exists (
        select from (select) one left join json_array_elements(notice -> 'events') e on true
        where coalesce(e ->> 'owner', notice ->> 'owner') = any($3::text[])) for update skip locked)`;
    return this.execute(sql, name, was, otherTeams);
  }

  troubles(within = WHOLE_STORE): Promise<DeliveryTrouble[]> {
    const sql = `select action, replace(state, 'running', 'queued') as state, count(*),
        (array_agg(error order by seq) filter (where error is not null))[1] as error
      from deliveries where state in ('queued', 'running', 'dead', 'unknown') and ${IS_WITHIN} group by 1, 2
      having count(error) > 0 or min(state) = 'unknown' order by 1, 2`;
    return this.rowsByName(sql, { ...within });
  }

  undeliveredCounts(within: Scope): Promise<{ action: string; state: string; value: number }[]> {
    const sql = `select action, state, count(*) as value from deliveries
      where state <> 'sent' and state <> 'dismissed' and ${IS_WITHIN} group by 1, 2`;
    return this.rowsByName(sql, { ...within });
  }
}
