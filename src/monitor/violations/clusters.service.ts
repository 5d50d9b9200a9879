import { Injectable } from '@nestjs/common';
import type { Scope } from '../../store/scope.js';
import { Conflict, NotFound, UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { DistinctionRepository } from './distinction.repository.js';
import type { Cluster } from './dto.js';
import { ViolationRepository } from './violation.repository.js';

const MOST_SHOWN = 200;

/** Shows the rows that a rule takes for one thing, and takes a steward's word that they are not. */
@Injectable()
export class ClustersService {
  constructor(
    private readonly violations: ViolationRepository,
    private readonly distinctions: DistinctionRepository,
    private readonly clock: Clock,
  ) {}

  /** That of the violation with this id. */
  async of(id: number, within: Scope): Promise<Cluster> {
    const { ids = [], next = null } = (await this.violations.clusterOf(id, within)) ?? {};
    const shown = ids.toSorted((a, b) => Number(b === id) - Number(a === id)).slice(0, MOST_SHOWN);
    const rows = (await this.violations.search({ within, ids: shown }, this.clock.now(), MOST_SHOWN)).reverse();
    if (!rows[0]) throw new NotFound('This row is not in a cluster, or is no longer.');
    return { task: rows[0].task, rule: rows[0].rule, size: ids.length, rows, next };
  }

  /** The chosen rows are not the others. If all are chosen, no two are the same. */
  async tellApart(
    { rows }: Cluster,
    { ids: chosen, seen }: { ids: number[]; seen: number[] },
    author: string,
  ): Promise<void> {
    const ids = rows.map(({ id }) => id);
    if (seen.length && seen.toSorted().join() !== ids.toSorted().join())
      throw new Conflict('The cluster has changed since you opened it, so nothing was done. This is how it is now.');
    if (!chosen.length || !chosen.every((id) => ids.includes(id)))
      throw new UserError('Choose the rows of this cluster that do not belong with the others.');
    if (ids.length < 2) throw new UserError('The ledger has no other row of this cluster to tell this one from.');
    const areAllChosen = ids.every((id) => chosen.includes(id));
    const sides = ids.map((id, index) =>
      areAllChosen ? index : Number(chosen.includes(id) !== chosen.includes(ids[0] as number)),
    );
    await this.distinctions.add(ids, sides, author, this.clock.now());
  }

  async withdraw(distinction: number, within: Scope): Promise<void> {
    if (!(await this.distinctions.withdraw(distinction, within, this.clock.now())))
      throw new NotFound('There is no such verdict. It may have been taken back already.');
  }
}
