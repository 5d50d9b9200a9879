import type { SilenceTerms } from '../../events/incidents/incidents.service.js';
import { OptionalText, Prose, TextInput } from '../shell/request.js';
import { TaskQuery } from '../tasks/dto.js';

export class IncidentQuery extends TaskQuery {
  @OptionalText('open (the default), closed or all.') state?: string;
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
