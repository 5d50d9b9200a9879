import type { Task } from './config.js';

/** A task of the config, with the stable ids that the store has given its names. */
export interface RegisteredTask {
  id: number;
  task: Task;
  /** The built-in checks too. */
  checks: ReadonlyMap<string, { id: number; version: number }>;
}

/** For a rule that the task is known to have, as that of one of its own results. */
export function registeredCheck({ task, checks }: RegisteredTask, rule: string): { id: number; version: number } {
  const check = checks.get(rule);
  if (!check) throw new Error(`The check ${rule} of ${task.name} is not registered`);
  return check;
}

export const checkIdsOf = ({ checks }: RegisteredTask): number[] => [...checks.values()].map(({ id }) => id);
