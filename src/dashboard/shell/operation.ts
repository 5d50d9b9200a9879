import { applyDecorators, HttpCode } from '@nestjs/common';
import { ApiBody, ApiOperation, ApiQuery, ApiResponse } from '@nestjs/swagger';

interface Details {
  query?: string[];
  /** An example of the body, from which its schema is drawn. */
  body?: Record<string, unknown>;
  isPaged?: boolean;
}

function schemaOf(example: unknown): object {
  if (Array.isArray(example)) return { type: 'array', items: schemaOf(example[0]) };
  return { type: typeof example, example };
}

/** Describes a route for OpenAPI. Every route answers 200 with JSON, or an error as `{ "error": "..." }`. */
export function Operation(summary: string, { query = [], body, isPaged }: Details = {}): MethodDecorator {
  const properties = Object.fromEntries(Object.entries(body ?? {}).map(([key, example]) => [key, schemaOf(example)]));
  return applyDecorators(
    HttpCode(200),
    ApiOperation({ summary }),
    ApiResponse({
      status: 200,
      description: isPaged ? '`{ items, page, next, previous }`. `next` is null on the last page.' : 'Done.',
    }),
    ...[...query, ...(isPaged ? ['page', 'limit'] : [])].map((name) =>
      ApiQuery({ name, required: false, type: String }),
    ),
    ...(body ? [ApiBody({ required: false, schema: { type: 'object', properties } })] : []),
  );
}

export const DONE = { done: true };
export type Done = typeof DONE;
