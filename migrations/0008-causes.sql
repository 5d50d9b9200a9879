alter table results
  -- Where the failing rows concentrate. It holds cells, which only stewards may see.
  add column causes jsonb,
  add column rows_sql text;

alter table tasks
  -- The tasks that it depends on, however distantly.
  add column upstream integer[] not null default '{}';
