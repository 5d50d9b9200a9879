import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { ApiParam } from '@nestjs/swagger';
import type { VisitorRequest } from '../../auth/roles.js';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { requireTask } from '../../monitor/config/snapshot.js';
import { textOf } from '../../support/input.js';

function describe(controller: object, route: string | symbol = ''): void {
  const method = Object.getOwnPropertyDescriptor(controller, route) as PropertyDescriptor;
  ApiParam({ name: 'task', type: String })(controller, route, method);
}

function taskOf(_: unknown, context: ExecutionContext): RegisteredTask {
  const { snapshot, params } = context.switchToHttp().getRequest<VisitorRequest>();
  return requireTask(snapshot, textOf(params.task));
}

/** The task that the route's `:task` names. */
export const NamedTask = createParamDecorator(taskOf, [describe]);
