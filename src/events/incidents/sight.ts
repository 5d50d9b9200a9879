import type { Scope } from '../../store/scope.js';
import { Forbidden } from '../../support/errors.js';

/** What one person may know of, and may change. */
export interface Sight {
  seen: Scope;
  own: Scope;
  /** Where they may change a task as a whole: none of its rules is another team's. */
  whollyOwn: Scope;
  /** For text that names a task or a rule, perhaps as it was once called. */
  mayName(task: string, rule?: string): boolean;
}

export class OtherTeams extends Forbidden {
  constructor() {
    super("This belongs to another team. Only members of its owner's groups, and admins, see its rows or change it.");
  }
}

export const isWhollyOwn = (taskId: number, { whollyOwn }: Sight): boolean => whollyOwn.tasks?.includes(taskId) ?? true;

export function requireWhollyOwn(taskId: number, sight: Sight): void {
  if (!isWhollyOwn(taskId, sight)) throw new OtherTeams();
}
