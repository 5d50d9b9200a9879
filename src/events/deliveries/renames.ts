import type { ActionDefinition } from '../../actions/action.js';
import type { Db } from '../../store/sql.js';

/** Passes to a renamed action what its former name is still owed, and what it was told of open incidents. */
export async function adoptFormerName(db: Db, { name, was, type, options }: ActionDefinition): Promise<void> {
  if (!was) return;
  // A row that a run holds is left for the next round, since waiting for it could deadlock.
  await db.query(
    `update deliveries set action = $1, at_most_once = at_most_once or $3 where id in (
       select id from deliveries where action = $2 and state <> 'sent' and state <> 'dismissed' for update skip locked)`,
    [name, was, type.atMostOnce?.(options) ?? false],
  );
  await db.query(
    `update incidents set told = (told - $1::text - $2::text) || to_jsonb($1::text) where id in (
       select id from incidents where closed_at is null and told @> to_jsonb($2::text) for update skip locked)`,
    [name, was],
  );
}
