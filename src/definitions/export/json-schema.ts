import { ActionOptions } from '../../actions/action.js';
import { ACTION_TYPES } from '../../actions/index.js';
import { optionsOf, type OptionInfo, type OptionsClass } from '../../options/registry.js';
import { RULE_KINDS } from '../../rules/index.js';
import { SOURCE_TYPES } from '../../sources/index.js';
import { FieldDefinition, MetricDefinition, OwnerOptions, RootOptions, RuleUse, TaskOptions } from '../options.js';

type Schema = Record<string, unknown>;
type Plugin = { name: string; summary: string; Options: OptionsClass };

// Any value may be written as ${NAME}, and text may be a number that YAML has read as one.
const SCALAR = { type: ['string', 'number', 'boolean'] };
const VARIABLE = { type: 'string', pattern: '\\$\\{' };
const STRICT: Record<string, Schema> = { flag: { type: 'boolean' }, count: { type: 'integer' } };
const RULE = { $ref: '#/definitions/rule' };
const mapOf = (values: Schema): Schema => ({ type: ['object', 'null'], additionalProperties: values });
const oneOrMany = (items: Schema): Schema => ({ anyOf: [{ type: 'array', items }, items] });

function valueOf({ type, choices, shape, shorthand }: OptionInfo): Schema {
  if (shape) return shorthand ? { anyOf: [objectOf(shape), SCALAR] } : objectOf(shape);
  const strict = choices ? { enum: choices } : STRICT[type];
  return strict ? { anyOf: [strict, VARIABLE] } : SCALAR;
}

function propertiesOf(shape: OptionsClass, free: Record<string, Schema> = {}): Record<string, Schema> {
  const entries = optionsOf(shape).map((info) => {
    const value = info.list ? oneOrMany(valueOf(info)) : valueOf(info);
    return [info.key, { description: info.help, ...(free[info.key] ?? (info.map ? mapOf(value) : value)) }] as const;
  });
  return Object.fromEntries(entries);
}

/** No key is required here: `defaults`, `use` and `each` may supply it. */
function objectOf(shape: OptionsClass, free?: Record<string, Schema>): Schema {
  return { type: 'object', properties: propertiesOf(shape, free), additionalProperties: false };
}

/** An object whose `key` says which other keys it takes. */
function taggedBy(key: string, plugins: Plugin[], common: Record<string, Schema> = {}): Schema {
  return {
    type: 'object',
    properties: {
      [key]: { anyOf: plugins.map(({ name, summary }) => ({ const: name, description: summary })) },
      ...common,
    },
    allOf: plugins.map(({ name, Options }) => ({
      if: { properties: { [key]: { const: name } }, required: [key] },
      then: {
        properties: {
          ...Object.fromEntries([key, ...Object.keys(common)].map((known) => [known, true])),
          ...propertiesOf(Options),
        },
        additionalProperties: false,
      },
    })),
  };
}

/** For editors. It is drawn from the descriptions that validation uses. */
export function configSchema(): Schema {
  const rules = oneOrMany({ anyOf: [RULE, SCALAR] });
  const task = { $ref: '#/definitions/task' };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Assay config',
    ...objectOf(RootOptions, {
      owners: mapOf(objectOf(OwnerOptions)),
      sources: mapOf(taggedBy('type', SOURCE_TYPES)),
      fields: mapOf({ ...objectOf(FieldDefinition), type: ['object', 'null'] }),
      fieldSets: mapOf({ type: 'array', items: SCALAR }),
      metrics: mapOf(objectOf(MetricDefinition)),
      rules: mapOf(RULE),
      ruleSets: mapOf(rules),
      actions: mapOf(taggedBy('type', ACTION_TYPES, propertiesOf(ActionOptions))),
      defaults: { allOf: [task] },
      tasks: mapOf(task),
    }),
    definitions: { rule: taggedBy('kind', RULE_KINDS, propertiesOf(RuleUse)), task: objectOf(TaskOptions, { rules }) },
  };
}
