import { Text } from '../options/decorators.js';
import type { Problem } from '../options/read.js';
import type { OptionsClass } from '../options/registry.js';
import { urlFault } from '../sources/server/server.js';
import type { SourceDefinition } from '../sources/source.js';
import { UserError } from '../support/errors.js';
import type { EventType, Notice } from './notice.js';
import type { OutputOptions, Records } from './records.js';

export class SmtpOptions {
  @Text('The mail server, as smtp://user:password@host:587 or smtps://...', {
    required: true,
    check: (url) => urlFault(url, ['smtp', 'smtps']),
  })
  url!: string;
  @Text('The sender of every mail.', { required: true, check: addressFault }) from!: string;
}

export function addressFault(address: string): string | undefined {
  return /^(?:[^<>\r\n,]*<[^\s@<>,]+@[^\s@<>,]+>|[^\s@<>,]+@[^\s@<>,]+)$/.test(address)
    ? undefined
    : 'must be a mail address, or a list of them such as [a@example.com, b@example.com].';
}

/** The parts of the config that actions work with. */
export interface ActionContext {
  baseDir: string;
  timezone: string;
  smtp?: SmtpOptions;
  sources: ReadonlyMap<string, SourceDefinition>;
}

export interface DeliveryContext extends ActionContext {
  /** The same on every attempt, so that a receiver can drop a repeat. */
  id: string;
  signal: AbortSignal;
  /** Those of the action's recipients that this attempt is for. */
  recipients?: string[];
  /** Queues a run of a task. A cause that has been used before queues nothing. */
  enqueue(task: string, cause: string): Promise<unknown>;
}

export interface Receipt {
  /** What to keep for the record, such as a program's output. */
  output?: string;
  /** Recipients who did not get it, although others did. */
  refused?: { recipient: string; error: Error }[];
}

/** An action type describes itself here. Retries are the outbox's job: `deliver` tries once, and throws if it fails. */
export interface ActionType<O extends object = object> {
  name: string;
  summary: string;
  Options: OptionsClass<O>;
  defaultWhen: readonly EventType[];
  /** Whether a person reads it. A recovery goes only to those who were told of the opening. */
  isMessage?: boolean;
  /** How long one attempt may take. Its signal then aborts, and it must free its socket or process. */
  timeout(options: O): string;
  /** Whether an attempt that may have had an effect must never be repeated. */
  atMostOnce?(options: O): boolean;
  recipients?(options: O): string[];
  /** How long, in milliseconds, a notice waits for others to join it. */
  groupWait?(options: O): number;
  /** The task that it runs. */
  starts?(options: O): string;
  /** Present for actions that write records. */
  output?: Output<O>;
  /** Faults that show only beside the rest of the config. Paths are relative to the action. */
  problems?(options: O, config: ActionContext & { sourceNames: string[]; taskNames: string[] }): Problem[];
  /** For `assay validate`: throws if a delivery could not work now. It has no other effect. */
  verify?(options: O, context: ActionContext & { signal?: AbortSignal }): Promise<void>;
  deliver(notice: Notice, options: O, context: DeliveryContext): Promise<Receipt | void>;
}

export interface Output<O> {
  /** Whether it would write to the very table or file that a task reads. */
  hits(options: O, source: SourceDefinition, table: string, baseDir: string): boolean;
  /** The name, which may hold `{task}` and the like. */
  nameOf(options: O): string;
  /** Writes all of the records or none. Returns how many. */
  write(records: Records, options: O, context: ActionContext & { signal: AbortSignal }): Promise<number>;
}

/** What an action of any type takes. */
export class ActionOptions {
  @Text('Its former name, whose waiting deliveries and open incidents it takes over.') was?: string;
}

export interface ActionDefinition {
  name: string;
  was?: string;
  type: ActionType;
  options: object;
  /** The folder that its paths are relative to. */
  baseDir: string;
  /** For the mail to one address of an owner, which no file spells out. */
  ownerAddress?: string;
  /** The owners that have that address. */
  owners?: string[];
}

/** A failure with something to keep for the record. */
export class Failure extends UserError {
  constructor(
    message: string,
    readonly output?: string,
  ) {
    super(message);
  }
}

/** A failure that is known to have had no effect, so that even an at-most-once action may try again. */
export class NotStarted extends UserError {}

/** A failure that another attempt cannot mend. */
export class Permanent extends UserError {}

/** The options of an action that writes data rows. Those are written during the run, and never go through the outbox. */
export function dataRowOptions({ type, options }: ActionDefinition): OutputOptions | undefined {
  return type.output && (options as OutputOptions).records !== 'results' ? (options as OutputOptions) : undefined;
}

/** Whether it runs something, and does not only tell or write. */
export const isJob = (action?: ActionDefinition): boolean => !!action && !action.type.isMessage && !action.type.output;

/** What the name of the mail to an owner's address starts with. */
export const OWNER_MAIL = 'mail to ';

/** By its name, or its former one. */
export const isNamedIn = ({ name, was }: ActionDefinition, names: string[]): boolean =>
  names.some((one) => one === name || one === was);

/** Whether an action mails the address of an owner's action. */
export const reachesOwner = ({ type, options }: ActionDefinition, { ownerAddress }: ActionDefinition): boolean =>
  !!type.recipients?.(options).some((address) => address.toLowerCase() === ownerAddress);
