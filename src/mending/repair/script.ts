import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Task } from '../../definitions/config.js';
import { isNumeric, literalOf } from '../../fields/field-sql.js';
import { COMMIT, update } from '../../sql/changes.js';
import { INVISIBLE, type ScriptSql } from '../../sql/client-sql.js';
import type { Column } from '../../sql/column.js';
import { qualifiedName, type Dialect } from '../../sql/dialect.js';
import { and, isNull } from '../../sql/predicate.js';
import { withDate } from '../../sql/run-date.js';
import { bare, predicate, sql, type Predicate, type Relation, type Sql } from '../../sql/sql.js';
import { UserError } from '../../support/errors.js';
import type { Cell, Change } from './changes.js';
import { columnBehind, IS_SENSITIVE } from './menders.js';
import { openToRepair, planRepair, type Repair, type RepairOptions, type Subject } from './repair.js';
import { goesByText } from './source-copy.js';

/** It can be read for as long as the sources are open, and holds no lock meanwhile. */
interface Script extends Pick<Repair, 'account' | 'isComplete'> {
  text(): AsyncIterable<string>;
}

/** A name may hold a line break, or what a client takes for a command of its own. */
const comment = (text: string): string => `-- ${text.replace(INVISIBLE, ' ').replaceAll('\\', '/')}`;

/** The SQL that applies a task's proposals. Assay never runs it. */
export async function repairScript(task: Task, options: RepairOptions): Promise<Script> {
  const subject = await openToRepair(task, options);
  const { source, table } = subject.whole;
  const { dialect } = source;
  const script = dialect.client?.script;
  if (!script)
    throw new UserError(
      table.table.files
        ? `The task "${task.name}" reads a file, which no script can change. "assay repair ${task.name} --to FILE" writes a corrected copy.`
        : `Scripts are written for PostgreSQL, MariaDB and MySQL, and "${source.settings.name}" is of type ${options.sources.definition(task.options.source).type.name}. "assay check ${task.name} --failed-rows FOLDER" lists each failing row with its proposed value.`,
    );
  const repair = await planRepair(subject, keyOf(subject, options), options);
  await source.close?.();

  const name = withDate(task.options.table ?? '', table.date);
  const doubt = `${name} is a view, or has no transactions. Make sure that an update of it does what you expect.`;
  const account = [...repair.account, ...(table.table.stored ? [] : [doubt])];
  const heading = [
    `Repairs ${name}, for the task ${task.name}. A row is changed only if it still has the values that Assay saw.`,
    `Run it with: ${script.command}`,
    ...account,
  ];
  const writer = new UpdateWriter(qualifiedName(dialect, name), dialect, script);
  async function* texts(opening: Sql[]): AsyncGenerator<string> {
    yield `${heading.map(comment).join('\n')}\n\n${opening.join(';\n')};\n\n`;
    for await (const batch of repair.changes()) yield batch.map((change) => writer.lineOf(change)).join('');
    yield `\n${COMMIT};\n`;
  }
  // Through a file, so that every fault comes before the first byte, and a slow reader meets no time limit.
  const path = repair.scratch.pathFor('repair.sql');
  await writeFile(path, texts(script.opening()));
  return { account, isComplete: repair.isComplete, text: () => createReadStream(path, 'utf8') };
}

function keyOf({ task, whole }: Subject, { reveal }: RepairOptions): Column[] {
  if (!whole.key.length)
    throw new UserError(`The task "${task.name}" needs a "key", by which the script finds each row.`);
  return whole.key.map(({ name, sql: value, sensitive }) => {
    const column = columnBehind(whole.table, value);
    if (!column)
      throw new UserError(`The script finds rows by columns, and "${name}" of the key is not a whole column.`);
    if (sensitive && !reveal)
      throw new UserError(`Every statement would hold the key "${name}", which ${IS_SENSITIVE}.`);
    return column;
  });
}

/** Whether the server refuses `=` between it and a literal. */
const lacksEquality = ({ ownType, isComposite, fullType = '' }: Column): boolean =>
  ownType === 'json' || !!isComposite || /^(json|xml|point|polygon)(\[\])*$/.test(fullType);

class UpdateWriter {
  constructor(
    private readonly table: Relation,
    private readonly dialect: Dialect,
    private readonly script: ScriptSql,
  ) {}

  /** One statement for the whole row, so that an edit to any of these cells keeps all of it as it is. */
  lineOf({ key, cells, grounds, rules }: Change): string {
    const assignments = cells.map(
      ({ column, value }) => sql`${this.dialect.name(column.name)} = ${this.literal(value, column)}`,
    );
    const where = and(
      ...key.map((cell) => this.lookup(cell)),
      ...[...key, ...cells, ...grounds].map((cell) => this.stillStands(cell)),
    );
    return `${update(this.table, assignments, where)}; ${comment(rules.join(', '))}\n`;
  }

  /** What an index can serve. It may match more than the exact text does. */
  private lookup({ column, old }: Cell): Predicate | undefined {
    if (old === null || column.float || lacksEquality(column)) return undefined;
    return predicate`${this.dialect.name(column.name)} = ${this.literal(old, column)}`;
  }

  private stillStands({ column, old }: Cell): Predicate {
    const name = this.dialect.name(column.name);
    if (old === null) return isNull(name);
    return goesByText(column)
      ? predicate`${this.dialect.asText(name, column)} = ${this.script.text(old)}`
      : predicate`${name} = ${this.literal(old, column)}`;
  }

  /** MySQL would compare a number in quotes as a binary fraction. */
  private literal(value: string, column: Column): Sql {
    const isExact = isNumeric(column.type) && !column.float;
    if (isExact && /^-?\d+(\.\d+)?$/.test(value)) return bare(value);
    return (isExact && literalOf(this.dialect, value, column.type, 'UTC')) || this.script.literal(value, column);
  }
}
