import { Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR } from '@nestjs/core';
import { Accounts } from './access/accounts.js';
import { AccessGuard } from './access/guard.js';
import { Throttle } from './access/throttle.js';
import { BackupApi } from './api/backup.controller.js';
import { MetricsApi } from './api/metrics.controller.js';
import { DeliveryRequests } from './delivery-requests.js';
import { IncidentsController } from './pages/incidents/incidents.controller.js';
import { SystemController } from './pages/system/system.controller.js';
import { ViolationsController } from './pages/violations/violations.controller.js';
import { IncidentQueries } from './queries/incidents.js';
import { SystemQueries } from './queries/system.js';
import { ApiDescription, ServiceApi } from './api/service.controller.js';
import { TasksApi } from './api/tasks.controller.js';
import { OverviewController } from './pages/overview/overview.controller.js';
import { RuleController } from './pages/rule/rule.controller.js';
import { SignInController } from './pages/sign-in/sign-in.controller.js';
import { TaskController } from './pages/task/task.controller.js';
import { TaskQueries } from './queries/tasks.js';
import { RunRequests } from './run-requests.js';
import { FaultFilter, ReplyInterceptor } from './views/replies.js';
import { Views } from './views/views.js';
import { ProfileController } from './pages/profile/profile.controller.js';

const PAGES = [
  SignInController,
  OverviewController,
  TaskController,
  RuleController,
  ProfileController,
  IncidentsController,
  ViolationsController,
  SystemController,
];
const API = [ServiceApi, MetricsApi, BackupApi, TasksApi];

@Module({
  controllers: [...PAGES, ...API],
  providers: [
    Accounts,
    Throttle,
    Views,
    TaskQueries,
    IncidentQueries,
    SystemQueries,
    RunRequests,
    DeliveryRequests,
    ApiDescription,
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_INTERCEPTOR, useClass: ReplyInterceptor },
    { provide: APP_FILTER, useClass: FaultFilter },
  ],
})
export class DashboardModule {}
