import { createParamDecorator, SetMetadata, type CustomDecorator } from '@nestjs/common';
import type { Request } from 'express';
import type { ConfigSnapshot } from '../monitor/config/snapshot.js';

/** Each role may do all that those before it may. */
export const ROLES = ['viewer', 'steward', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** What an admin gives a user or a token. */
export interface Grant {
  role: Role;
  groups?: string[];
}

export interface Visitor {
  name: string;
  role: Role;
  /** Those of the provider, or those that an admin has given. Owners grant access by them. */
  groups?: string[];
  /** The label of the provider through which they have signed in. Absent for users and tokens. */
  provider?: string;
  /** What forms must carry. Absent for a bearer token, which no browser sends by itself. */
  csrf?: string;
}

export type VisitorRequest = Request & {
  snapshot: ConfigSnapshot;
  visitor?: Visitor;
  /** The account that a sign-in is for, whoever the browser was signed in as. */
  account?: string;
  /** What the audit log should know beyond the request's own fields. */
  audited?: Record<string, string>;
  /** The answer asks for a confirmation, so there is nothing to record yet. */
  isOnlyAsked?: boolean;
};

export const NEEDED_ROLE = 'neededRole';

/** Without this, a route needs a viewer to read and an admin for anything else. */
export const Needs = (role: Role | 'nobody'): CustomDecorator => SetMetadata(NEEDED_ROLE, role);

export const Who = createParamDecorator((_, context) => context.switchToHttp().getRequest<VisitorRequest>().visitor);

export const Snapshot = createParamDecorator(
  (_, context) => context.switchToHttp().getRequest<VisitorRequest>().snapshot,
);

export function may(visitor: Visitor | undefined, role: Role): boolean {
  return visitor !== undefined && ROLES.indexOf(visitor.role) >= ROLES.indexOf(role);
}
