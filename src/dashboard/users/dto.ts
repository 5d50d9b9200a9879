import { IsIn, Matches } from 'class-validator';
import { AuditEntry, Person } from '../../auth/entities.js';
import { ROLES, type Role } from '../../auth/roles.js';
import { Has, ColumnsOf, OrNull } from '../../support/answer.js';
import { textOf } from '../../support/input.js';
import { PageQuery } from '../shell/dto.js';
import { Input, OptionalText, SearchText } from '../shell/request.js';
import { THINGS } from './audit-wording.js';
import { groupsIn } from './group-list.js';

export class GrantRequest {
  @Input(textOf, { enum: ROLES, required: true })
  @IsIn(ROLES, { message: `The role must be one of: ${ROLES.join(', ')}.` })
  role!: Role;
  @Input(groupsIn, { type: [String], example: ['hr-data'], description: 'Owners grant access by these.' })
  groups?: string[];
}

/** For a new user or token. */
export class NewAccount extends GrantRequest {
  @Input((raw) => textOf(raw).trim(), { type: String, required: true, example: 'analyst' })
  @Matches(/^[\p{L}\p{N}][\p{L}\p{N}@._+'-]{0,99}$/u, {
    message: "A name has up to 100 letters, digits and @ . _ + ' -, and starts with a letter or digit.",
  })
  name!: string;
}

export class UserAnswer {
  @Has() name!: string;
  @Has(ROLES) role!: Role;
  @Has([String]) groups!: string[];
  @Has() hasPassword!: boolean;
}

export class PersonAnswer extends ColumnsOf(Person, 'groups') {
  @Has([String]) groups!: string[];
  @OrNull({ type: String, enum: [...ROLES, null] }) role!: Role | null;
}

export class TokenAnswer {
  @Has() name!: string;
  @Has(ROLES) role!: Role | null;
  @Has([String]) groups!: string[];
  @Has() createdAt!: Date;
}

export class PasswordLink {
  @Has() link!: string;
}

export class NewToken {
  @Has() token!: string;
}

export class AuditQuery extends PageQuery {
  @OptionalText('Who made the request.') actor?: string;
  @OptionalText(`One of: ${THINGS.join(', ')}.`) thing?: string;
  @SearchText('Text to find in what was acted on, such as the name of a rule.') name?: string;
}

export class AuditAnswer extends ColumnsOf(AuditEntry) {
  @Has() sentence!: string;
}
