import { Controller, Get, Injectable, ServiceUnavailableException } from '@nestjs/common';
import { ApiTags, type OpenAPIObject } from '@nestjs/swagger';
import { Needs } from '../../auth/roles.js';
import { Health } from '../../monitor/worker/health.js';
import { Operation } from '../shell/operation.js';
import { Healthy } from './dto.js';

/** Filled in once the routes are known. */
@Injectable()
export class ApiDescription {
  describe!: () => OpenAPIObject;
}

@Controller()
@ApiTags('Service')
export class ServiceApi {
  constructor(
    private readonly health: Health,
    private readonly description: ApiDescription,
  ) {}

  @Get('healthz')
  @Needs('nobody')
  @Operation('Answers 200 while the scheduler is doing its rounds, and 503 otherwise. Needs no sign-in.', Healthy)
  healthz(): Healthy {
    // The cause may name a path or a host, and this answer is public.
    if (this.health.isStalled || this.health.fault)
      throw new ServiceUnavailableException("The scheduler is not finishing its rounds. See the daemon's log.");
    return { status: 'ok' };
  }

  @Get('api/openapi.json')
  @Operation('This description.', { mediaType: 'application/json' })
  openApi(): OpenAPIObject {
    return this.description.describe();
  }
}
