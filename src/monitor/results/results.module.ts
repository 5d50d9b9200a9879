import { Module } from '@nestjs/common';
import { CheckDayRepository } from './check-day.repository.js';
import { ProfileRepository } from './profile.repository.js';
import { ResultRepository } from './result.repository.js';
import { SampleRepository } from './sample.repository.js';
import { TaskDayRepository } from './task-day.repository.js';

const providers = [ResultRepository, SampleRepository, CheckDayRepository, TaskDayRepository, ProfileRepository];

@Module({ providers, exports: providers })
export class ResultsModule {}
