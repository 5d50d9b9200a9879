import { Module } from '@nestjs/common';
import { IncidentEntryRepository } from './incident-entry.repository.js';
import { IncidentRepository } from './incident.repository.js';
import { IncidentsService } from './incidents.service.js';
import { SilenceRepository } from './silence.repository.js';

@Module({
  providers: [IncidentRepository, IncidentEntryRepository, SilenceRepository, IncidentsService],
  exports: [IncidentRepository, IncidentsService],
})
export class IncidentsModule {}
