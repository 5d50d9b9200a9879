import type { ListedTable } from '../../sources/source.js';

/** A span in which a task kept one team and read the same tables. Its moments only give an order. */
export interface Tenure {
  /** The identity of the task's definition. */
  task: number;
  owner?: string;
  /** The groups that its owner had, so that owners with the same ones count as one. Without them it is open to all. */
  team?: string;
  origin: 'file' | 'dashboard';
  isDeleted: boolean;
  from: number;
  until?: number;
  /** The edit that chose its tables, which orders the tenures of one moment. */
  edit: number;
}

/** One thing that a task reads in a tenure: a `table`, what the patterns among its `tables` match, or a `query`. */
export interface Claim extends Tenure {
  source: string;
  /** The names of all sources with that address. */
  sources: string[];
  isFiles: boolean;
  table?: string;
  /** Whether its query draws on that table. */
  isIndirect?: boolean;
  tables?: string[];
  /** What the patterns have matched. */
  matches?: ListedTable[];
  query?: string;
}

/** A claim that may be on some table. Unless it `isSure`, it keeps the table from others but gives no right to it. */
export interface Fit {
  claim: Claim;
  isSure: boolean;
}

/** The claims of all tasks, past ones too, and whose of them a reader may share. */
export interface Fence {
  claims: Claim[];
  isOpen(owner?: string): boolean;
}

export const isInForce = ({ until }: Tenure): boolean => until === undefined;

/** Whether the config files vouch for it in so many words. */
export const isInFiles = ({ origin, isDeleted, isIndirect }: Claim): boolean =>
  origin === 'file' && !isDeleted && !isIndirect;
