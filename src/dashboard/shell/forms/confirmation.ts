import { Page } from '../reply.js';

export interface Question {
  title: string;
  /** What will change. */
  lines: string[];
  button: string;
  /** A box that widens the change. */
  option?: { name: string; label: string };
}

/** Says what a form is about to do, and sends it again with `confirmed`. */
export class Confirmation extends Page {
  override isQuestion = true;

  constructor(question: Question) {
    super(new URL('confirmation.hbs', import.meta.url), question.title, question);
  }
}
