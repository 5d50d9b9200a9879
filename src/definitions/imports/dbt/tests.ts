import { isRecord } from '../../../support/collections.js';
import type { Section } from '../../options.js';
import { amended, joined, mapOf, skipped, textOf, type Finding, type Translation } from '../finding.js';
import { pathWithin } from '../folder.js';
import { attempted, requireLiteral } from './arguments.js';
import { GENERIC_TESTS, type RelationOf } from './generic-tests.js';
import type { Project } from './project.js';
import type { Description, Resource } from './resource.js';
import { configured } from './test-config.js';
import { testsOn } from './versions.js';
import { pythonText } from './yaml.js';

/** These may stand beside a test's arguments, as well as under `config`. */
const CONFIG_KEYS = [
  ...['enabled', 'where', 'severity', 'warn_if', 'error_if', 'fail_calc', 'limit'],
  ...['tags', 'meta', 'store_failures', 'store_failures_as', 'sql_header', 'database', 'schema', 'alias'],
];
const REFERENCE_KEYS = ['to', 'compare_model'];

/** One use of a generic test. */
interface TestCall {
  type: string;
  name?: string;
  given: Section;
  config: Section;
  isMisshapen: boolean;
}

/** The generic tests of a resource and its columns. */
export function testFindings(resource: Resource, description: Description, relationOf: RelationOf): Finding[] {
  const { columns, tests, quotesColumns, file } = description;
  const { project } = resource;
  const onColumns = columns.flatMap((column) => {
    const sql = (column.quote ?? quotesColumns) ? `"${column.name}"` : String(column.name);
    return testsOn(column).map((test) => callOf(test, sql));
  });
  // For a test dbt drops the first folder of the path, however deep the model path is.
  const folders = pathWithin(project.root, file.path)?.split('/').slice(1, -1) ?? [];

  return [...onColumns, ...tests.map((test) => callOf(test))].map((call) => {
    const levels = [...folders, call.name ?? generatedName(call, resource)];
    const config = project.configOf('data_tests', levels, call.config);
    const column = textOf(call.given.column_name)?.replace(/^"(.*)"$/, '$1');
    const test = call.name ?? [column, shortName(call.type)].filter(Boolean).join(' ');
    return { test, ...attempted(() => translated({ ...call, config }, project, relationOf)) };
  });
}

const shortName = (type: string): string => type.replace(/^dbt(_utils)?\./, '');

function callOf(test: unknown, column?: string): TestCall {
  const entry = isRecord(test) ? test : { [String(test)]: {} };
  const { test_name, ...beside } = entry;
  const [type = '', body] = test_name ? [String(test_name), beside] : (Object.entries(entry)[0] ?? []);
  const { arguments: nested, ...outer } = mapOf(body);
  const all: Section = { ...outer, ...(column && { column_name: column }), ...mapOf(nested) };
  const { name, description, config, ...rest } = all;
  const stated = Object.entries({ ...rest, ...mapOf(config) }).filter(([, value]) => value !== null);
  return {
    type,
    name: textOf(name),
    given: Object.fromEntries(Object.entries(rest).filter(([key]) => !CONFIG_KEYS.includes(key))),
    config: Object.fromEntries(stated.filter(([key]) => CONFIG_KEYS.includes(key))),
    isMisshapen: (!test_name && Object.keys(entry).length !== 1) || !isRecord(body ?? {}),
  };
}

/** The name that dbt gives a test, by which `dbt_project.yml` may configure it. */
function generatedName({ type, given }: TestCall, { name, reference }: Resource): string {
  const macro = type.replace(/^(\w+\.)?/, reference.kind === 'source' ? '$1source_' : '$1').replace('.', '_');
  const values = Object.keys(given)
    .sort()
    .flatMap((key) => given[key]);
  return `${macro}_${name}_${values.map((value) => pythonText(value).replace(/\W+/g, '_')).join('__')}`;
}

function translated(
  { type, given, config, isMisshapen }: TestCall,
  project: Project,
  relationOf: RelationOf,
): Translation {
  const name = shortName(type);
  const generic = Object.hasOwn(GENERIC_TESTS, name) ? GENERIC_TESTS[name] : undefined;
  if (config.enabled === false) return skipped('It is disabled.');
  if (isMisshapen) return skipped('Its arguments are not a map under its name, as dbt demands. Check the indentation.');
  if (!generic) return skipped(`No rule stands for ${type}. Write it as an expression or sql rule.`);
  if (name === type && project.macros.has(`test_${name}`))
    return skipped(`The project defines its own ${name}. Write it as an expression or sql rule.`);

  for (const [key, value] of Object.entries(given)) if (!REFERENCE_KEYS.includes(key)) requireLiteral(value);
  const unknown = Object.keys(given).filter((key) => key !== 'column_name' && !generic.takes?.includes(key));
  const note = joined(unknown.length > 0 && `It is applied without ${unknown.join(', ')}.`);
  return configured(amended(generic.translate(given, relationOf), {}, note), config);
}
