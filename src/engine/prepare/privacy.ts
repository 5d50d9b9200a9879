import { cutOf } from '../../definitions/bind/known-tables.js';
import type { KnownTable, Task } from '../../definitions/config.js';
import type { Naming } from '../../fields/bound-table.js';
import { looseName, overlap, withMembers } from '../../fields/columns.js';
import { taintOfViews } from '../../fields/view-taint.js';
import { familyOf } from '../../sources/files/formats/formats.js';
import { readOptionsOf, type ReadOptions } from '../../sources/files/read-options.js';
import type { OpenSources } from '../../sources/open-sources.js';
import type { Table } from '../../sources/source.js';
import { nameParts } from '../../sql/dialect.js';
import { distinct, distinctBy } from '../../support/collections.js';
import { attempt, UserError } from '../../support/errors.js';
import { lineageOf } from './lineage.js';
import { hasSameName, knownAs, liesWithin, type Opened } from './same-table.js';

const WAY_OUT = 'Only a task in the config files can do that.';

type Masked = Pick<Naming, 'sensitiveColumns' | 'provenColumns'>;

/**
 * Every table that a task opens passes here, and gets its sensitive columns: those in `byName`, those that any task
 * binds to a sensitive field, and what a view makes of either. Throws where a task of the dashboard would read values
 * that cannot be traced to a column.
 */
export function sensitiveIn(opened: Opened, byName: string[], task: Task, sources: OpenSources): Promise<Masked> {
  return (opened.source.locateFiles ? sensitiveInFiles : sensitiveInDatabase)(opened, byName, task, sources);
}

const withBound = (names: string[], tables: KnownTable[]): string[] =>
  distinct([...names, ...tables.flatMap(({ bound }) => bound)]);
const binding = (tables: KnownTable[]): KnownTable[] => tables.filter(({ bound }) => bound.length);
const ofConfigFiles = (tables: KnownTable[]): KnownTable[] => tables.filter(({ origin }) => origin === 'file');

async function sensitiveInFiles(
  opened: Opened,
  byName: string[],
  { origin, knownTables }: Task,
  sources: OpenSources,
): Promise<Masked> {
  const sensitive = withBound(byName, await knownAs(opened, binding(knownTables), sources));
  if (origin === 'file') return { sensitiveColumns: sensitive };

  const cutting = knownTables.filter(({ read, bound }) => bound.length || cutOf(read) !== cutOf({}));
  const fault =
    foreignFile(opened.table) ??
    (sensitive.length ? await otherCut(opened, sensitive, await knownAs(opened, cutting, sources)) : undefined);
  const cutAlike = ofConfigFiles(knownTables).filter(({ read }) => cutOf(read) === cutOf(opened.request.read ?? {}));
  if (fault && !(await liesWithin(opened, cutAlike, sources))) throw new UserError(`${fault} ${WAY_OUT}`);
  return { sensitiveColumns: sensitive };
}

async function sensitiveInDatabase(opened: Opened, byName: string[], { origin, knownTables }: Task): Promise<Masked> {
  const { source, request, table } = opened;
  const { name } = source.settings;
  const isTrusted =
    origin === 'file' ||
    ofConfigFiles(knownTables).some((known) => known.source === name && known.table === request.table);
  const qualified = nameParts(request.table ?? '').join('.');
  if (!isTrusted && source.systemTables?.test(qualified.toLowerCase()))
    throw new UserError(`This would read one of the server's own tables, which may quote any other. ${WAY_OUT}`);

  const bindings = binding(knownTables).filter(({ isFiles }) => !isFiles);
  // A partition holds another table's columns, and a second source may be the same database.
  const isNear = (known: KnownTable): boolean => known.source === name || hasSameName(opened, known);
  const inSource = withBound(byName, bindings.filter(isNear));
  if (!inSource.length) return { sensitiveColumns: [] };
  const { definitions, below } = await lineageOf(opened);
  const isRead = (known: KnownTable): boolean =>
    known.source === name &&
    (hasSameName(opened, known) || below.some((one) => hasSameName({ ...opened, request: { table: one } }, known)));
  const sensitive = withBound(byName, bindings.filter(isRead));
  const { names, isTraced } = taintOfViews(definitions, sensitive, source.dialect.syntax);
  if (origin === 'file') return { sensitiveColumns: names };
  const untraced = isTraced || isTrusted ? [] : table.columns.map((column) => looseName(column.name));
  return { sensitiveColumns: distinct([...inSource, ...names, ...untraced]), provenColumns: names };
}

function foreignFile({ files = [], columns }: Table): string | undefined {
  const name = files.find((file) => !familyOf(file));
  // The parts of a Parquet folder may have no extension.
  return name && columns.some(({ untyped }) => untyped)
    ? `This would read ${name}, which is not named as a data file.`
    : undefined;
}

/** Names that stay the same prove nothing where they are only numbered, or have room to shift between fixed widths. */
const movesBorders = (a: ReadOptions, b: ReadOptions, names: string[]): boolean =>
  String(a.widths) !== String(b.widths) ||
  (a.delimiter !== b.delimiter && names.every((name) => /^column\d+$/.test(name)));

/** Cut in another way, a file gives the same values under other names. */
async function otherCut(
  { source, request, table }: Opened,
  sensitive: string[],
  same: KnownTable[],
): Promise<string | undefined> {
  const { sheet, pick, encoding, records, delimiter, widths } = request.read ?? {};
  const cuts = distinctBy([request.read ?? {}, {}, { encoding, records }, ...same.map(({ read }) => read)], cutOf);
  const namesOf = ({ columns }: Table): string[] => withMembers(columns).map(({ name }) => looseName(name));
  for (const cut of cuts.slice(1)) {
    const other = await attempt(() => source.table({ ...request, read: readOptionsOf({ ...cut, sheet, pick }) }));
    // These two can get past a stray quote, which leaves the file's own columns unknown.
    if (!other.ok && (delimiter ?? widths) && cutOf(cut) === cutOf({ encoding, records }))
      return 'The file cannot be read with the default options, so its sensitive columns cannot be found.';
    const names = other.ok ? namesOf(other.value) : [];
    const exposed = sensitive.find((column) => names.some((name) => overlap(name, column)));
    if (
      exposed &&
      (JSON.stringify(names) !== JSON.stringify(namesOf(table)) || movesBorders(cut, request.read ?? {}, names))
    )
      return `The file holds the sensitive "${exposed}", and this would cut it into other columns.`;
  }
  return undefined;
}
