import { Module } from '@nestjs/common';
import { ViolationsModule } from '../violations/violations.module.js';
import { ConfigService } from './config.service.js';
import { DefinitionVersionRepository } from './definition-version.repository.js';
import { Replicas } from './replicas.js';
import { Shutdown } from './shutdown.js';
import { TableLister } from './table-lister.js';

const providers = [DefinitionVersionRepository, Shutdown, TableLister, Replicas, ConfigService];

@Module({ imports: [ViolationsModule], providers, exports: providers })
export class ConfigModule {}
