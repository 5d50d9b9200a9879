import type { Notice } from '../../../actions/notice.js';
import type { Config } from '../../../definitions/config.js';
import { maskedProfile } from '../../../profiling/profile-task.js';
import { select, selectOne, storable, type Db } from '../../../store/sql.js';
import { inTurn } from '../../../support/collections.js';
import type { Mask } from '../../../support/mask.js';
import type { StoredProfile } from '../../authoring/profiles.service.js';
import { scrubCheck, storedChecks } from './checks.js';
import { addedTo, declarationsOf, testFor, type Declaration } from './declarations.js';
import { maskedNotice, type Exposure } from './masking.js';

/** Masks or drops what the store holds of columns that have become sensitive since the last config. */
export async function scrubNewlySensitive(db: Db, config: Config, mask: Mask): Promise<void> {
  const declarations = declarationsOf(config);
  const before = await selectOne<{ value: Declaration[] }>(db, "select value from settings where key = 'sensitive'");
  const added = addedTo(before?.value ?? declarations, declarations);
  await db.query(
    "insert into settings values ('sensitive', $1) on conflict (key) do update set value = excluded.value",
    [storable(declarations)],
  );
  if (!added.length) return;

  const exposures = await inTurn(await storedChecks(db), (check) =>
    scrubCheck(db, check, config.tasks.get(check.task)?.naming.bind ?? {}, added, mask),
  );
  await scrubDeliveries(
    db,
    exposures.filter(({ hasLabels, hasValue, hasKeys }) => hasLabels || hasValue || hasKeys),
  );
  await scrubProfiles(db, config, added, mask);
}

async function scrubDeliveries(db: Db, exposures: Exposure[]): Promise<void> {
  if (!exposures.length) return;
  for (const { id } of await select<{ id: string }>(db, 'select id from deliveries')) {
    const stored = await selectOne<{ notice: Notice }>(db, 'select notice from deliveries where id = $1', [id]);
    const masked = stored && storable(maskedNotice(stored.notice, exposures));
    if (stored && masked !== storable(stored.notice))
      await db.query('update deliveries set notice = $2, output = null where id = $1', [id, masked]);
  }
}

async function scrubProfiles(db: Db, config: Config, added: Declaration[], mask: Mask): Promise<void> {
  const all = await select<{ id: number; task: string }>(
    db,
    'select p.id, t.name as task from profiles p join tasks t on t.id = p.task_id',
  );
  for (const { id, task } of all) {
    const stored = await selectOne<StoredProfile>(db, 'select profile, suggestions from profiles where id = $1', [id]);
    const isSensitive = testFor(added, config.tasks.get(task)?.options ?? {}, {});
    if (!stored?.profile.columns.some(({ name }) => isSensitive(name))) continue;
    const { profile, suggestions } = stored;
    const columns = profile.columns.map((column) =>
      isSensitive(column.name) && !column.isPersonal ? maskedProfile({ ...column, isPersonal: true }, mask) : column,
    );
    const rules = suggestions.rules.filter(
      ({ rule }) => ![rule.field, rule.fields].flat().some((field) => isSensitive(String(field))),
    );
    await db.query('update profiles set profile = $2, suggestions = $3 where id = $1', [
      id,
      storable({ ...profile, columns }),
      storable({ ...suggestions, rules }),
    ]);
  }
}
