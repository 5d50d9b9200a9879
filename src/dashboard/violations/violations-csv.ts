import type { ViolationFilter } from '../../monitor/violations/violation.repository.js';
import type { ViolationsService } from '../../monitor/violations/violations.service.js';
import { csvLines } from '../../support/csv.js';
import { UserError } from '../../support/errors.js';
import { type Fields, textOf } from '../../support/input.js';
import { filterOf } from '../shell/paging.js';

export function violationFilter(fields: Fields): ViolationFilter {
  return {
    task: filterOf(fields.task),
    rule: filterOf(fields.rule),
    state: filterOf(fields.state),
    assignee: filterOf(fields.assignee),
    search: filterOf(fields.search),
  };
}

/** The ticked rows or, if `all` is set, every row that matches the filter. */
export function chosenViolations(fields: Fields): ViolationFilter {
  if (fields.all) return violationFilter(fields);
  const ids = [fields.ids]
    .flat()
    .map(textOf)
    .filter((id) => /^\d{1,15}$/.test(id))
    .map(Number);
  if (!ids.length) throw new UserError('Choose some rows, or all that match the filter.');
  return { ids };
}

const inWords = (cells: Record<string, string | null>): string =>
  Object.entries(cells)
    .map(([name, value]) => `${name}: ${value ?? ''}`)
    .join('; ');

export async function* violationsCsv(violations: ViolationsService, filter: ViolationFilter): AsyncGenerator<string> {
  yield csvLines([
    [
      'task',
      'rule',
      'group',
      'key',
      'state',
      'fields',
      'proposed',
      'first_seen',
      'last_seen',
      'fixed_at',
      'accepted_until',
      'accepted_by',
      'reason',
      'assignee',
    ],
  ]);
  for await (const batch of violations.all(filter)) {
    yield csvLines(
      batch.map(
        ({
          task,
          rule,
          group,
          key,
          state,
          fields: { _proposed: proposed, ...fields },
          firstSeen,
          lastSeen,
          fixedAt,
          acceptedUntil,
          acceptedBy,
          reason,
          assignee,
        }) => [
          ...[task, rule, group, Object.values(key).join(', '), state, inWords(fields), proposed],
          ...[firstSeen, lastSeen, fixedAt, acceptedUntil].map((time) => time?.toISOString()),
          ...[acceptedBy, reason, assignee],
        ],
      ),
    );
  }
}
