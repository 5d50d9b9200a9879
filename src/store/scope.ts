/** The part of the store that a query may read or change. */
export interface Scope {
  /** Null for all. A task that is registered later is not among them. */
  tasks: number[] | null;
  /** Checks of those tasks that are left out all the same. */
  barredChecks: number[];
  /** Sources whose outages are left out. */
  barredSources: string[];
  barredActions: string[];
}

export const WHOLE_STORE: Scope = { tasks: null, barredChecks: [], barredSources: [], barredActions: [] };

/** In SQL: that the check with this alias is within the `tasks` and `barredChecks` that these parameters hold. */
export const isCheckWithin = (check: string, tasks: string, barred: string): string =>
  `(${tasks}::int[] is null or (${check}.task_id = any(${tasks}) and ${check}.id <> all(${barred}::int[])))`;
