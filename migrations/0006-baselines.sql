-- The rows that one run of an `unchanged` rule saw. They count only while a recorded result names them in its state.
create table baselines (
  id uuid primary key,
  check_id integer not null references checks,
  run_id uuid not null,
  measure text not null,
  -- The task's key, with its bindings.
  key jsonb not null,
  seen jsonb not null,
  kept jsonb not null
);
create index baselines_of_check on baselines (check_id);

-- Keys and hashes. A chunk is named after its content, and shared by the baselines of its check.
create table baseline_chunks (
  check_id integer not null references checks,
  id text collate "C" not null,
  data bytea not null,
  primary key (check_id, id)
);
-- Hashes do not compress.
alter table baseline_chunks alter column data set storage external;
