import { Controller, Get, Header } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { ConfigService } from '../../monitor/config/config.service.js';
import { Worker } from '../../monitor/worker/worker.js';
import { select } from '../../store/sql.js';
import { Store } from '../../store/store.js';

const LAST_RUNS = 'tasks t join runs r on r.id = t.last_run_id';
const LAST_RESULTS = `${LAST_RUNS} join results x on x.run_id = r.id join checks c on c.id = x.check_id where not t.retired and not c.retired`;

/** Each query gives the labels and `value`. They read the store, so every replica reports the same. */
const FROM_STORE: [name: string, help: string, labels: string[], sql: string][] = [
  [
    'task_status',
    'The status of the last run, as a label.',
    ['task', 'status'],
    `select t.name as task, r.status, 1 as value from ${LAST_RUNS} where not t.retired`,
  ],
  [
    'task_last_run_timestamp_seconds',
    'When the last run finished.',
    ['task'],
    `select t.name as task, extract(epoch from r.finished_at) as value from ${LAST_RUNS} where not t.retired`,
  ],
  [
    'task_last_run_duration_seconds',
    'How long it took.',
    ['task'],
    `select t.name as task, extract(epoch from r.finished_at - r.started_at) as value from ${LAST_RUNS} where not t.retired`,
  ],
  [
    'rule_score',
    'From 0 to 100, in the last run.',
    ['task', 'rule'],
    `select t.name as task, c.name as rule, avg(x.score) as value from ${LAST_RESULTS} group by 1, 2`,
  ],
  [
    'rule_failed_rows',
    'In the last run.',
    ['task', 'rule'],
    `select t.name as task, c.name as rule, sum(x.failed) as value from ${LAST_RESULTS} group by 1, 2`,
  ],
  [
    'incidents_open',
    'Open incidents.',
    ['status'],
    "select s as status, count(id) as value from unnest('{warn,fail,error}'::text[]) s left join incidents on status = s and closed_at is null and opened_at is not null group by 1",
  ],
  [
    'runs_unfinished',
    'Runs that are queued or running.',
    [],
    "select count(*) as value from runs where state in ('queued', 'running')",
  ],
  [
    'deliveries',
    'Deliveries that have not gone through.',
    ['action', 'state'],
    "select action, state, count(*) as value from deliveries where state <> 'sent' and state <> 'dismissed' group by 1, 2",
  ],
];

@Controller()
@ApiTags('Service')
export class MetricsApi {
  private readonly registry = new Registry();

  constructor({ db }: Store, worker: Worker, live: ConfigService) {
    collectDefaultMetrics({ register: this.registry });
    const gauge = (
      name: string,
      help: string,
      labelNames: string[],
      read: () => Promise<Record<string, string | number | null>[]>,
    ): Gauge =>
      new Gauge({
        name: `assay_${name}`,
        help,
        labelNames,
        registers: [this.registry],
        async collect() {
          const rows = await read();
          this.reset();
          for (const { value, ...labels } of rows)
            if (value !== null) this.set(labels as Record<string, string>, Number(value));
        },
      });
    for (const [name, help, labels, sql] of FROM_STORE) gauge(name, help, labels, () => select(db, sql));
    gauge('scheduler_last_round_timestamp_seconds', 'When this daemon last finished a round.', [], async () => [
      { value: (worker.lastTick?.getTime() ?? 0) / 1000 },
    ]);
    gauge('config_rejected', '1 while the config on disk is not the one in use.', [], async () => [
      { value: live.rejection ? 1 : 0 },
    ]);
  }

  @Get('metrics')
  @Header('Content-Type', Registry.PROMETHEUS_CONTENT_TYPE)
  @ApiOperation({ summary: 'Metrics for Prometheus.' })
  metrics(): Promise<string> {
    return this.registry.metrics();
  }
}
