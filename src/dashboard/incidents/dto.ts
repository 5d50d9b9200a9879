import type { SilenceTerms } from '../../events/incidents/incidents.service.js';
import { Input, OptionalText, Prose, TextInput } from '../shell/request.js';
import { TaskQuery } from '../tasks/dto.js';

export class IncidentQuery extends TaskQuery {
  @OptionalText('open (the default), closed or all.') state?: string;
}

export class NoteRequest {
  @Prose('a note') text!: string;
}

export class SilenceRequest implements Omit<SilenceTerms, 'zone'> {
  @OptionalText('A duration, such as 4h.') for?: string;
  @OptionalText("A time in place of that, such as 2027-03-15T08:00. Without an offset, it is in the config's zone.")
  until?: string;
  @Prose('a reason') reason!: string;
}

export class SilenceForm extends SilenceRequest {
  @Input(Boolean, { type: Boolean }) wholeTask!: boolean;
}

export class TaskSilenceRequest extends SilenceRequest {
  @TextInput('orders') task!: string;
}

export class AcknowledgeRequest {
  @Prose('a note', 0) text!: string;
}
