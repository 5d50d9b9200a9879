import type { ListedTables } from './listed-tables.js';

/** A span in which a task kept one team and read the same tables. Each load of the config is one moment. */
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

export interface Account {
  digest: string;
  since: number;
  /** The last moment at which it had it. */
  lastAt?: number;
}

export interface KnownSource {
  name: string;
  isFiles: boolean;
  /** The same for sources that lead to one database. For files, it is what their full paths start with. */
  address: string;
  /** Of a database. */
  tables: ListedTables;
  /** Of a database: those that it has had, also under former names. */
  accounts?: Account[];
  /** Whether it is no longer at this address, and so lists no later table. */
  isGone?: boolean;
}

/** One thing that a task reads in a tenure: a `table`, what the patterns among its `tables` match, or a `query`. */
export interface Claim extends Tenure {
  source: KnownSource;
  /** If `source` goes on with the account of the one that it was made through: what that one had listed. */
  former?: ListedTables;
  /** The moments at which it has come to where others were already. */
  joins?: number[];
  /** The one of those by which it was over. */
  lapsedBy?: number;
  table?: string;
  /** Whether its query draws on that table. */
  isIndirect?: boolean;
  tables?: string[];
  query?: string;
}

/** The claims of all tasks, past ones too. */
export interface Claimed {
  claims: Claim[];
  sources: ReadonlyMap<string, KnownSource>;
}

/** A doubtful claim keeps a table from others, but gives no right to it. */
export type Certainty = 'sure' | 'doubtful';

/** A claim that is, or may be, on some table. */
export interface Fit {
  claim: Claim;
  certainty: Certainty;
}

export interface Fence extends Claimed {
  /** Whether the reader may share what this owner has. */
  isOpen(owner?: string): boolean;
}

export const isInForce = ({ until }: Tenure): boolean => until === undefined;

/** Whether the config files name it in so many words. */
export const isGiven = ({ origin, isDeleted, isIndirect }: Claim): boolean =>
  origin === 'file' && !isDeleted && !isIndirect;
