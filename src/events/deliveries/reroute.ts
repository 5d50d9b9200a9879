import { In } from 'typeorm';
import type { ActionDefinition } from '../../actions/action.js';
import type { Notice } from '../../actions/notice.js';
import { dataRowOptions } from '../../actions/records.js';
import { insertAll, storable, type Db } from '../../store/sql.js';
import { UserError } from '../../support/errors.js';
import { Delivery, Incident, UNDELIVERED } from '../entities.js';

/** Why an action cannot take this notice, if it cannot. */
export function takeOverFault(action: ActionDefinition, notice: Notice): string | undefined {
  if (dataRowOptions(action)) return `"${action.name}" writes data rows, and takes no deliveries.`;
  if (notice.summary && !action.type.isMessage) return 'A digest can go only through an email or webhook action.';
  return undefined;
}

/** Gives an undelivered notice to another action, which then counts as told. */
export async function reroute(db: Db, id: string, action: ActionDefinition, now: Date): Promise<void> {
  const lock = { mode: 'pessimistic_write' } as const;
  const delivery = await db.findOne(Delivery, { where: { id, state: In(UNDELIVERED) }, lock });
  const { name, type, options } = action;
  if (!delivery || delivery.action === name) return;
  const { notice, messageId } = delivery;
  const fault = takeOverFault(action, notice);
  if (fault) throw new UserError(fault);

  const incidents = await db.find(Incident, { where: { id: In(notice.events.map(({ incident }) => incident)) }, lock });
  for (const { id: incident, told, closedAt } of incidents)
    if (!closedAt && !told.includes(name)) await db.update(Incident, incident, { told: [...told, name] });
  const text = `${name}, in place of ${delivery.action}`;
  await insertAll(
    db,
    'incident_entries',
    incidents.map(({ id: incidentId }) => ({ incidentId, at: now, kind: 'told', author: null, text, messageId })),
  );
  await db.query(
    "update deliveries set action = $2, recipient = '', at_most_once = $3, notice = $4, error = null, output = null where id = $1",
    [id, name, type.atMostOnce?.(options) ?? false, storable(withClosures(notice, incidents))],
  );
}

/** No recovery will follow for an incident that has closed meanwhile, so the notice itself says so. */
function withClosures(notice: Notice, incidents: Incident[]): Notice {
  const byId = new Map(incidents.map((incident) => [incident.id, incident]));
  const events = notice.events.map((event) => {
    const { closedAt, closure } = byId.get(event.incident) ?? {};
    if (!closedAt || event.event === 'resolved') return event;
    const since = `It has since been ${closure}, on ${closedAt.toISOString().slice(0, 16).replace('T', ' ')} UTC.`;
    return event.note?.endsWith(since) ? event : { ...event, note: event.note ? `${event.note} ${since}` : since };
  });
  return { ...notice, events };
}
