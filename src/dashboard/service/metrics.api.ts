import { Controller, Get, Header } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { In } from 'typeorm';
import { DeliveryRepository } from '../../events/deliveries/delivery.repository.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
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
  private readonly registry = new Registry();

  /** Most gauges read the store, so every replica reports the same. */
  constructor(
    tasks: TaskRepository,
    results: ResultRepository,
    incidents: IncidentRepository,
    runs: RunRepository,
    deliveries: DeliveryRepository,
    worker: Worker,
    health: Health,
  ) {
    collectDefaultMetrics({ register: this.registry });
    const lastRuns = (): Promise<Sample[]> => tasks.lastRuns();
    const lastResults = (): Promise<Sample[]> => results.ofLastRuns();
    this.gauge('task_status', 'The status of the last run, as a label.', ['task', 'status'], lastRuns, () => 1);
    this.gauge(
      'task_last_run_timestamp_seconds',
      'When the last run finished.',
      ['task'],
      lastRuns,
      (run) => run.finished,
    );
    this.gauge('task_last_run_duration_seconds', 'How long it took.', ['task'], lastRuns, (run) => run.took);
    this.gauge('rule_score', 'From 0 to 100, in the last run.', ['task', 'rule'], lastResults, (rule) => rule.score);
    this.gauge('rule_failed_rows', 'In the last run.', ['task', 'rule'], lastResults, (rule) => rule.failed);
    this.gauge('incidents_open', 'Open incidents.', ['status'], () => incidents.openByStatus());
    this.gauge('runs_unfinished', 'Runs that are queued or running.', [], async () => [
      { value: await runs.countBy({ state: In(['queued', 'running']) }) },
    ]);
    this.gauge('deliveries', 'Deliveries that have not gone through.', ['action', 'state'], () =>
      deliveries.undeliveredCounts(),
    );
    this.gauge('scheduler_last_round_timestamp_seconds', 'When this daemon last finished a round.', [], async () => [
      { value: (worker.lastTick?.getTime() ?? 0) / 1000 },
    ]);
    this.gauge('config_rejected', '1 while the config on disk is not the one in use.', [], async () => [
      { value: health.rejection ? 1 : 0 },
    ]);
  }

  @Get('metrics')
  @Header('Content-Type', Registry.PROMETHEUS_CONTENT_TYPE)
  @Operation('Metrics for Prometheus.', { mediaType: 'text/plain' })
  metrics(): Promise<string> {
    return this.registry.metrics();
  }

  private gauge(
    name: string,
    help: string,
    labelNames: string[],
    read: () => Promise<Sample[]>,
    valueOf = ({ value }: Sample): unknown => value,
  ): void {
    new Gauge({
      name: `assay_${name}`,
      help,
      labelNames,
      registers: [this.registry],
      async collect() {
        const samples = (await read()).filter((sample) => valueOf(sample) !== null);
        this.reset();
        for (const sample of samples)
          this.labels(...labelNames.map((label) => String(sample[label]))).set(Number(valueOf(sample)));
      },
    });
  }
}
