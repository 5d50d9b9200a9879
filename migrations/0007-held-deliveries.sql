alter table deliveries
  -- Whether it was replayed or held back, so that some of its events may no longer be true.
  add column is_late boolean not null default false,
  -- For one recipient's copy: everyone that the message was addressed to.
  add column addressed jsonb;

-- Whether a message about an incident has reached someone who was to get it: a mail address, or else an action.
create table hearings (
  incident_id integer not null references incidents on delete cascade,
  hearer text not null,
  has_heard boolean not null,
  primary key (incident_id, hearer)
);
