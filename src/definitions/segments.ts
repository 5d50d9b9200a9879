import { isDerived } from '../fields/bindings.js';
import { looseName } from '../fields/columns.js';
import { disclosed, type Cause } from '../support/cause.js';
import type { Task } from './config.js';

/** Causes as a message or a viewer gets them: with the values of the task's `segments`, and only the names of other columns. */
export function publicCauses(causes: Cause[], task?: Task): Cause[] {
  const { segments = [], bind = {}, window } = task?.options ?? {};
  const columnOf = (field: string): string => looseName((Object.hasOwn(bind, field) && bind[field]?.column) || field);
  // A field that SQL makes or that is a part, perhaps to be coarser, does not stand for the column of the same name.
  const isListed = ({ derived = [] }: Cause, column: string): boolean =>
    segments.some((field) =>
      Object.hasOwn(bind, field) && isDerived(bind[field])
        ? column === field && derived.includes(field)
        : looseName(column) === columnOf(field),
    );
  // Every message names its window, so a time in the window's own column gives nothing away.
  const isWindow = ({ sinceColumn }: Cause, column: string): boolean =>
    !!window && column === sinceColumn && looseName(column) === columnOf(window.field);
  return causes.map((cause) => disclosed(cause, (column) => isListed(cause, column) || isWindow(cause, column)));
}
