import { Injectable } from '@nestjs/common';
import { type Visitor } from '../../auth/roles.js';
import { IncidentRow } from '../../events/incidents/dto.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { ResultRepository } from '../../monitor/results/result.repository.js';
import { SampleRepository } from '../../monitor/results/sample.repository.js';
import { zoneOfScores } from '../../monitor/results/save-scores.js';
import { CheckVersionRepository } from '../../monitor/tasks/check-version.repository.js';
import { HAS_ROWS } from '../../support/status.js';
import { Clock, DAY } from '../../support/time.js';
import { historyChart, MOST_POINTS } from '../rules/history.js';
import { asSeenBy, seesRows } from '../tasks/as-seen-by.js';
import { causeBars } from './cause-bars.js';

const CHARTED = { before: 30 * DAY, after: 7 * DAY };

/** What the results of an incident's rule show, as far as the visitor may see it. */
@Injectable()
export class IncidentEvidence {
  constructor(
    private readonly results: ResultRepository,
    private readonly versions: CheckVersionRepository,
    private readonly samples: SampleRepository,
    private readonly clock: Clock,
  ) {}

  async of(incident: IncidentRow, checkId: number, snapshot: ConfigSnapshot, visitor: Visitor): Promise<object> {
    const { config, access } = snapshot;
    const { label, openedAt, closedAt, rule } = incident;
    const task = config.tasks.get(String(incident.task));
    const span: [Date, Date] = [openedAt, closedAt ?? this.clock.now()];
    const latest = await this.results.lastInTrouble(checkId, label, span);
    // A fault that has only shrunk is not searched again.
    const searched =
      latest && (await this.results.lastInTrouble(checkId, label, span, { searchedIn: latest.windowStart }));
    const until = closedAt ? new Date(+closedAt + CHARTED.after) : undefined;
    const history = await this.results.series(checkId, label, new Date(+openedAt - CHARTED.before), MOST_POINTS, until);
    const chart = historyChart(
      history,
      { versions: await this.versions.findBy({ checkId }), incidents: [incident] },
      task?.checks.find(({ name }) => name === rule)?.kind.unit,
      task ? zoneOfScores(task, config.timezone) : config.timezone,
    );
    // Samples are those of the last run, which after the end belong to another incident.
    const sample =
      !closedAt && seesRows(visitor, access, checkId) ? await this.samples.findOneBy({ checkId, label }) : undefined;
    const causes = (searched && asSeenBy(visitor, access, searched, task).causes) ?? [];
    return {
      latest: latest && asSeenBy(visitor, access, latest, task),
      searched: searched && { windowStart: searched.windowStart, ranAt: searched.ranAt },
      isSearchedEarlier: searched?.id !== latest?.id,
      causes: searched && causes.map((cause) => causeBars(cause, searched)),
      hasWithheld: causes.some(({ withheld }) => withheld),
      // An empty table has a result only while it is empty.
      chart: rule !== HAS_ROWS && chart,
      sample: sample?.sample,
    };
  }
}
