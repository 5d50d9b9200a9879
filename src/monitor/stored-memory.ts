import type { Check } from '../definitions/config.js';
import type { Memory } from '../engine/memory.js';
import type { Past } from '../rules/kind.js';
import { select } from '../store/sql.js';
import type { Store } from '../store/store.js';
import { groupBy } from '../support/collections.js';
import type { RegisteredTask } from './register.js';

// A window that was run again counts once. The last good result is kept however long ago it was.
const HISTORY = `
  with measured as (
    select distinct on (label, at) label, at, value, detail -> 'state' as state, good from results
    where check_id = $1 and at < $2 and status <> 'error' order by label, at, id desc
  ), ranked as (
    select *, row_number() over (partition by label order by at desc) as age,
      row_number() over (partition by label, good order by at desc) as age_among_like
    from measured
  )
  select label, at, value, state, good from ranked where age <= $3 or (good and age_among_like = 1) order by at`;

export class StoredMemory implements Memory {
  constructor(
    private readonly store: Store,
    private readonly registered: RegisteredTask,
  ) {}

  async history({ name, kind }: Check, before: Date): Promise<Map<string | null, Past[]>> {
    const rows = await select<Past & { label: string }>(this.store.db, HISTORY, [
      this.registered.checks.get(name)?.id,
      before,
      kind.remembers,
    ]);
    return groupBy(rows, ({ label }) => label || null);
  }
}
