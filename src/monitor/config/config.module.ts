import { Module } from '@nestjs/common';
import { ViolationsModule } from '../violations/violations.module.js';
import { ConfigService } from './config.service.js';
import { DefinitionVersionRepository } from './definition-version.repository.js';
import { Replicas } from './replicas.js';

const providers = [DefinitionVersionRepository, Replicas, ConfigService];

@Module({ imports: [ViolationsModule], providers, exports: providers })
export class ConfigModule {}
