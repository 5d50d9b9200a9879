#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { codeOf, TROUBLE, UserError } from '../support/errors.js';
import { redact } from '../support/secrets.js';
import { VERSION } from '../support/version.js';

type Run = (args: string[], options: never) => Promise<number | void>;

const program = new Command('assay')
  .description('Checks data on a schedule, remembers what it found, and tells the right people once.')
  .version(VERSION)
  .exitOverride();

/** Each command is loaded only when it is used, so that `check` need not wait for the daemon's libraries. */
function command(usage: string, description: string, load: () => Promise<{ run: Run }>): Command {
  return program
    .command(usage)
    .description(description)
    .option('-c, --config <file>', 'the config', 'assay.yaml')
    .option('--data-dir <folder>', 'where the embedded store is (default: .assay beside the config)')
    .action(async function (this: Command) {
      process.exitCode = (await (await load()).run(this.args, this.opts() as never)) ?? 0;
    });
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535)
    throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  return Number(text);
}

const listening = (served: Command): Command =>
  served
    .option('--port <number>', 'the port to listen on', port, 8420)
    .option('--host <address>', 'the address to listen on', '127.0.0.1');

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a number of rows, such as 100000.');
  return Number(text);
}

const sampling = (reads: Command): Command =>
  reads.option('--json', 'print JSON').option('--sample <rows>', "read only the table's first rows", count);

function duration(text: string): string {
  if (!/^[1-9]\d*(ms|s|m|h)$/.test(text)) throw new InvalidArgumentError('Give a length of time, such as 30s or 5m.');
  return text;
}

const budgeted = (reads: Command): Command =>
  reads.option('--budget <time>', 'how long a table may take, before only its newest rows are read', duration, '30s');

const reading = (reads: Command): Command =>
  reads.option('--no-store', "go by the files alone, without the store's history, exceptions and definitions");

const gather = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const running = (runs: Command): Command =>
  runs
    .option('--json', 'print JSON')
    .option('--tag <tag>', 'only tasks with this tag; may be repeated', gather)
    .option('--owner <owner>', 'only tasks of this owner, or with one of its rules; may be repeated', gather)
    .option('--from <date>', 'the first window to check')
    .option('--to <date>', 'the last window to check');

listening(command('demo', 'run the daemon on a generated example with 90 days of history', () => import('./demo.js')));
budgeted(
  command(
    'init [file-or-url]',
    'write a config that watches a file, a folder, a bucket or a whole database',
    () => import('./init.js'),
  ),
)
  .option('--tables <pattern...>', "only these, such as 'sales.*' '!*.tmp_*'")
  .option('--mail <address...>', 'who is told when a rule fails')
  .option('--smtp <url>', 'the mail server, such as smtp://localhost:25')
  .option('--timezone <zone>', "the zone of schedules, days and holidays (default: this machine's)")
  .option('--region <region>', "for s3://: the bucket's region (default: AWS_REGION)")
  .option('--endpoint <url>', "for s3://: the address of storage that is not AWS's (default: AWS_ENDPOINT_URL)")
  .option('--private-key <file>', "for sftp://: the account's key; SFTP_PASSPHRASE unlocks it")
  .option('--host-key <fingerprint>', "for sftp://: the server's key, as SHA256:...");
reading(command('validate', 'check the config, connections and bindings', () => import('./validate.js')));
listening(command('serve', 'run the daemon: scheduler, events, dashboard and API', () => import('./serve.js')));
running(reading(command('check [task...]', 'run now, record nothing and fire no events', () => import('./check.js'))))
  .option('--junit <file>', 'also write a JUnit report')
  .option('--no-causes', 'give the verdicts alone, without searching for where failures concentrate')
  .option('--explain', 'print the SQL in place of running it')
  .option('--failed-rows <folder>', 'write every failing row, as TASK.RULE.csv')
  .addOption(
    new Option('--sensitive <way>', 'what to do with sensitive columns in those files')
      .choices(['mask', 'reveal'])
      .default('mask'),
  );
running(command('run [task...]', 'run now, record the results and fire events', () => import('./run.js')));

sampling(
  command('profile <task>', 'print column statistics, patterns, keys and overlaps', () => import('./profile.js')),
);
sampling(
  reading(
    budgeted(
      command('suggest [task]', 'print rules that fit the data, as a file to include', () => import('./suggest.js')),
    ).option('--new', 'add tasks for the tables, and rules for the columns, that have come since'),
  ),
);
reading(command('repair <task>', 'print SQL that applies the proposed values', () => import('./repair.js')))
  .option('--to <file>', 'for a file: where to write a corrected copy; for a table: the script')
  .option('--rule <name>', 'only this rule or rule set; may be repeated', gather)
  .option('--from <date>', 'the first window to repair (default: the oldest that a run watches)')
  .option('--until <date>', 'the last window to repair (default: the newest)')
  .addOption(
    new Option('--sensitive <way>', 'whether sensitive values are kept out, or written')
      .choices(['mask', 'reveal'])
      .default('mask'),
  );
reading(
  command('consolidate <task>', 'write one best record for each key or cluster', () => import('./consolidate.js')),
);
command('import <format> <path>', 'print dbt tests or an odcs contract as tasks', () => import('./import.js'))
  .option('--source <name>', 'the source that holds the tables', 'data')
  .option('--target-schema <name>', 'for dbt: the schema of the profile that it builds with');
command('schema', "print the config's JSON Schema", () => import('./schema.js'));
command('export', 'print every definition, from files and the dashboard, as YAML', () => import('./export.js'));
command(
  'reset-password [user]',
  'print a link with which a user sets a new password',
  () => import('./reset-password.js'),
);
command('backup <file>', 'write the whole store to one file', () => import('./backup.js'));
command(
  'restore <file>',
  'read a backup into an empty store, embedded or on a server',
  () => import('./restore.js'),
).option('--replace', 'discard what the store holds');

// As when the output is piped into `head`.
process.stdout.on('error', (error) => codeOf(error) === 'EPIPE' || process.exit(TROUBLE));

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : TROUBLE;
  // TypeORM wraps what the store's connection throws.
  const { driverError: cause = error } = error as { driverError?: unknown };
  const isExpected = cause instanceof UserError || 'syscall' in (error as object);
  if (!(error instanceof CommanderError))
    console.error(redact(String(isExpected ? (error as Error).message : ((error as Error).stack ?? error))));
}
