import { In } from 'typeorm';
import { dataRowOptions, type ActionDefinition } from '../../actions/action.js';
import type { Notice } from '../../actions/notice.js';
import { type Db } from '../../store/sql.js';
import { UserError } from '../../support/errors.js';
import type { Incident } from '../incidents/entities.js';
import { IncidentRepository } from '../incidents/incident.repository.js';
import { DeliveryRepository } from './delivery.repository.js';
import { UNDELIVERED } from './entities.js';

/** Why an action cannot take this notice, if it cannot. */
export function takeOverFault(action: ActionDefinition, notice: Notice): string | undefined {
  if (dataRowOptions(action)) return `"${action.name}" writes data rows, and takes no deliveries.`;
  if (notice.summary && !action.type.isMessage) return 'A digest can go only through an email or webhook action.';
  const isMerged = notice.results.some(({ task, ranAt }) => task !== notice.task || ranAt !== notice.ranAt);
  if (isMerged && !action.type.isMessage)
    return 'A mail about several runs can go only through an email or webhook action.';
  return undefined;
}

/** Gives an undelivered notice to another action, which then counts as told. */
export async function reroute(db: Db, id: string, action: ActionDefinition, now: Date): Promise<void> {
  const [deliveries, incidents] = [new DeliveryRepository(db), new IncidentRepository(db)];
  const where = { id, state: In(UNDELIVERED) };
  const delivery = await deliveries.findOne({ where, lock: { mode: 'pessimistic_write' } });
  const { name, type, options } = action;
  if (!delivery || delivery.action === name) return;
  const { messageId } = delivery;
  const fault = takeOverFault(action, delivery.notice);
  if (fault) throw new UserError(fault);

  const concerned = await incidents.lockByIds(delivery.notice.events.map(({ incident }) => incident));
  const untold = concerned.filter(({ told, closedAt }) => !closedAt && !told.includes(name));
  const entry = { at: now, kind: 'told', author: null, text: `${name}, in place of ${delivery.action}`, messageId };
  await incidents.saveChanges({
    changed: untold.map((incident) => ({ ...incident, told: [...incident.told, name] })),
    dropped: [],
    entries: concerned.map((incident) => ({ ...entry, incident })),
  });
  const [notice, atMostOnce] = [withClosures(delivery.notice, concerned), type.atMostOnce?.(options) ?? false];
  await deliveries.updateEach([
    { id, action: name, recipient: '', isLate: false, atMostOnce, notice, error: null, output: null },
  ]);
}

/** No recovery will follow for an incident that has closed meanwhile, so the notice itself says so. */
function withClosures(notice: Notice, incidents: Incident[]): Notice {
  const byId = new Map(incidents.map((incident) => [incident.id, incident]));
  const events = notice.events.map((event) => {
    const { closedAt, closure } = byId.get(event.incident) ?? {};
    if (!closedAt || event.event === 'resolved') return event;
    const since = `It has since been ${closure === 'unmended' ? 'left unmended' : closure}, on ${closedAt.toISOString().slice(0, 16).replace('T', ' ')} UTC.`;
    return event.note?.endsWith(since) ? event : { ...event, note: event.note ? `${event.note} ${since}` : since };
  });
  return { ...notice, events };
}
