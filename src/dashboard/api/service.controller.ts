import { Controller, Get, Injectable, ServiceUnavailableException } from '@nestjs/common';
import { ApiOperation, ApiTags, type OpenAPIObject } from '@nestjs/swagger';
import { Health } from '../../monitor/health.js';
import { Needs } from '../access/roles.js';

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
  @ApiOperation({
    summary: 'Answers 200 while the scheduler is doing its rounds, and 503 otherwise. Needs no sign-in.',
  })
  healthz(): { status: 'ok' } {
    if (this.health.isStalled)
      throw new ServiceUnavailableException('The scheduler has not finished a round for over a minute.');
    return { status: 'ok' };
  }

  @Get('api/openapi.json')
  @ApiOperation({ summary: 'This description.' })
  openApi(): OpenAPIObject {
    return this.description.describe();
  }
}
