import { ApiProperty, type ApiPropertyOptions } from '@nestjs/swagger';
import { getMetadataArgsStorage } from 'typeorm';

type Class<T = object> = new () => T;

/** A class, a list of one, the texts that it may be, or a schema. */
type Shape = Class | [Class] | readonly string[] | ApiPropertyOptions;

export const ANY_JSON: ApiPropertyOptions = { oneOf: [{ type: 'object' }, { type: 'array', items: {} }] };
export const CELL = { type: 'string', nullable: true } as const;

/** An object with any keys. */
export const mapOf = (values: object): ApiPropertyOptions => ({ type: 'object', additionalProperties: values });

function described(shape: Shape | undefined, nullable = false, required = true): PropertyDecorator {
  // OpenAPI allows `nullable` only beside a type.
  if (nullable && shape && 'oneOf' in shape)
    return described({ oneOf: shape.oneOf?.map((one, index) => ({ ...one, nullable: !index })) }, false, required);
  const isChoice = Array.isArray(shape) && typeof shape[0] === 'string';
  const isType = typeof shape === 'function' || Array.isArray(shape);
  const schema = isChoice ? { enum: shape } : isType ? { type: shape } : shape;
  return ApiProperty({ ...schema, ...(nullable && { nullable }), required } as ApiPropertyOptions);
}

/** These describe a property of an answer. A plain string, number, boolean, date or class needs no shape. */
export const Has = (shape?: Shape): PropertyDecorator => described(shape);
export const OrNull = (shape: Shape): PropertyDecorator => described(shape, true);
export const Optional = (shape?: Shape, nullable?: 'or null'): PropertyDecorator => described(shape, !!nullable, false);

const COLUMN_SHAPES: Record<string, Shape> = {
  text: String,
  uuid: String,
  timestamptz: Date,
  boolean: Boolean,
  json: ANY_JSON,
  jsonb: ANY_JSON,
};

/** The base of an answer that holds the columns of an entity, but for those that are left out. */
export function ColumnsOf<T extends object, K extends keyof T = never>(
  entity: Class<T>,
  ...omitted: K[]
): Class<Omit<T, K>> {
  class Answer {}
  for (const { propertyName, options } of getMetadataArgsStorage().filterColumns(entity)) {
    if (omitted.includes(propertyName as K)) continue;
    // The compiler leaves this on a property that is declared, and the description of JSON needs it.
    Reflect.defineMetadata('design:type', Object, Answer.prototype, propertyName);
    described(COLUMN_SHAPES[String(options.type)] ?? Number, options.nullable)(Answer.prototype, propertyName);
  }
  return Answer as Class<Omit<T, K>>;
}
