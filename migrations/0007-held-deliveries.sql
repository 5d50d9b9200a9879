alter table deliveries
  -- Whether it was replayed or held back, so that some of its events may no longer be true.
  add column is_late boolean not null default false,
  -- For one recipient's copy: everyone that the message was addressed to.
  add column addressed jsonb;
