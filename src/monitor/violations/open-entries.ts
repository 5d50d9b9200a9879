import type { Entry } from '../../engine/evidence/violation-diff.js';
import { selectOne, type Db } from '../../store/sql.js';

// One string crosses from the database many times faster than rows do. No key, label or scope holds a control character.
const OPEN_ENTRIES = `
  select string_agg(concat_ws(e'\\t', key, scope, label, digest, (accepted_until > $3)::int), e'\\n') filter (where fixed_at is null) as text, max(key) as last,
    count(*) = 20000 as is_full
  from (select * from violations where check_id = $1 and key > $2 order by key limit 20000) page`;

/** A rule's failing rows by key. A page at a time, so that the embedded store keeps answering meanwhile. */
export async function openEntries(db: Db, checkId: number, now: Date): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  for (let after: string | null | undefined = ''; typeof after === 'string';) {
    const page: { text: string | null; last: string | null; isFull: boolean } | undefined = await selectOne(
      db,
      OPEN_ENTRIES,
      [checkId, after, now],
    );
    for (const line of page?.text?.split('\n') ?? []) {
      const [key = '', scope = '', label = '', digest, accepted] = line.split('\t');
      entries.set(key, { scope, label, digest: Number(digest), isAccepted: accepted === '1' });
    }
    after = page?.isFull ? page.last : undefined;
  }
  return entries;
}
