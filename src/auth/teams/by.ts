import { createParamDecorator } from '@nestjs/common';
import type { Author } from '../../monitor/authoring/definitions.service.js';
import type { Viewer } from '../../monitor/config/access/view.js';
import { may, type Visitor, type VisitorRequest } from '../roles.js';

/** Whose part of the config a request gets. Someone who has not signed in is in no group. */
export const viewerOf = (visitor?: Visitor): Viewer => ({ isAdmin: may(visitor, 'admin'), groups: visitor?.groups });

/** The visitor, as a reader of definitions or the author of a change to them. */
export const By = createParamDecorator((_, context): Author => {
  const { visitor } = context.switchToHttp().getRequest<Required<VisitorRequest>>();
  return { name: visitor.name, ...viewerOf(visitor) };
});
