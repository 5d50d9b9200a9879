import type { SilenceTerms } from '../../events/incidents/incidents.service.js';
import { PageQuery } from '../shell/dto.js';
import { OptionalText, Prose, TextInput } from '../shell/request.js';

export class IncidentQuery extends PageQuery {
  @OptionalText('open (the default), closed or all.') state?: string;
  @OptionalText() task?: string;
}

export class NoteRequest {
  @Prose('a note') text!: string;
}

export class SilenceRequest implements SilenceTerms {
  @TextInput('4h') for!: string;
  @Prose('a reason') reason!: string;
}

export class TaskSilenceRequest extends SilenceRequest {
  @TextInput('orders') task!: string;
}
