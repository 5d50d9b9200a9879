import { Module } from '@nestjs/common';
import { CatalogueRepository } from './catalogue.repository.js';
import { CheckVersionRepository } from './check-version.repository.js';
import { CheckRepository } from './check.repository.js';
import { TaskWindowRepository } from './task-window.repository.js';
import { TaskRepository } from './task.repository.js';

const providers = [TaskRepository, TaskWindowRepository, CheckRepository, CheckVersionRepository, CatalogueRepository];

@Module({ providers, exports: providers })
export class TasksModule {}
