import type { RunReport } from '../engine/result.js';
import { withGroup } from '../support/wording.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const ELEMENTS = { fail: 'failure', error: 'error', skip: 'skipped' };

// XML has no way to write most control characters.
const escaped = (text: string): string =>
  text.toWellFormed().replace(/[&<>"\p{Cc}\ufffe\uffff]/gu, (character) => ENTITIES[character] ?? ' ');

/** A suite for each run and a case for each result. A warning passes, with its message as output. */
export function junitOf(runs: RunReport[]): string {
  const counts = (results: RunReport['results']): string => {
    const count = (status: string): number => results.filter((result) => result.status === status).length;
    return `tests="${results.length}" failures="${count('fail')}" errors="${count('error')}" skipped="${count('skip')}"`;
  };
  const suites = runs.flatMap(({ task, window, results }) => [
    `  <testsuite name="${escaped(window ? `${task} ${window}` : task)}" ${counts(results)}>`,
    ...results.map(({ rule, group, status, message }) => {
      const body =
        status === 'pass' || status === 'warn'
          ? `<system-out>${status}: ${escaped(message)}</system-out>`
          : `<${ELEMENTS[status]} message="${escaped(message)}"/>`;
      return `    <testcase classname="${escaped(task)}" name="${escaped(withGroup({ rule, group }))}">${body}</testcase>`;
    }),
    '  </testsuite>',
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="assay" ${counts(runs.flatMap(({ results }) => results))}>`,
    ...suites,
    '</testsuites>',
    '',
  ].join('\n');
}
