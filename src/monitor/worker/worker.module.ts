import { Module } from '@nestjs/common';
import { DeliveriesModule } from '../../events/deliveries/deliveries.module.js';
import { AuthoringModule } from '../authoring/authoring.module.js';
import { ConfigModule } from '../config/config.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { ViolationsModule } from '../violations/violations.module.js';
import { Digest } from './digest.js';
import { Health } from './health.js';
import { Maintenance } from './maintenance.js';
import { Retention } from './retention.js';
import { Worker } from './worker.js';

@Module({
  imports: [DeliveriesModule, ViolationsModule, ConfigModule, RunsModule, AuthoringModule],
  providers: [Digest, Retention, Maintenance, Worker, Health],
  exports: [Worker, Health],
})
export class WorkerModule {}
