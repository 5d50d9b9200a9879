import { select, storable, type Db } from './sql.js';

/** Renames the groups of one check in any table that has them. `condition` may hold some rows, aliased `t`, back. */
export async function changeLabels(
  { manager, metadata: { tableName } }: { manager: Db; metadata: { tableName: string } },
  checkId: number,
  relabel: (label: string) => string,
  condition = 'true',
): Promise<void> {
  const labels = await select<{ label: string }>(
    manager,
    `select distinct label from ${tableName} where check_id = $1`,
    [checkId],
  );
  await manager.query(
    `update ${tableName} t set label = c.new from json_to_recordset($2::json) as c (old text, new text)
    where t.check_id = $1 and t.label = c.old and c.old <> c.new and ${condition}`,
    [checkId, storable(labels.map(({ label }) => ({ old: label, new: relabel(label) })))],
  );
}
