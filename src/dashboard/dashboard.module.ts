import { Module } from '@nestjs/common';
import { APP_FILTER, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import { AuthModule } from '../auth/auth.module.js';
import { DeliveriesModule } from '../events/deliveries/deliveries.module.js';
import { IncidentsModule } from '../events/incidents/incidents.module.js';
import { AuthoringModule } from '../monitor/authoring/authoring.module.js';
import { ConfigModule } from '../monitor/config/config.module.js';
import { ResultsModule } from '../monitor/results/results.module.js';
import { RunsModule } from '../monitor/runs/runs.module.js';
import { TasksModule } from '../monitor/tasks/tasks.module.js';
import { ViolationsModule } from '../monitor/violations/violations.module.js';
import { WorkerModule } from '../monitor/worker/worker.module.js';
import { ClustersApi } from './clusters/clusters.api.js';
import { ClustersController } from './clusters/clusters.controller.js';
import { CoverageController } from './coverage/coverage.controller.js';
import { BulkController } from './definitions/bulk.controller.js';
import { DefinitionsApi } from './definitions/definitions.api.js';
import { EditorPages } from './definitions/editor-pages.js';
import { EditorController } from './definitions/editor.controller.js';
import { ManagerController } from './definitions/manager.controller.js';
import { ImprovementApi } from './improvement/improvement.api.js';
import { ImprovementController } from './improvement/improvement.controller.js';
import { ImprovementQueries } from './improvement/improvement.queries.js';
import { IncidentEvidence } from './incidents/evidence.queries.js';
import { IncidentsApi } from './incidents/incidents.api.js';
import { IncidentsController } from './incidents/incidents.controller.js';
import { RecentChanges } from './incidents/recent-changes.queries.js';
import { OverviewController } from './overview/overview.controller.js';
import { ProfileController } from './profiles/profile.controller.js';
import { ProfilesApi } from './profiles/profiles.api.js';
import { ExpectedMarks } from './rules/expected-marks.js';
import { RuleController } from './rules/rule.controller.js';
import { SearchController } from './search/search.controller.js';
import { BackupApi } from './service/backup.api.js';
import { MetricsApi } from './service/metrics.api.js';
import { ApiDescription, ServiceApi } from './service/service.api.js';
import { StoreViewController } from './service/store-view.api.js';
import { FaultFilter } from './shell/fault.filter.js';
import { ReplyInterceptor } from './shell/replies.js';
import { RequestPipe } from './shell/request.js';
import { ScoreCards } from './shell/score-card.js';
import { Views } from './shell/views.js';
import { OidcController } from './sign-in/oidc.controller.js';
import { SignInController } from './sign-in/sign-in.controller.js';
import { DeliveryRequests } from './system/delivery-requests.js';
import { SystemApi } from './system/system.api.js';
import { SystemController } from './system/system.controller.js';
import { SystemQueries } from './system/system.queries.js';
import { LineageQueries } from './tasks/lineage.queries.js';
import { RunRequests } from './tasks/run-requests.js';
import { TaskController } from './tasks/task.controller.js';
import { TasksApi } from './tasks/tasks.api.js';
import { TaskQueries } from './tasks/tasks.queries.js';
import { WindowQueries } from './tasks/windows.queries.js';
import { AuditQueries } from './users/audit.queries.js';
import { UsersApi } from './users/users.api.js';
import { UsersController } from './users/users.controller.js';
import { DecisionsController } from './violations/decisions.controller.js';
import { RepairApi, RepairController } from './violations/repair.controller.js';
import { RepairDownloads } from './violations/repair-downloads.js';
import { ViolationsApi } from './violations/violations.api.js';
import { ViolationsController } from './violations/violations.controller.js';

const PAGES = [
  SignInController,
  OidcController,
  OverviewController,
  SearchController,
  TaskController,
  RuleController,
  ProfileController,
  IncidentsController,
  ViolationsController,
  ClustersController,
  DecisionsController,
  RepairController,
  ImprovementController,
  CoverageController,
  ManagerController,
  BulkController,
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
  SystemApi,
  ProfilesApi,
  ImprovementApi,
  ViolationsApi,
  ClustersApi,
  RepairApi,
  DefinitionsApi,
  UsersApi,
];

@Module({
  imports: [
    IncidentsModule,
    DeliveriesModule,
    TasksModule,
    ResultsModule,
    ViolationsModule,
    ConfigModule,
    RunsModule,
    AuthoringModule,
    WorkerModule,
    AuthModule,
  ],
  controllers: [...PAGES, ...API],
  providers: [
    ScoreCards,
    WindowQueries,
    EditorPages,
    LineageQueries,
    IncidentEvidence,
    RecentChanges,
    Views,
    ImprovementQueries,
    TaskQueries,
    SystemQueries,
    AuditQueries,
    RunRequests,
    ExpectedMarks,
    DeliveryRequests,
    RepairDownloads,
    ApiDescription,
    { provide: APP_PIPE, useClass: RequestPipe },
    { provide: APP_INTERCEPTOR, useClass: ReplyInterceptor },
    { provide: APP_FILTER, useClass: FaultFilter },
  ],
})
export class DashboardModule {}
