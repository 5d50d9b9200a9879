-- For an outage: by action, the ids of the tasks that it was to hear of it for.
alter table incidents add column told_for jsonb not null default '{}';

-- For a held recovery: the delivery that is still bringing the failure to the same address.
alter table deliveries add column follows uuid;

-- Nobody has kept track of who heard of these, so everyone counts as having heard.
insert into hearings (incident_id, hearer, has_heard)
select id, '*', true from incidents i where told <> '[]' and not exists (select from hearings where incident_id = i.id);
