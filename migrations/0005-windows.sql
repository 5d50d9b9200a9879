-- What the last check of each window found, so that a later run can tell which to check again.
create table task_windows (
  task_id integer not null references tasks,
  label text not null,
  start timestamptz not null,
  status text not null,
  -- NULL if they have never been counted.
  rows bigint,
  checks integer not null,
  checked_at timestamptz not null,
  primary key (task_id, label)
);

alter table tasks add column progress jsonb not null default '{}';
alter table runs add column asked_window text, add column task_status text, add column tally jsonb;
alter table incidents add column partitions jsonb not null default '{}';
alter table violations add column fixed_in text;

-- Rules on the whole table were stored under the run's window too.
create temporary table window_results as
select r.*, c.task_id, u.started_at, u.seq, u.trigger
from results r join checks c on c.id = r.check_id join runs u on u.id = r.run_id
where r.window_start is not null and c.kind not in ('schema', 'well_formed') and coalesce(
  c.spec -> 'rule' ->> 'scope', case when c.kind in ('unique', 'freshness') then 'table' else 'window' end) = 'window';
create index on window_results (check_id, label);

insert into task_windows
select distinct on (task_id, window_start) task_id, window_start, min(at),
  ('{error,fail,warn,pass,skip}'::text[])[min(array_position('{error,fail,warn,pass,skip}'::text[], status))],
  case when bool_or(status = 'fail' and check_id in (select id from checks where kind = 'has_rows')) then 0 end,
  count(*) over (partition by task_id, window_start), coalesce(min(started_at), min(at))
from window_results group by task_id, window_start, seq order by task_id, window_start, seq desc;

-- An open incident is about the windows that have gone wrong since it opened, and its actions have heard of them all.
update incidents i set partitions = coalesce(
  (
    select jsonb_object_agg(window_start, jsonb_build_object(
      'start', extract(epoch from at) * 1000, 'status', status, 'failed', failed,
      'announced', case when i.told_at is null then '[]' else jsonb_build_array(status) end))
    from (
      select distinct on (window_start) * from window_results r
      where r.check_id = i.check_id and r.label = i.label and r.trigger <> 'backfill' and r.id > (
        select coalesce(max(id), 0) from window_results passed
        where passed.check_id = i.check_id and passed.label = i.label and passed.status = 'pass' and passed.trigger <> 'backfill')
      order by window_start, id desc
    ) latest where status in ('warn', 'fail', 'error')
  ),
  jsonb_build_object('', jsonb_build_object('status', status, 'failed', null, 'announced', announced))
) where closed_at is null;

drop table window_results;
