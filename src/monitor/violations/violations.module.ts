import { Module } from '@nestjs/common';
import { ClustersService } from './clusters.service.js';
import { DistinctionRepository } from './distinction.repository.js';
import { LedgerChangeRepository } from './ledger-change.repository.js';
import { LedgerChanges } from './ledger-changes.js';
import { LedgerRepository } from './ledger.repository.js';
import { ViolationRepository } from './violation.repository.js';
import { ViolationsService } from './violations.service.js';

@Module({
  providers: [
    ViolationRepository,
    LedgerRepository,
    LedgerChangeRepository,
    LedgerChanges,
    ViolationsService,
    DistinctionRepository,
    ClustersService,
  ],
  exports: [
    DistinctionRepository,
    ClustersService,
    ViolationRepository,
    LedgerRepository,
    LedgerChanges,
    ViolationsService,
  ],
})
export class ViolationsModule {}
