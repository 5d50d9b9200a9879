import { Module } from '@nestjs/common';
import { ConfigModule } from '../config/config.module.js';
import { TasksModule } from '../tasks/tasks.module.js';
import { ViolationsModule } from '../violations/violations.module.js';
import { Executor } from './executor.js';
import { RunQueue } from './run-queue.js';
import { RunRepository } from './run.repository.js';
import { Scheduler } from './scheduler.js';

@Module({
  imports: [TasksModule, ViolationsModule, ConfigModule],
  providers: [RunRepository, Executor, RunQueue, Scheduler],
  exports: [RunRepository, RunQueue, Scheduler],
})
export class RunsModule {}
