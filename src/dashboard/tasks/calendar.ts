import { DateTime } from 'luxon';
import type { TaskWindow } from '../../monitor/tasks/entities.js';
import { groupBy } from '../../support/collections.js';
import type { Status } from '../../support/status.js';
import { plural, windowInWords } from '../../support/wording.js';
import { type WindowState, WindowRow, WINDOW_STATES } from './dto.js';

const STATES: Record<Status, WindowState> = {
  pass: 'passed',
  warn: 'warned',
  fail: 'failed',
  error: 'error',
  skip: 'skipped',
};

const WORDS: Record<WindowState, string> = {
  passed: 'Passed',
  warned: 'Warning',
  failed: 'Failed',
  error: 'Could not be checked',
  empty: 'Empty',
  skipped: 'Nothing to judge',
  unchecked: 'Never checked',
};

export function stateOf(found?: Pick<TaskWindow, 'status' | 'rows'>): WindowState {
  if (!found) return 'unchecked';
  return found.rows === 0 && found.status !== 'error' ? 'empty' : STATES[found.status];
}

/** How windows of each size are laid out: how many, in which rows, and under what heading each stands. */
export const LAYOUTS = {
  hour: { count: 7 * 24, row: 'ccc d LLL', cell: 'HH', place: (start: DateTime) => start.hour },
  day: { count: 92, row: 'LLL yyyy', cell: 'd', place: (start: DateTime) => start.day - 1 },
  week: { count: 52, row: "yyyy, 'Q'q", cell: 'W', place: () => 0 },
  month: { count: 24, row: 'yyyy', cell: 'LLL', place: (start: DateTime) => start.month - 1 },
};

interface Cell {
  label: string;
  text: string;
  title: string;
  state: WindowState;
  isRechecked: boolean;
}

export interface Calendar {
  size: string;
  /** `gaps` has an item for each place before the row's first window. */
  rows: { heading: string; gaps: number[]; cells: Cell[] }[];
  legend: { state: WindowState; word: string }[];
}

/** The windows are oldest first. */
export function calendarOf(windows: WindowRow[], size: keyof typeof LAYOUTS, zone: string): Calendar {
  const { row, cell, place } = LAYOUTS[size];
  const startOf = ({ start }: WindowRow): DateTime => DateTime.fromJSDate(start, { zone }).setLocale('en-GB');
  const cellOf = (window: WindowRow): Cell => {
    const { label, state, rows, checks } = window;
    const facts = [
      WORDS[state],
      ...(rows ? [plural(rows, 'row')] : []),
      ...(checks > 1 ? [`checked ${checks} times`] : []),
    ];
    return {
      label,
      state,
      text: startOf(window).toFormat(cell),
      title: `${windowInWords(label)}: ${facts.join(', ')}`,
      isRechecked: checks > 1,
    };
  };
  const rows = [...groupBy(windows, (window) => startOf(window).toFormat(row))];
  // The first row is seldom whole.
  const isStub = rows.length > 3 && rows[0]?.[1].every(({ checks }) => !checks);
  const isUsual = (state: WindowState): boolean => !['warned', 'error', 'skipped'].includes(state);
  return {
    size,
    rows: (isStub ? rows.slice(1) : rows).map(([heading, own]) => ({
      heading,
      gaps: Array<number>(place(startOf(own[0]))).fill(0),
      cells: own.map(cellOf),
    })),
    legend: WINDOW_STATES.filter((state) => isUsual(state) || windows.some((one) => one.state === state)).map(
      (state) => ({ state, word: WORDS[state] }),
    ),
  };
}
