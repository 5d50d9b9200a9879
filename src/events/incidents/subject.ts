import { Incident } from './entities.js';

/** What an incident is about: one group of one check, or a source. */
export type Subject = Pick<Incident, 'checkId' | 'source' | 'label'>;

export const keyOf = ({ checkId, source, label }: Subject): string => JSON.stringify([checkId, source, label]);
