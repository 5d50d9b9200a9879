import { Controller, Get, Header } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { Snapshot } from '../../auth/roles.js';
import { DeliveryRepository } from '../../events/deliveries/delivery.repository.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { ResultRepository } from '../../monitor/results/result.repository.js';
import { RunRepository } from '../../monitor/runs/run.repository.js';
import { TaskRepository } from '../../monitor/tasks/task.repository.js';
import { Health } from '../../monitor/worker/health.js';
import { Worker } from '../../monitor/worker/worker.js';
import { Operation } from '../shell/operation.js';

type Sample = Record<string, string | number | null>;

@Controller()
@ApiTags('Service')
export class MetricsApi {
  private readonly ofProcess = new Registry();

  constructor(
    private readonly tasks: TaskRepository,
    private readonly results: ResultRepository,
    private readonly incidents: IncidentRepository,
    private readonly runs: RunRepository,
    private readonly deliveries: DeliveryRepository,
    private readonly worker: Worker,
    private readonly health: Health,
  ) {
    collectDefaultMetrics({ register: this.ofProcess });
  }

  /** Most gauges read the store, so every replica reports the same. */
  @Get('metrics')
  @Header('Content-Type', Registry.PROMETHEUS_CONTENT_TYPE)
  @Operation('Metrics for Prometheus.', { mediaType: 'text/plain' })
  async metrics(@Snapshot() { access: { seen } }: ConfigSnapshot): Promise<string> {
    const registry = Registry.merge([this.ofProcess]);
    const gauge = (
      name: string,
      help: string,
      labelNames: string[],
      samples: Sample[],
      valueOf = ({ value }: Sample): unknown => value,
    ): void => {
      const own = new Gauge({ name: `assay_${name}`, help, labelNames, registers: [registry] });
      for (const sample of samples.filter((one) => valueOf(one) !== null))
        own.labels(...labelNames.map((label) => String(sample[label]))).set(Number(valueOf(sample)));
    };
    const [lastRuns, lastResults] = [await this.tasks.lastRuns(seen), await this.results.ofLastRuns(seen)];
    gauge('task_status', 'The status of the last run, as a label.', ['task', 'status'], lastRuns, () => 1);
    gauge('task_last_run_timestamp_seconds', 'When the last run finished.', ['task'], lastRuns, (run) => run.finished);
    gauge('task_last_run_duration_seconds', 'How long it took.', ['task'], lastRuns, (run) => run.took);
    gauge('rule_score', 'From 0 to 100, in the last run.', ['task', 'rule'], lastResults, (rule) => rule.score);
    gauge('rule_failed_rows', 'In the last run.', ['task', 'rule'], lastResults, (rule) => rule.failed);
    gauge('incidents_open', 'Open incidents.', ['status'], await this.incidents.openByStatus(seen));
    gauge(
      'runs_unfinished',
      'Runs that are queued or running.',
      [],
      [{ value: await this.runs.countUnfinished(seen) }],
    );
    gauge(
      'deliveries',
      'Deliveries that have not gone through.',
      ['action', 'state'],
      await this.deliveries.undeliveredCounts(seen),
    );
    gauge(
      'scheduler_last_round_timestamp_seconds',
      'When this daemon last finished a round.',
      [],
      [{ value: (this.worker.lastTick?.getTime() ?? 0) / 1000 }],
    );
    gauge(
      'config_rejected',
      '1 while the config on disk is not the one in use.',
      [],
      [{ value: this.health.rejection ? 1 : 0 }],
    );
    return registry.metrics();
  }
}
