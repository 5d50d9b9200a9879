import { may, type Visitor } from '../../auth/roles.js';
import type { Task } from '../../definitions/config.js';
import { publicCauses } from '../../definitions/segments.js';
import { Access } from '../../monitor/config/access/access.js';
import { StoredResult } from '../../monitor/results/entities.js';

export const seesRows = (visitor: Visitor, access: Access, checkId: number): boolean =>
  may(visitor, 'steward') && access.ofCheck(checkId) === 'full';

/** A segment's values are cells, which are for those who may see rows. Another team gets none, and no SQL that may quote one. */
export function asSeenBy<R extends StoredResult>(visitor: Visitor, access: Access, result: R, task?: Task): R {
  if (seesRows(visitor, access, result.checkId)) return result;
  const isOwn = access.ofCheck(result.checkId) === 'full';
  return {
    ...result,
    causes: result.causes && publicCauses(result.causes, isOwn ? task : undefined),
    rowsSql: isOwn ? result.rowsSql : null,
  };
}
