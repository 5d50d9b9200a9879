import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Needs } from '../../auth/roles.js';
import type { EarlierFault } from '../../engine/judge/earlier.js';
import {
  StoreReader,
  type BaselineRequest,
  type CheckPast,
  type FaultsRequest,
  type ChunkRequest,
  type LastBaseline,
  type LedgerWithExceptions,
  type Names,
  type PastRequest,
  type StoreBasics,
} from '../../monitor/runs/store-reader.js';
import type { Progress } from '../../monitor/tasks/entities.js';
import { Store } from '../../store/store.js';
import { Clock } from '../../support/time.js';
import { Operation } from '../shell/operation.js';
import {
  BaselineAnswer,
  BasicsAnswer,
  ChunkAnswer,
  PastAnswer,
  CommandQuery,
  ExceptionsAnswer,
  FaultAnswer,
  ProgressAnswer,
} from './dto.js';

/** How commands read an embedded store that this daemon holds. The answers change with the version. */
@Controller('api/store')
@ApiTags('For the command line')
@Needs('admin')
export class StoreViewController {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  @Get('basics')
  @Operation("The dashboard's definitions, the tables that patterns have matched, and the key of masks.", BasicsAnswer)
  basics(): Promise<StoreBasics> {
    return this.reader.basics();
  }

  @Get('past')
  @Operation('What a rule remembers.', PastAnswer)
  past(@Query() query: CommandQuery): Promise<CheckPast> {
    const request = query.request as PastRequest;
    const { before, until, groupsBefore } = request;
    const times = {
      before: new Date(before),
      until: new Date(until),
      groupsBefore: groupsBefore && new Date(groupsBefore),
    };
    return this.reader.past({ ...request, ...times });
  }

  @Get('exceptions')
  @Operation("The ledgers of a task's rules in which rows were accepted, or told apart.", [ExceptionsAnswer])
  exceptions(@Query() query: CommandQuery): Promise<LedgerWithExceptions[]> {
    return this.reader.exceptions(query.request as Names);
  }

  @Get('faults')
  @Operation("What was wrong with a task's windows, and which were marked as expected.", [FaultAnswer])
  faults(@Query() query: CommandQuery): Promise<EarlierFault[]> {
    const { task, from, to } = query.request as FaultsRequest;
    return this.reader.faults({ task, from: new Date(from), to: new Date(to) });
  }

  @Get('progress')
  @Operation('How far a task with a window has got.', ProgressAnswer)
  progress(@Query() query: CommandQuery): Promise<Progress> {
    return this.reader.progress(query.request as Names);
  }

  @Get('baseline')
  @Operation("The chunks that hold the keys and hashes of a rule's last good run.", BaselineAnswer)
  baseline(@Query() query: CommandQuery): Promise<LastBaseline> {
    return this.reader.baseline(query.request as BaselineRequest);
  }

  @Get('chunk')
  @Operation('One chunk of a baseline.', ChunkAnswer)
  async chunk(@Query() query: CommandQuery): Promise<ChunkAnswer> {
    return { base64: (await this.reader.chunk(query.request as ChunkRequest)).toString('base64') };
  }

  private get reader(): StoreReader {
    return new StoreReader(this.store.db, this.clock.now());
  }
}
