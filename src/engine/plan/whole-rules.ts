import { readsByDate, hasDatedTable } from '../../definitions/bind/dated.js';
import { type Task, type Check, usesWindow } from '../../definitions/config.js';
import { WELL_FORMED } from '../../support/status.js';

/** The rules of a task with a window that find the same whichever window is due. */
export function wholeRulesOf(task: Task, isDated = false): Set<string> {
  if (!task.options.window && !isDated) return new Set();
  const followsDate = (check: Check): boolean => isDated && !check.kind.judgesPresent && readsByDate(task, [check]);
  const whole = task.checks.filter((check) => !usesWindow(check) && !followsDate(check)).map(({ name }) => name);
  return new Set(isDated && hasDatedTable({ ...task, checks: [] }) ? whole : [...whole, WELL_FORMED]);
}
