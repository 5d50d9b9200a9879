alter table deliveries
  -- What its notice is about, which decides who may see it. Its names may since have changed. NULL if that is not known.
  add column task_ids integer[],
  add column check_ids integer[];

update deliveries d set (task_ids, check_ids) = (
  select case when count(*) = count(task_id) then coalesce(array_agg(distinct task_id), '{}') end,
    coalesce(array_agg(distinct check_id) filter (where check_id is not null), '{}')
  from (
    select t.id as task_id, coalesce(own.id, named.id) as check_id
    from (
      select json_array_elements(notice -> 'events') union all select json_array_elements(notice -> 'results')
    ) told (outcome)
    left join incidents i on i.id = (outcome ->> 'incident')::int
    left join checks own on own.id = i.check_id
    left join runs r on r.id = nullif(notice ->> 'run', '')::uuid and outcome ->> 'task' = notice ->> 'task'
    left join tasks t on t.id = coalesce(own.task_id, r.task_id, (select id from tasks where name = outcome ->> 'task'))
    left join checks named on (named.task_id, named.name) = (t.id, outcome ->> 'rule')
  ) about);
