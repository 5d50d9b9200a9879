import type { Config } from '../../definitions/config.js';
import type { Evaluation } from '../../engine/result.js';
import type { RunContext } from '../../events/incidents/observe.js';
import type { Coverage } from './coverage.js';
import { Run } from './entities.js';

export interface FinishedRun extends RunContext {
  run: Run;
  config: Config;
  evaluations: Evaluation[];
  coverage: Coverage;
  now: Date;
}
