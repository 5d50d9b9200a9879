import { Page } from '../reply.js';
import { digestOf } from '../../../support/digest.js';

export interface Question {
  title: string;
  /** What will change. */
  lines: string[];
  button: string;
  /** A box that widens the change. */
  option?: { name: string; label: string };
}

/** Says what a form is about to do, and sends it again with the question's digest as `confirmed`. */
export class Confirmation extends Page {
  override isQuestion = true;

  /** `isOutdated` if the person has just confirmed something else. */
  constructor(question: Question, isOutdated = false) {
    super(new URL('confirmation.hbs', import.meta.url), question.title, {
      ...question,
      isOutdated,
      digest: digestOf(question),
    });
  }
}
