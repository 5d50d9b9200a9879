import { applyDecorators, HttpCode } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import { Done, Fault } from './dto.js';

/** Describes a route for OpenAPI, which draws its request from the DTOs among its parameters. */
export function Operation(
  summary: string,
  answer: (new () => object) | [new () => object] | { mediaType: string } = Done,
): MethodDecorator {
  const content = 'mediaType' in answer ? { content: { [answer.mediaType]: {} } } : { type: answer };
  return applyDecorators(
    HttpCode(200),
    ApiOperation({ summary }),
    ApiResponse({ status: 200, description: 'Done.', ...content }),
    ApiResponse({ status: 'default', description: 'Why it was not done.', type: Fault }),
  );
}
