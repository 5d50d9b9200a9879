import { Injectable } from '@nestjs/common';
import { Access, requireFull } from '../../monitor/config/access/access.js';
import { NO_SUCH_FAILURE, ResultRepository } from '../../monitor/results/result.repository.js';

/** Marks failed results as expected, for those who may. */
@Injectable()
export class ExpectedMarks {
  constructor(private readonly results: ResultRepository) {}

  async set(id: number, isExpected: boolean, access: Access): Promise<void> {
    const result = await this.results.findOne({ select: { id: true, checkId: true }, where: { id } });
    requireFull(result ? access.ofCheck(result.checkId) : 'none', NO_SUCH_FAILURE);
    await this.results.markExpected(id, isExpected);
  }
}
