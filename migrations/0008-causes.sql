alter table results
  -- Where the failing rows concentrate. It holds cells, which only stewards may see.
  add column causes jsonb,
  add column rows_sql text;

alter table tasks
  -- The tasks that it depends on, however distantly.
  add column upstream integer[] not null default '{}';

alter table incidents
  -- The incident that explains it. A foreign key would make the runs of two tasks wait for each other.
  add column joined_to integer;
create index incidents_joined on incidents (joined_to) where joined_to is not null;

alter table deliveries
  -- The runs downstream whose findings may still join it.
  add column awaited_runs uuid[];

-- The type of each column as the task's last run found it, and what each run found changed.
alter table tasks add column columns jsonb;
alter table runs add column column_changes jsonb;
