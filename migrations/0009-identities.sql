alter table definition_versions
  -- The same for all versions of one definition, whatever it is called.
  add column identity integer,
  -- Whether Assay itself has brought it back, after a file that stood in for it had gone.
  add column is_restored boolean not null default false;
update definition_versions v set identity = first.id
  from (select section, name, min(id) as id from definition_versions group by 1, 2) first where (v.section, v.name) = (first.section, first.name);
alter table definition_versions alter column identity set not null;
create index versions_of_definition on definition_versions (identity, id);

-- The name, with the identity of a definition in place of that definition's name: [prefix, identity, suffix].
alter table tasks add column name_parts jsonb;
alter table checks add column name_parts jsonb;
update tasks t set name_parts = jsonb_build_array('', v.identity, '') from definition_versions v where (v.section, v.name, v.version) = ('tasks', t.name, 1);
update checks c set name_parts = jsonb_build_array('', v.identity, '') from definition_versions v where (v.section, v.name, v.version) = ('rules', c.name, 1);
