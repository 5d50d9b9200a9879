import { CronExpressionParser } from 'cron-parser';
import { addressFault, SmtpOptions } from '../actions/action.js';
import { EVENT_TYPES, type EventType } from '../actions/notice.js';
import { nameFault, outputPathFault } from '../actions/records.js';
import { countedFormat, COUNTED_FORMATS } from '../fields/spelling/counted-times.js';
import { parseDateFormat } from '../fields/spelling/date-format.js';
import {
  Choice,
  Count,
  Duration,
  Field,
  Flag,
  Free,
  Nested,
  Numeric,
  Sql,
  Text,
  TimeZone,
} from '../options/decorators.js';
import { Bindings, Runbook, type BindingOptions } from '../rules/options.js';
import { TakesReadOptions } from '../sources/files/read-options.js';
import { FIELD_TYPES, type FieldType } from '../sql/column.js';
import { messageOf } from '../support/errors.js';
import { globFault } from '../support/glob.js';
import { webAddressFault } from '../support/http.js';
import { grouped } from '../support/wording.js';
import { SignInOptions } from './sign-in-options.js';

export function cronFault(schedule: string): string | undefined {
  const help = 'must have five fields, as "0 2 * * *" has, or six with seconds first';
  if (![5, 6].includes(schedule.trim().split(/\s+/).length)) return `${help}.`;
  // A hashed field would be drawn anew each time that it is parsed.
  if (/(?<![a-z])h(?![a-z])/i.test(schedule)) return `${help}; H is not supported.`;
  try {
    CronExpressionParser.parse(schedule).next();
    return undefined;
  } catch (error) {
    return `${help}: ${messageOf(error)}.`;
  }
}

export type Section = Record<string, unknown>;

class DigestOptions {
  @Text('The email or webhook action that sends it.', { required: true }) do!: string;
  @Text('When it is sent, as cron.', { check: cronFault }) schedule = '0 8 * * 1';
}

class HeartbeatOptions {
  @Text('An address to call while the scheduler is working.', { required: true, check: webAddressFault }) url!: string;
  @Duration('How often.') every = '1m';
}

export class RootOptions {
  @TimeZone('The zone of schedules, and of timestamps that carry none.') timezone = 'UTC';
  @Text('More files of the same shape. Globs are allowed.', { list: true }) include: string[] = [];
  @Text('The address of the dashboard, for links in messages.', { check: webAddressFault }) dashboardUrl?: string;
  @Nested('Lets people sign in through an OpenID Connect provider.', SignInOptions) signIn?: SignInOptions;
  @Nested('The mail server.', SmtpOptions) smtp?: SmtpOptions;
  @Nested('A regular summary of the score, the movers and the open incidents.', DigestOptions, { shorthand: 'do' })
  digest?: DigestOptions;
  @Nested('Tells an outside monitor that Assay is alive.', HeartbeatOptions, { shorthand: 'url' })
  heartbeat?: HeartbeatOptions;
  @Numeric('The score to aim for, which charts draw as a line.', {
    check: (text) => (Number(text) > 0 && Number(text) <= 100 ? undefined : 'must be a score up to 100.'),
  })
  target?: string;
  @Duration('How long every result is kept. Older ones are thinned to one for each rule and day.') retention = '35d';
  @Free('Where the data is.', { map: true }) sources: Section = {};
  @Free('Types and traits of fields.', { map: true }) fields: Section = {};
  @Free('Named lists of fields.', { map: true }) fieldSets: Section = {};
  @Free('Custom metrics.', { map: true }) metrics: Section = {};
  @Free('Rules on fields.', { map: true }) rules: Section = {};
  @Free('Named lists of rules.', { map: true }) ruleSets: Section = {};
  @Free('What events can fire.', { map: true }) actions: Section = {};
  @Free('Who answers for tasks and rules, and how to tell them.', { map: true }) owners: Section = {};
  @Free('Keys that every task gets, unless it sets its own.', { map: true }) defaults: Section = {};
  @Free('What to check, and when.', { map: true }) tasks: Section = {};
}

export class FieldDefinition {
  @Choice('The type that its values convert to.', FIELD_TYPES) type?: FieldType;
  @Text('How its dates are written, such as dd.MM.yyyy or unixSeconds.', {
    check: (format) =>
      parseDateFormat(format) || countedFormat(format)
        ? undefined
        : `must be a date format such as dd.MM.yyyy or MM/dd/yyyy HH:mm (MM is the month, mm the minute), or one of: ${Object.keys(COUNTED_FORMATS).join(', ')}.`,
  })
  format?: string;
  @Text('Spellings that count as NULL.', { list: true }) missing?: string[];
  @Flag(
    'Whether its values are masked wherever they would be stored, shown or sent. Turning it on also masks or drops what is stored of them, such as past minimums and maximums, for good.',
  )
  sensitive = false;
  @Text('What it holds, in words.') description?: string;

  conflicts(): string[] {
    return this.format && this.type !== 'date' && this.type !== 'timestamp'
      ? ['has a "format", so its type must be date or timestamp.']
      : [];
  }
}

export class MetricDefinition {
  @Sql('An aggregate that gives one number, such as sum({total}).', {
    required: true,
    check: (sql) => (sql.includes('(') ? undefined : 'must be an aggregate, such as sum({total}).'),
  })
  sql!: string;
  @Text('What it measures, in words.') description?: string;
}

/** The keys of a rule that say how it is applied. The rest belong to its kind. */
export class RuleUse {
  @Text('The name of its results.') name?: string;
  @Text('The rule or rule set that it applies.') use?: string;
  @Field('A field set or a list: gives one result for each field.', { list: true }) each?: string[];
  @Bindings() bind?: Record<string, BindingOptions>;
  @Text('Its former name, whose history it keeps.') was?: string;
  @Flag('Whether it runs.') enabled = true;
}

export class EventOptions {
  @Text('The action to fire.', { required: true }) do!: string;
  @Choice('The events that fire it. The default depends on the action.', EVENT_TYPES, { list: true })
  when?: EventType[];
  @Text('Fires only for these rules or rule sets.', { list: true }) rules?: string[];
}

export class OwnerOptions {
  @Text('Who is mailed about its tasks and rules.', { list: true, check: addressFault }) email: string[] = [];
  @Nested('Other actions that the events of its tasks and rules fire.', EventOptions, { list: true, shorthand: 'do' })
  events: EventOptions[] = [];
  @Text('Only members of these groups, and admins, see its rows or change its tasks.', { list: true })
  groups: string[] = [];
  @Flag('Whether all others do not see its tasks at all.') private = false;

  conflicts(): string[] {
    return this.private && !this.groups.length ? ['is "private", so it needs "groups".'] : [];
  }
}

const LONGEST_LOOKBACK = 1000;

export class WindowOptions {
  @Field('The date or timestamp that puts a row in a window. For the size run, it may be a rising id.', {
    required: true,
  })
  field!: string;
  @Choice('How long a window is. Weeks start on Monday. With run, it is the rows that have come since the last run.', [
    'hour',
    'day',
    'week',
    'month',
    'run',
  ])
  size: 'hour' | 'day' | 'week' | 'month' | 'run' = 'day';
  @Count('How many windows back a run looks: 1 is the last complete one, 0 the current one.', -1000) offset = 1;
  @Count('How many earlier windows are watched for late rows and mends. The default is 7, or 48 hours.', 0)
  lookback?: number;
  @Count('How many earlier windows the first run fills in, so that trends and baselines exist at once.', 0)
  fill?: number;

  conflicts(): string[] {
    if (this.size === 'run' && (this.lookback || this.fill || this.offset !== 1))
      return ['has the size run, which takes no "lookback", "fill" or "offset".'];
    return Math.max(this.lookback ?? 0, this.fill ?? 0) > LONGEST_LOOKBACK
      ? [`can look back, or fill, ${grouped(LONGEST_LOOKBACK)} windows at most.`]
      : [];
  }
}

export const COMBINATIONS = ['sum', 'mean', 'min', 'max'] as const;

class ConsolidateTarget {
  @Text('The file to write, .csv or .jsonl.', { check: outputPathFault }) file?: string;
  @Text('In place of a file: the database to write to.') source?: string;
  @Text('Its table, which is created if need be. Records are merged into it by key.', { check: nameFault })
  table?: string;

  conflicts(): string[] {
    const isWhole = this.file === undefined ? this.source && this.table : !this.source && !this.table;
    return isWhole ? [] : ['needs either a file, or a "source" and a "table".'];
  }
}

export class ConsolidateOptions {
  @Text('The reconcile or duplicates rule whose records to merge.', { required: true }) rule!: string;
  @Nested('Where the records go.', ConsolidateTarget, { required: true, shorthand: 'file' }) to!: ConsolidateTarget;
  @Text('The tables that add records, the most trusted first.', { list: true }) trust?: string[];
  @Choice('Whether to take whole records, or fill their gaps field by field.', ['record', 'field']) by:
    'record' | 'field' = 'field';
  @Text(`For a field: its own ranking of tables, or one of ${COMBINATIONS.join(', ')}.`, { map: true, list: true })
  fields: Record<string, string[]> = {};
  @Sql('Orderings that pick the survivor of a cluster, such as "updated_at desc".', { list: true }) prefer: string[] =
    [];
  @Choice('What to do with sensitive columns.', ['mask', 'reveal']) sensitive?: 'mask' | 'reveal';
}

@TakesReadOptions
export class TaskOptions {
  @Text('The source that holds the data.', { required: true }) source!: string;
  @Text('A table, view, file or glob.', { check: globFault }) table?: string;
  @Sql('A SELECT in place of a table.') query?: string;
  @Text('Tables or patterns. Each table becomes a task of its own.', { list: true, check: globFault })
  tables?: string[];
  @Sql('Checks only the rows that meet this condition.') where?: string;
  @Field('The fields that identify a row.', { list: true }) key: string[] = [];
  @Text('Who answers for this data.') owner?: string;
  @Text('Words by which to select it.', { list: true }) tags: string[] = [];
  @Text('The tasks whose data it is made from. They run first, and their faults explain its own.', { list: true })
  dependsOn: string[] = [];
  @Field('Columns whose values may be named in messages, and to viewers, as the cause of a fault.', { list: true })
  segments: string[] = [];
  @Runbook() runbook?: string;
  @Text('What the data is, in words.') description?: string;
  @Text('When it runs, as cron. Without one it runs on demand.', { check: cronFault }) schedule?: string;
  @TimeZone('The zone of its schedule and dates.') timezone?: string;
  @Bindings() bind: Record<string, BindingOptions> = {};
  @Free('Rules and rule sets by name, or rules written in place.', { list: true }) rules: unknown[] = [];
  @Nested('The actions that its events fire.', EventOptions, { list: true, shorthand: 'do' }) events: EventOptions[] =
    [];
  @Nested('Makes each run cover one stretch of time.', WindowOptions, { shorthand: 'field' }) window?: WindowOptions;
  @Nested('How "assay consolidate" builds the best records.', ConsolidateOptions) consolidate?: ConsolidateOptions;
  @Count('The most failing rows of one rule that the ledger follows.') ledgerLimit = 100_000;
  @Flag('Whether a table with no rows is fine.') allowEmpty = false;
  @Duration('How long to wait for a file that has not come.') waitFor?: string;
  @Duration('The pauses before a scheduled run tries a lost connection again.', { list: true }) retryAfter = [
    '2s',
    '8s',
  ];
  @Count('How many runs in a row must go wrong before an incident opens.') openAfter = 1;
  @Duration('How long an incident that nobody has acknowledged waits for a reminder.') remindAfter = '7d';
  @Duration("The time limit of one statement. The default is the source's.") timeout?: string;
  @Text('Its former name, whose history it keeps.') was?: string;
  @Flag('Whether it runs.') enabled = true;
}
