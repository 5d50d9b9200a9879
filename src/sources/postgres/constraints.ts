import { singleQuoted } from '../../sql/dialect.js';
import { sql, statement, type Relation, type Sql, type Statement } from '../../sql/sql.js';

const nameOf = (table: Sql, number: Sql): Sql =>
  sql`(select attname from pg_attribute where attrelid = ${table} and attnum = ${number})`;

/** Each covers all rows, is complete, and starts with a plain column. */
const INDEXES = sql`pg_index i where indrelid = c.oid and indisvalid and indpred is null and indexprs is null`;

/**
 * Whether a rewrite rule or a BEFORE trigger could skip a row that the key `k` cascades to, which leaves an orphan.
 * The bits of `tgtype` are 1 for each row, 2 before, 8 delete and 16 update.
 */
const MAY_SKIP_CASCADE = sql`(confdeltype in ('c', 'n', 'd') or confupdtype in ('c', 'n', 'd')) and (c.relhasrules or exists (
  select from pg_trigger where (tgrelid = c.oid or tgrelid in (select relid from pg_partition_tree(c.oid))) and tgtype & 3 = 3
    and (tgtype & 8 > 0 or tgtype & 16 > 0 and (k.confdeltype in ('n', 'd') or k.confupdtype in ('c', 'n', 'd')))))`;

/**
 * A table's `Stored` as JSON, and no row for a view or a foreign table. A constraint counts only if it has been
 * validated and is in force. None does where other tables inherit from this one, or one of its partitions is foreign.
 * A deferrable key is checked only by a trigger, which a load may have switched off.
 */
export const constraintsOf = (table: Relation): Statement => statement`
  select case when relhassubclass and (relkind = 'r' or exists (
    select from pg_partition_tree(c.oid) p join pg_class part on part.oid = p.relid where part.relkind = 'f')) then '{}'
  else json_build_object(
    'id', case when not relrowsecurity then c.oid::text end,
    'notNull', array(select attname from pg_attribute where attrelid = c.oid and attnotnull and attnum > 0 and not exists (
      select from pg_constraint where conrelid = c.oid and contype = 'n' and conkey = array[attnum] and not convalidated)),
    'keys', array(select to_json(array(select ${nameOf(sql`c.oid`, sql`number`)} from unnest(indkey[:indnkeyatts - 1]) number))
      from ${INDEXES} and indisunique and indimmediate order by indisprimary desc),
    'foreignKeys', array(select json_build_object('table', confrelid::text, 'pairs', array(
        select array[${nameOf(sql`c.oid`, sql`own`)}, ${nameOf(sql`confrelid`, sql`other`)}] from unnest(conkey, confkey) pair (own, other)))
      from pg_constraint k where conrelid = c.oid and contype = 'f' and convalidated and conparentid = 0 and not (${MAY_SKIP_CASCADE}) and not exists (
        select from pg_trigger t join pg_constraint part on part.oid = t.tgconstraint
        where tgenabled not in ('O', 'A') and (part.oid = k.oid or part.conparentid <> 0))),
    'indexed', array(select ${nameOf(sql`c.oid`, sql`indkey[0]`)} from ${INDEXES} and pg_index_column_has_property(indexrelid, 1, 'orderable'))
  ) end
  from pg_class c where oid = ${singleQuoted(table)}::regclass and relkind in ('r', 'p', 'm')`;
