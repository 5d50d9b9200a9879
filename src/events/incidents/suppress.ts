import type { Silence } from './entities.js';
import type { Subject } from './subject.js';

/** The second stage: whether nobody should hear of the subject for now. Its incident still moves on. */
export const isSuppressed = ({ checkId, source }: Subject, taskId: number, silences: Silence[]): boolean =>
  silences.some(
    (silence) => silence.taskId === taskId || (checkId ? silence.checkId === checkId : silence.source === source),
  );
