import { createParamDecorator } from '@nestjs/common';
import { ApiParam } from '@nestjs/swagger';
import type { VisitorRequest } from '../../auth/roles.js';
import { requireTask } from '../../monitor/config/snapshot.js';
import { textOf } from '../../support/input.js';

/** The task that the route's `:task` names. */
export const NamedTask = createParamDecorator(
  (_, context) => {
    const { snapshot, params } = context.switchToHttp().getRequest<VisitorRequest>();
    return requireTask(snapshot, textOf(params.task));
  },
  [
    (controller, route) =>
      ApiParam({ name: 'task', type: String })(
        controller,
        route as string,
        Object.getOwnPropertyDescriptor(controller, route as string) as PropertyDescriptor,
      ),
  ],
);
