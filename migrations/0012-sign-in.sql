-- The groups that an admin has given a user or an API token.
alter table users add column groups text[] not null default '{}';
alter table credentials add column groups text[] not null default '{}';
