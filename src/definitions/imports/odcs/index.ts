import { listOf } from '../../../support/collections.js';
import type { Section } from '../../options.js';
import { mapsOf, textOf, type Finding, type Import, type ImportedTable } from '../finding.js';
import type { Folder } from '../folder.js';
import { columnOf, constraintsOf, isOn } from './constraints.js';
import { contractsIn } from './contracts.js';
import { qualityOf } from './quality.js';

const LATENCY_UNITS: [RegExp, times: number, unit: string][] = [
  [/^(d|days?)$/, 1, 'd'],
  [/^(h|hr|hours?)$/, 1, 'h'],
  [/^(min|minutes?)$/, 1, 'm'],
  [/^(y|yr|years?)$/, 365, 'd'],
];

const tableOf = columnOf;
const isCalled =
  (name: unknown) =>
  (one: Section): boolean =>
    [one.name, one.physicalName, one.id].includes(name);

function columnIn(object: Section | undefined, name: unknown): string {
  return columnOf(mapsOf(object?.properties).find(isCalled(name)) ?? { name });
}

/** The constraints, relationships, quality rules and latency of Open Data Contract Standard 3.0 and 3.1. */
export function fromOdcs(folder: Folder): Import {
  const { contracts, passedOver } = contractsIn(folder);
  return { tables: contracts.flatMap(tablesOf), passedOver };
}

function tablesOf(contract: Section): ImportedTable[] {
  const objects = mapsOf(contract.schema);
  const promises = mapsOf(contract.slaProperties).map((promise) =>
    promiseOf(promise, contract.slaDefaultElement, objects),
  );
  const tables = objects.map((object): ImportedTable => {
    const properties = mapsOf(object.properties);
    const place = {
      names: [String(object.name), tableOf(object)],
      columnNamed: (name: unknown) => columnIn(object, name),
    };
    const key = properties
      .filter(({ primaryKey }) => isOn(primaryKey))
      .sort((a, b) => Number(a.primaryKeyPosition ?? 0) - Number(b.primaryKeyPosition ?? 0))
      .map(columnOf);
    const findings = [
      ...(key.length ? [{ test: 'primary key', rule: { kind: 'unique', fields: key } }] : []),
      ...properties.flatMap((property) => [
        ...constraintsOf(property),
        ...mapsOf(property.relationships).map(({ to }) => relationshipOf([columnOf(property)], to, objects)),
        ...mapsOf(property.quality).map((quality) => qualityOf(quality, { ...place, field: columnOf(property) })),
      ]),
      ...mapsOf(object.relationships).map((relationship) => objectRelationshipOf(relationship, object, objects)),
      ...mapsOf(object.quality).map((quality) => qualityOf(quality, place)),
      ...promises.filter((promise) => promise.object === object),
    ];
    return {
      name: String(object.name ?? tableOf(object)),
      table: tableOf(object),
      task: key.length ? { key } : {},
      findings,
    };
  });
  return [...tables, { name: String(contract.name ?? 'contract'), findings: promises.filter(({ object }) => !object) }];
}

/** Reads `table.column` and `schema/id/properties/id`. */
function resolved(reference: unknown, objects: Section[]): { object?: Section; column: string } {
  const [, table, column] =
    /^\/?schema\/([^/]+)\/properties\/([^/]+)$/.exec(String(reference)) ??
    /^([^.]+)\.([^.]+)$/.exec(String(reference)) ??
    [];
  const object = table ? objects.find(isCalled(table)) : undefined;
  return { object, column: columnIn(object, column ?? reference) };
}

function objectRelationshipOf({ from, to }: Section, owner: Section, objects: Section[]): Finding {
  const origins = listOf(from).map((reference) =>
    /[./]/.test(String(reference))
      ? resolved(reference, objects)
      : { object: owner, column: columnIn(owner, reference) },
  );
  const columns = origins.map(({ column }) => column);
  const finding = relationshipOf(columns, to, objects);
  const isOwn = origins.every(({ object }) => object === owner);
  return isOwn ? finding : { test: finding.test, note: `${listOf(from).join(', ')} is not in this table.` };
}

function relationshipOf(fields: string[], to: unknown, objects: Section[]): Finding {
  const targets = listOf(to).map((reference) => resolved(reference, objects));
  const test = `${fields.join(' ')} relationship`;
  const object = targets[0]?.object;
  if (!object || targets.some((target) => target.object !== object))
    return { test, note: `${listOf(to).join(', ')} is not in one table of this contract.` };
  const other = { table: tableOf(object), columns: targets.map(({ column }) => column) };
  return { test, rule: { kind: 'reference', fields, in: other } };
}

function promiseOf(
  { property, value, unit, element }: Section,
  usual: unknown,
  objects: Section[],
): Finding & { object?: Section } {
  const test = String(property);
  if (property !== 'latency' && property !== 'ly' && property !== 'freshness')
    return { test, note: 'It is a promise about the service, which the rows do not show.' };
  const reference = textOf(element ?? usual);
  const { object: named, column } = resolved(reference, objects);
  const holders = objects.filter((one) => mapsOf(one.properties).some((one) => columnOf(one) === column));
  const object = named ?? (holders.length === 1 ? holders[0] : undefined);
  const [, times, short] = LATENCY_UNITS.find(([pattern]) => pattern.test(String(unit))) ?? [];
  if (!object) return { test, note: 'Its element is not a column of this contract.' };
  if (!times) return { test, note: `The unit ${unit} is not known.` };
  const note = named
    ? undefined
    : `${reference} names no table of this contract, so the only one with that column is used.`;
  return { test, object, note, rule: { kind: 'freshness', field: column, maxAge: `${Number(value) * times}${short}` } };
}
