import { Injectable } from '@nestjs/common';
import { AuditRepository } from '../../auth/audit.repository.js';
import type { Paged } from '../shell/dto.js';
import { paged } from '../shell/paging.js';
import { sentenceOf, thingOf } from './audit-wording.js';
import type { AuditAnswer, AuditQuery } from './dto.js';

@Injectable()
export class AuditQueries {
  constructor(private readonly audit: AuditRepository) {}

  async entries(query: AuditQuery): Promise<Paged<AuditAnswer>> {
    const { actor, thing, name } = query;
    const actions = thing ? (await this.audit.all('action')).filter((one) => thingOf(one) === thing) : undefined;
    return paged(query, async (limit, offset) => {
      const entries = await this.audit.newest({ actor, actions, name }, limit, offset);
      return entries.map((entry) => ({ ...entry, sentence: sentenceOf(entry) }));
    });
  }

  actors(): Promise<string[]> {
    return this.audit.all('actor');
  }
}
