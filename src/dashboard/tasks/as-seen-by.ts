import { may, type Visitor } from '../../auth/roles.js';
import type { Task } from '../../definitions/config.js';
import { publicCauses } from '../../definitions/segments.js';
import type { Cause } from '../../support/cause.js';

/** A segment's values are cells, which are for those who may see rows. */
export function asSeenBy<R extends { causes?: Cause[] | null }>(visitor: Visitor, result: R, task?: Task): R {
  return result.causes && !may(visitor, 'steward') ? { ...result, causes: publicCauses(result.causes, task) } : result;
}
