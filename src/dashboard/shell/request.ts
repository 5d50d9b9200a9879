import { applyDecorators, Injectable, type ArgumentMetadata, type PipeTransform } from '@nestjs/common';
import { ApiProperty, type ApiPropertyOptions } from '@nestjs/swagger';
import { Length, validateSync } from 'class-validator';
import { isRecord, mapValues } from '../../support/collections.js';
import { InvalidInput, NotFound } from '../../support/errors.js';
import { filterOf, textOf, textsOf, type Fields } from '../../support/input.js';

type Reader = (raw: unknown, all: Fields) => unknown;
type Readers = Record<string, Reader>;

const READERS = 'assay:readers';
const LONGEST_TEXT = 2000;

const readersOf = (dto: object): Readers | undefined => Reflect.getMetadata(READERS, dto) as Readers | undefined;

/** A property of a request: how to read it from a form, a query or JSON, and how OpenAPI describes it. */
export function Input(read: Reader, schema: ApiPropertyOptions): PropertyDecorator {
  return (dto, key) => {
    Reflect.defineMetadata(READERS, { ...readersOf(dto), [key]: read }, dto);
    ApiProperty({ required: false, ...schema } as ApiPropertyOptions)(dto, key);
  };
}

export const TextInput = (example?: string): PropertyDecorator =>
  Input(textOf, { type: String, required: true, example });
export const ListInput = (example: string): PropertyDecorator => Input(textsOf, { type: [String], example: [example] });

export const OptionalText = (description?: string): PropertyDecorator => Input(filterOf, { type: String, description });
/** Text to look for. Spaces around it come from pasting. */
export const SearchText = (description?: string): PropertyDecorator =>
  Input((raw) => filterOf(textOf(raw).trim()), { type: String, description });
export const OptionalId = (): PropertyDecorator => Input((raw) => (raw ? idOf(raw) : undefined), { type: Number });

/** Something that a person writes, such as a reason. */
export function Prose(what: string, shortest = 1): PropertyDecorator {
  return applyDecorators(
    Input((raw) => textOf(raw).trim(), { type: String, required: shortest > 0, maxLength: LONGEST_TEXT }),
    Length(shortest, LONGEST_TEXT, { message: `Give ${what}, of up to ${LONGEST_TEXT} characters.` }),
  );
}

export function idOf(value: unknown): number {
  if (!/^\d{1,10}$/.test(textOf(value)) || Number(value) >= 2 ** 31)
    throw new NotFound('There is nothing with that id.');
  return Number(value);
}

export function uuidOf(value: unknown): string {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(textOf(value)))
    throw new NotFound('There is nothing with that id.');
  return textOf(value);
}

/** Nest's own pipe walks all of a posted definition, and drops keys such as `constructor` that may name a column. */
@Injectable()
export class RequestPipe implements PipeTransform {
  transform(value: unknown, { type, metatype: Dto }: ArgumentMetadata): unknown {
    if (type === 'param' && typeof value === 'string') return textOf(value);
    const readers = Dto && type !== 'custom' && readersOf(Dto.prototype as object);
    if (!readers) return value;
    const sent = isRecord(value) ? value : {};
    const values = mapValues(readers, (read, key) => read(sent[key], sent));
    const request = Object.assign(new Dto() as object, values);
    const [fault] = validateSync(request, { forbidUnknownValues: false });
    if (fault) throw new InvalidInput(fault.property, String(Object.values(fault.constraints ?? {})[0]));
    return request;
  }
}
