import { Module } from '@nestjs/common';
import { ConfigModule } from '../config/config.module.js';
import { ResultsModule } from '../results/results.module.js';
import { TasksModule } from '../tasks/tasks.module.js';
import { CatalogueService } from './catalogue.service.js';
import { CoverageService } from './coverage.service.js';
import { DefinitionEditsService } from './definition-edits.service.js';
import { DefinitionsService } from './definitions.service.js';
import { ProfilesService } from './profiles.service.js';
import { TrialsService } from './trials.service.js';

const providers = [
  CatalogueService,
  CoverageService,
  DefinitionsService,
  DefinitionEditsService,
  ProfilesService,
  TrialsService,
];

@Module({ imports: [TasksModule, ResultsModule, ConfigModule], providers, exports: providers })
export class AuthoringModule {}
