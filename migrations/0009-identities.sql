alter table definition_versions
  -- The same for all versions of one definition, whatever it is called.
  add column identity integer,
  -- Whether Assay itself has brought it back, after a file that stood in for it had gone.
  add column is_restored boolean not null default false;
create index versions_of_definition on definition_versions (identity, id);

-- A rename was a deletion, and then at once a creation under the new name.
do $$
declare
  one definition_versions;
  previous definition_versions;
begin
  for one in select * from definition_versions order by id loop
    if previous.body is null and one.body is not null and one.origin = 'dashboard'
      and (previous.origin, previous.section, previous.created_at) = (one.origin, one.section, one.created_at)
      and previous.name <> one.name and (one.section not in ('rules', 'tasks') or one.body ->> 'was' = previous.name) then
      one.identity := previous.identity;
    else
      select identity into one.identity from definition_versions v where (section, name, version) = (one.section, one.name, one.version - 1)
        and not exists (select from definition_versions later where later.identity = v.identity and later.id > v.id);
      one.identity := coalesce(one.identity, one.id);
    end if;
    update definition_versions set identity = one.identity where id = one.id;
    previous := one;
  end loop;
end $$;
alter table definition_versions alter column identity set not null;

-- The name, with the identity of a definition in place of that definition's name: [prefix, identity, suffix].
alter table tasks add column name_parts jsonb;
alter table checks add column name_parts jsonb;
-- Those in use get theirs from the config. The others are a definition's name, perhaps with a table or a field after a dot.
update tasks t set name_parts = (
  select jsonb_build_array('', identity, substr(t.name, length(v.name) + 1)) from definition_versions v
  where section = 'tasks' and starts_with(t.name || '.', v.name || '.') order by length(v.name) desc, id desc limit 1) where retired;
update checks c set name_parts = (
  select jsonb_build_array('', identity, substr(c.name, length(v.name) + 1)) from definition_versions v
  where section = 'rules' and v.name in (c.name, split_part(c.name, '.', 1)) order by length(v.name) desc, id desc limit 1) where retired;
