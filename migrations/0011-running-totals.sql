-- Running totals up to each day, so that a mean over any span takes two rows. A shortfall is what a score lacks of 100.
-- The rows are written anew, since an update would scatter those of one day all over the table.
create table assay_totalled_days as
select check_id, day, score, raw_score, failed, count(score) over earlier as scored_days,
  coalesce(sum(100 - score::float8) over earlier, 0) as shortfall,
  coalesce(sum(100 - raw_score::float8) over earlier, 0) as raw_shortfall
from check_days window earlier as (partition by check_id order by day);

truncate check_days;

alter table check_days
  add column scored_days integer not null default 0,
  add column shortfall double precision not null default 0,
  add column raw_shortfall double precision not null default 0;

insert into check_days select * from assay_totalled_days order by day, check_id;

drop table assay_totalled_days;

-- The task's next day with a score, so that a trend knows how long to carry this one.
alter table task_days add column next_day date;

create index days_of_task on task_days (task_id, day);

update task_days d set next_day = (select min(day) from task_days where task_id = d.task_id and day > d.day);
