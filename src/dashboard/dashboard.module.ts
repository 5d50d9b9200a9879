import { Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR } from '@nestjs/core';
import { AccessGuard } from '../auth/access.guard.js';
import { AccountsService } from '../auth/accounts.service.js';
import { AuditService } from '../auth/audit.service.js';
import { Throttle } from '../auth/throttle.js';
import { UsersService } from '../auth/users.service.js';
import { DefinitionsApi } from './definitions/definitions.api.js';
import { DefinitionQueries } from './definitions/definitions.queries.js';
import { EditorController } from './definitions/editor.controller.js';
import { ManagerController } from './definitions/manager.controller.js';
import { ImprovementController } from './improvement/improvement.controller.js';
import { ImprovementQueries } from './improvement/improvement.queries.js';
import { IncidentsApi } from './incidents/incidents.api.js';
import { IncidentsController } from './incidents/incidents.controller.js';
import { IncidentQueries } from './incidents/incidents.queries.js';
import { OverviewController } from './overview/overview.controller.js';
import { ProfileController } from './profiles/profile.controller.js';
import { RuleController } from './rules/rule.controller.js';
import { BackupApi } from './service/backup.api.js';
import { MetricsApi } from './service/metrics.api.js';
import { ApiDescription, ServiceApi } from './service/service.api.js';
import { StoreViewController } from './service/store-view.api.js';
import { FaultFilter, ReplyInterceptor } from './shell/replies.js';
import { Views } from './shell/views.js';
import { SignInController } from './sign-in/sign-in.controller.js';
import { DeliveryRequests } from './system/delivery-requests.js';
import { SystemController } from './system/system.controller.js';
import { SystemQueries } from './system/system.queries.js';
import { RunRequests } from './tasks/run-requests.js';
import { TaskController } from './tasks/task.controller.js';
import { TasksApi } from './tasks/tasks.api.js';
import { TaskQueries } from './tasks/tasks.queries.js';
import { UsersApi } from './users/users.api.js';
import { UsersController } from './users/users.controller.js';
import { ViolationsApi } from './violations/violations.api.js';
import { ViolationsController } from './violations/violations.controller.js';

const PAGES = [
  SignInController,
  OverviewController,
  TaskController,
  RuleController,
  ProfileController,
  IncidentsController,
  ViolationsController,
  ImprovementController,
  ManagerController,
  EditorController,
  SystemController,
  UsersController,
];
const API = [
  ServiceApi,
  MetricsApi,
  BackupApi,
  TasksApi,
  StoreViewController,
  IncidentsApi,
  ViolationsApi,
  DefinitionsApi,
  UsersApi,
];

@Module({
  controllers: [...PAGES, ...API],
  providers: [
    AccountsService,
    UsersService,
    AuditService,
    Throttle,
    Views,
    ImprovementQueries,
    DefinitionQueries,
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
