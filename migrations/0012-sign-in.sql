-- The groups that an admin has given a user or an API token.
alter table users add column groups text[] not null default '{}';
alter table credentials add column groups text[] not null default '{}';

-- Those who have signed in through a provider. A row is never deleted, so that no name in a log passes to another.
create table people (
  issuer text not null,
  subject text not null,
  name text not null unique,
  known_as text not null,
  groups text[] not null,
  signed_in_at timestamptz not null,
  primary key (issuer, subject)
);

-- For their sessions: a digest of the settings under which the provider vouched for them.
alter table credentials add column vouched_under text;
