import DataLoader from 'dataloader';
import type { DateTime } from 'luxon';
import { measure, valuesOf, type AggregateQuery, type Measured, type Values } from '../sources/scan.js';
import type { Source, Table } from '../sources/source.js';
import type { Column, FieldType } from '../sql/column.js';
import { nameOf, type Syntax, type Token } from '../sql/lexer.js';
import { fillPlaceholders, placeholdersIn, wordsIn } from '../sql/placeholders.js';
import { ALWAYS } from '../sql/predicate.js';
import { readsRunDate, withDateInSql } from '../sql/run-date.js';
import { subquery, type Named } from '../sql/select.js';
import { joined, relation, sql, userSql, type Predicate, type Relation, type Sql } from '../sql/sql.js';
import { cached, distinct, mapValues } from '../support/collections.js';
import { attemptNow, unwrap, UserError, type Attempt } from '../support/errors.js';
import { listed, nearest } from '../support/wording.js';
import { looseName, overlap, shownName, withMembers, type NestedColumn } from './columns.js';
import { Converter, type Converted } from './convert.js';
import type { FieldSql, Unfit } from './field-sql.js';
import { judgedByNames } from './lost-header.js';
import { inSpreadColumn, partColumn, refuseLongChain, takePart, unfitBehind, withUnfit } from './parts/take-part.js';
import type { PartBinding } from './parts/wholes.js';
import { valueInSql } from './placeholder-sql.js';

export interface FieldSpec {
  type?: FieldType;
  format?: string;
  missing?: string[];
  sensitive?: boolean;
}

export interface Binding extends Partial<PartBinding> {
  column?: string;
  sql?: string;
}

/** What gives names their meaning in one table. */
export interface Naming {
  fields: Record<string, FieldSpec>;
  bind: Record<string, Binding>;
  /** The fields that the task reads. */
  expected?: string[];
  /** Columns that a sensitive field is bound to elsewhere, in lower case. */
  sensitiveColumns: string[];
  /** The same, without those that are masked only as a precaution. */
  provenColumns?: string[];
  /** What messages call a table that is not the task's own. */
  otherTable?: string;
  /** Whether a part of a value that cannot be taken apart counts as missing, and not as invalid. */
  unfitIsMissing?: boolean;
}

export const expectedColumns = ({ expected = [], fields, bind }: Naming): string[] => [
  ...expected,
  ...Object.keys(fields),
  ...Object.values(bind).flatMap(({ column, of }) => column ?? of ?? []),
];

/** The alias of the table in every statement. Names are qualified, so that a user's subquery cannot capture them. */
export const ROW = sql`_t`;

const BOUNDED_TYPES: Column['ownType'][] = ['uuid', 'time', 'ip', 'money'];

/** A user's SQL with its fields filled in. */
interface Expanded {
  sql: Predicate & Relation;
  values: FieldSql[];
  /** Those of the fields, and those that it names directly. */
  columns: string[];
  sensitive: boolean;
}

interface Bound {
  column: Column;
  raw: Sql;
  columns: string[];
  unfit?: Unfit;
  /** For a part: what it is taken from. */
  whole?: FieldSql;
}

type Resolved = Bound & { converter: Converter };

async function measureTogether(queries: readonly AggregateQuery[]): Promise<Attempt<Measured[]>[]> {
  const answerTo = await measure(queries);
  return queries.map((query) => attemptNow(() => answerTo(query)));
}

/** A table as its rules see it: by fields, each converted to the type that is asked for. */
export class BoundTable {
  private readonly resolved = new Map<string, Promise<Resolved>>();

  constructor(
    readonly source: Source,
    readonly table: Table,
    readonly naming: Naming,
    readonly date: DateTime,
    private readonly qualifier = sql`${ROW}.`,
    private readonly shared = {
      columns: withMembers(table.columns),
      converters: new Map<string, Converter>(),
      surveys: new DataLoader(measureTogether, { cache: false }),
    },
  ) {}

  get from(): Relation {
    return relation`${this.table.withTwins ?? this.table.from} ${ROW}`;
  }

  get syntax(): Syntax | undefined {
    return this.source.dialect.syntax;
  }

  rebound(bind: Record<string, Binding>): BoundTable {
    if (!Object.keys(bind).length) return this;
    const naming = { ...this.naming, bind: { ...this.naming.bind, ...bind } };
    return new BoundTable(this.source, this.table, naming, this.date, this.qualifier, this.shared);
  }

  withUnfitAsMissing(): BoundTable {
    const naming = { ...this.naming, unfitIsMissing: true };
    return new BoundTable(this.source, this.table, naming, this.date, this.qualifier, this.shared);
  }

  /** For a whole query, where the user chooses the alias. */
  unqualified(): BoundTable {
    return new BoundTable(this.source, this.table, this.naming, this.date, sql``, this.shared);
  }

  /** The field in the given type; by default its declared type, or else its column's. */
  async value(name: string, type?: FieldType, exact = false): Promise<FieldSql> {
    const { converter, column } = await this.resolve(name);
    const wanted = type ?? this.declaredType(name);
    const value = await this.described(name, await converter.to(wanted ?? column.type, exact));
    const identity = column.hasEquality ? converter.unconverted().sql : undefined;
    return wanted ? value : { ...value, ownType: column.ownType, identity };
  }

  /** A column by its own name, whatever a field of that name is bound to. */
  unbound(column: string): BoundTable {
    return this.rebound({ [column]: { column } });
  }

  /** The field in its column's own type. */
  async unconverted(name: string, isComputed: boolean): Promise<FieldSql> {
    return this.described(name, (await this.resolve(name)).converter.unconverted(isComputed));
  }

  values(names: string[]): Promise<FieldSql[]> {
    return Promise.all(names.map((name) => this.value(name)));
  }

  declaredType(name: string): FieldType | undefined {
    return this.field(name).type;
  }

  /** The declared type, or else what the values look like. */
  async likelyType(name: string, among: 'any' | 'temporal' = 'any'): Promise<FieldType> {
    const declared = this.declaredType(name);
    return declared && declared !== 'text' ? declared : (await this.resolve(name)).converter.likelyType(among);
  }

  async columnOf(name: string): Promise<NestedColumn> {
    return (await this.resolve(name)).column;
  }

  /** Expands each `{field}` in a user's SQL. */
  async expand(text: string, others: Named = {}): Promise<Expanded> {
    const filled = await Promise.all(
      placeholdersIn(text, this.syntax).map(async (placeholder) =>
        Object.hasOwn(others, placeholder.name) ? undefined : valueInSql(this, placeholder),
      ),
    );
    const sqlFor = (name: string, position: number): Sql => filled[position]?.sql ?? (others[name] as Sql);
    const values = filled.filter((value) => value !== undefined);
    const columns = distinct([...values.flatMap((value) => value.columns), ...this.columnsIn(text)]);
    const sensitive = values.some((value) => value.sensitive) || columns.some((column) => this.isSensitive(column));
    return { sql: userSql(fillPlaceholders(text, sqlFor, this.syntax)), values, columns, sensitive };
  }

  /** A `where` as a condition. */
  async filter(where: string | undefined): Promise<Predicate> {
    if (!where) return ALWAYS;
    return (await this.expand(this.withRunDate(where))).sql;
  }

  withRunDate(text: string): string {
    return withDateInSql(text, this.date, this.has('date'), this.syntax);
  }

  readsRunDate(text: string): boolean {
    return readsRunDate(text, this.has('date'), this.syntax);
  }

  has(field: string): boolean {
    return Object.hasOwn(this.naming.bind, field) || this.hasColumn(field);
  }

  hasColumn(name: string): boolean {
    return this.matching(name).length > 0;
  }

  /** The columns that a user's SQL names directly. */
  columnsIn(text: string): string[] {
    const words = wordsIn(text, this.syntax);
    return this.table.columns.filter(({ name }) => words.has(name.toLowerCase())).map(({ name }) => name);
  }

  /** The column that a word or a `{field}` in SQL stands for, if there is one. */
  columnAt(token: Token): Column | undefined {
    const name = nameOf(token);
    if (name === undefined) return undefined;
    return this.matching((token.kind === 'field' ? this.bindingOf(name)?.column : undefined) ?? name)[0];
  }

  /** Asks the source what an expression on the rows gives. */
  async describe(value: Sql): Promise<Column> {
    const [column] = await this.source.columns(
      this.source.dialect.select({ columns: { described: value }, from: this.from }),
    );
    return column as Column;
  }

  /** A column as the source holds it. */
  columnSql(column: NestedColumn): Sql {
    const { name, path = [name] } = column;
    const twin = this.twinOf(column);
    // The relation has the text too, but would make it for every row before any filter.
    if (twin) return sql`cast(${twin} as varchar)`;
    if (this.table.isShapeless) return sql`cast(null as varchar)`;
    return sql`${this.qualifier}${joined(path.map(this.source.dialect.name), sql`.`)}`;
  }

  isSensitive(column: string, masked = this.naming.sensitiveColumns): boolean {
    // A computed column without an alias is named after its SQL.
    const names = column.includes('(') ? [looseName(column), ...wordsIn(column)] : [looseName(column)];
    return names.some((name) => masked.some((sensitive) => overlap(name, sensitive)));
  }

  /** The same text however a rule spells the name, so that all that meet it are told of as one. */
  noSuchColumn(spelled: string): UserError {
    const { otherTable } = this.naming;
    const expected = expectedColumns(this.naming);
    const name = expected.find((one) => looseName(one) === looseName(spelled)) ?? spelled;
    const columns = judgedByNames(this.table, [name, ...expected]);
    const closest = nearest(name, withMembers(columns.filter((one) => !one.isNamedByCell)).map(shownName)).slice(0, 3);
    const option = this.table.files?.some((file) => /\.xls/i.test(file)) ? '"sheet" or "headerRow"' : '"headerRow"';
    const alternative = this.table.files ? `, or set ${option} if the first row does not hold the names` : '';
    const hint = closest.length
      ? `The nearest are: ${listed(closest)}`
      : 'The first row has none of the expected names, so the file may have lost its header';
    return new UserError(
      `There is no column "${name}"${otherTable ? ` in ${otherTable}` : ''}${this.table.hasDeniedColumns ? ' that the account may read' : ''}. ${hint}. Correct the name or "bind" the field${alternative}.`,
    );
  }

  private async described(name: string, converted: Converted): Promise<FieldSql> {
    const { column, raw, columns, unfit, whole } = await this.resolve(name);
    const sensitive =
      !!this.field(name).sensitive || !!whole?.sensitive || columns.some((one) => this.isSensitive(one));
    const traits = {
      rawType: column.type,
      isDouble: column.float === 'double',
      isShort: column.isShort,
      twin: this.twinOf(column),
      isOnClock: column.nativeType === 'timestamp',
    };
    const value = unfit && !this.naming.unfitIsMissing ? withUnfit(converted, unfit) : converted;
    return { name, raw, ...traits, size: whole ? whole.size : this.sizeOf(raw, column), columns, sensitive, ...value };
  }

  private twinOf({ twin }: Column): Sql | undefined {
    return twin && this.table.withTwins ? sql`${this.qualifier}${this.source.dialect.name(twin)}` : undefined;
  }

  private sizeOf(raw: Sql, column: Column): Sql | undefined {
    const { asText, length, byteLength = length } = this.source.dialect;
    const isBounded =
      column.type !== 'text' || column.isShort || column.spelling || BOUNDED_TYPES.includes(column.ownType);
    return isBounded ? undefined : byteLength(asText(raw, column));
  }

  private bindingOf(name: string): Binding | undefined {
    return Object.hasOwn(this.naming.bind, name) ? this.naming.bind[name] : undefined;
  }

  private field(name: string): FieldSpec {
    return (Object.hasOwn(this.naming.fields, name) && this.naming.fields[name]) || {};
  }

  private resolve(name: string): Promise<Resolved> {
    return cached(this.resolved, name, async () => {
      const bound = await this.bind(name, this.bindingOf(name));
      const { format, missing = [] } = this.field(name);
      const converter = cached(this.shared.converters, JSON.stringify([bound.raw, format, missing]), () =>
        this.converterOf(bound, this.field(name)),
      );
      return { converter, ...bound };
    });
  }

  private converterOf({ raw, column, whole }: Bound, { format, missing = [] }: FieldSpec): Converter {
    const { dialect, settings } = this.source;
    const { decimal, dotMayGroup, isSnapshot = false, missing: ofTable = settings.missing } = this.table;
    const missingSpellings = [...ofTable, ...missing];
    const spelling = { format, decimal, dotMayGroup, missingSpellings, zone: settings.timezone };
    const measure = (aggregates: Named): Promise<Values> =>
      whole ? this.surveyOnce(raw, aggregates) : this.survey(aggregates);
    const twin = this.twinOf(column);
    return new Converter({ name: column.name, dialect, sql: raw, column, twin, isSnapshot, measure, ...spelling });
  }

  private async bind(name: string, binding: Binding = {}): Promise<Bound> {
    if (binding.part !== undefined) return this.bindPart(name, binding as PartBinding);
    return binding.sql ? this.bindSql(name, binding.sql) : this.bindColumn(binding.column ?? name);
  }

  private async bindPart(name: string, binding: PartBinding): Promise<Bound> {
    refuseLongChain(name, (field) => this.bindingOf(field)?.of);
    const spread = this.has(binding.of) ? undefined : inSpreadColumn(binding, (column) => this.hasColumn(column));
    if (spread) return typeof spread === 'string' ? this.bindColumn(spread) : this.bindPart(name, spread);
    const table = this.unbound(name);
    const whole = await table.value(binding.of, 'text');
    const { value, unfit } = await takePart(this.source.dialect, binding, whole, await table.columnOf(binding.of));
    return { raw: value, column: partColumn(name), columns: whole.columns, unfit, whole };
  }

  private bindColumn(name: string): Bound {
    const column = this.find(name);
    return { raw: this.columnSql(column), column, columns: [column.name] };
  }

  /** In its own binding, a field's name is the column as it stands: the binding is what cleans it. */
  private async bindSql(name: string, text: string): Promise<Bound> {
    const own = placeholdersIn(text, this.syntax).some((placeholder) => placeholder.name === name)
      ? this.find(name)
      : undefined;

    const { sql: raw, columns, values } = await this.unbound(name).expand(text, own && { [name]: this.columnSql(own) });
    const column = await this.describe(raw);
    const untyped = column.type === 'text' && !column.ownType && this.table.columns.some((other) => other.untyped);
    const read = distinct([...(own ? [own.name] : []), ...columns]);
    return { raw, column: { ...column, name, untyped }, columns: read, unfit: unfitBehind(raw, values) };
  }

  private matching(name: string): NestedColumn[] {
    const exact = this.shared.columns.filter((column) => column.name === name);
    return exact.length ? exact : this.shared.columns.filter((column) => looseName(column.name) === looseName(name));
  }

  private find(name: string): Column {
    const [column, ...others] = this.matching(name);
    if (others.length)
      throw new UserError(`Several columns could be "${name}". Bind the field to one of them, by its exact name.`);
    if (column?.fault) throw new UserError(column.fault);
    if (column) return column;
    if (this.table.isShapeless) return { name, type: 'text', nativeType: 'varchar', untyped: true };
    throw this.noSuchColumn(name);
  }

  /** A survey names its value dozens of times, and a part is slow to take. The limit keeps the source from merging the two queries. */
  private surveyOnce(value: Sql, aggregates: Named): Promise<Values> {
    const taken = this.source.dialect.select({ columns: [value], from: this.from, limit: Number.MAX_SAFE_INTEGER });
    const onTaken = mapValues(aggregates, (aggregate) => aggregate.replaceAll(value, `${ROW}.c0`) as Sql);
    return this.survey(onTaken, subquery(taken, ROW));
  }

  private async survey(aggregates: Named, from = this.from): Promise<Values> {
    const query = { source: this.source, from, groups: [], aggregates };
    return valuesOf(unwrap(await this.shared.surveys.load(query)));
  }
}
