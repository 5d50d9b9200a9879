import { textOf } from '../../support/input.js';
import { keptForm, type SentForm } from '../shell/forms/sent-form.js';
import { localPath } from '../shell/reply.js';
import { TextInput, Input } from '../shell/request.js';

export class PasswordForm {
  @TextInput() password!: string;
  /** Asked for when a password is changed. */
  @TextInput() current!: string;
}

export class SignInQuery {
  @Input((raw) => localPath(raw), { type: String }) next!: string;
  /** The provider is to ask who it is, even if it knows. */
  @Input(Boolean, { type: Boolean }) fresh!: boolean;
}

export class SignInForm extends SignInQuery {
  @Input((raw) => textOf(raw).trim().slice(0, 200), { type: String }) username!: string;
  @Input(keptForm, { type: String }) kept?: SentForm;
  @TextInput() password!: string;
}
