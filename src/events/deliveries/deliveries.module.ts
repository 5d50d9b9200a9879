import { Module } from '@nestjs/common';
import { IncidentsModule } from '../incidents/incidents.module.js';
import { DeliveryRepository } from './delivery.repository.js';
import { HearingRepository } from './hearing.repository.js';
import { Outbox } from './outbox.js';
import { Sender } from './sender.js';

const providers = [DeliveryRepository, HearingRepository, Sender, Outbox];

@Module({ imports: [IncidentsModule], providers, exports: providers })
export class DeliveriesModule {}
