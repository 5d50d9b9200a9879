import { otherTablesOf } from '../../../definitions/bind/dated.js';
import { FENCED, isFencedByName } from '../../../definitions/fence/fence.js';
import { inclusionsOf, isPattern } from '../../../definitions/bind/table-patterns.js';
import { type Config } from '../../../definitions/config.js';
import { Forbidden } from '../../../support/errors.js';
import { claimsOf, fenceOfTask } from '../../config/access/claims.js';
import { claimantsAmong, withSaved } from '../../config/access/guarded-definitions.js';
import type { Guards } from '../../config/access/guards.js';
import type { ConfigSnapshot } from '../../config/snapshot.js';
import type { Change } from '../change.js';

/** A task that is kept from its table already can still be edited, as to disable it. */
export function refuseClosedTables(saved: Change[], after: Config, { guards, config }: ConfigSnapshot): void {
  if (!guards.claims.length) return;
  const heirs = new Map(
    saved
      .filter(({ section }) => section === 'tasks')
      .map(({ name, was = name }) => [was, after.entries.find((task) => task.name === name)]),
  );
  const claims = guards.claims.flatMap((claim) => {
    const owner = heirs.has(claim.definition) ? heirs.get(claim.definition)?.options.owner : claim.owner;
    return owner === claim.owner || guards.teams.has(String(owner)) ? { ...claim, owner } : [];
  });
  const before = new Set(closedReadsOf(config, guards));
  const closed = closedReadsOf(after, { ...guards, claims }).filter((read) => !before.has(read));
  if (!closed.length) return;
  // A table that a task gives up in the same save does not go to its new owner.
  const { definitions, teams, sources } = guards;
  const next = claimsOf(claimantsAmong(withSaved(definitions, heirs, teams)), teams, sources);
  if (closedReadsOf(after, { ...guards, claims: next }).some((read) => closed.includes(read)))
    throw new Forbidden(FENCED);
}

function closedReadsOf({ entries }: Config, guards: Guards): string[] {
  return entries
    .filter(({ origin }) => origin === 'dashboard')
    .flatMap((task) => {
      const [fence, { source, table, tables = [] }] = [fenceOfTask(guards, task), task.options];
      const own = [table, ...inclusionsOf(tables).filter((entry) => !isPattern(entry))].map((one) => ({
        source,
        table: one,
      }));
      const others = task.checks
        .flatMap(otherTablesOf)
        .map((other) => ({ source: other.source ?? source, table: other.table }));
      return [...own, ...others]
        .filter((place) => isFencedByName(fence, place))
        .map((place) => JSON.stringify([task.name, place]));
    });
}
