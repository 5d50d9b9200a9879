import { OWNER_MAIL, type ActionDefinition, type ActionType } from '../../actions/action.js';
import { NEEDS_SMTP, bareAddress } from '../../actions/email/email.js';
import { ACTION_TYPES } from '../../actions/index.js';
import { type Problem, readLeniently } from '../../options/read.js';
import { cached, groupBy, distinct } from '../../support/collections.js';
import { BUILT_IN_CHECKS } from '../../support/status.js';
import type { Check, Team } from '../config.js';
import { EventOptions, RootOptions, OwnerOptions, TaskOptions } from '../options.js';
import { requireKnown } from './library.js';

/** What an owner's tasks and rules fire. Its addresses are among the actions. */
export type Owners = ReadonlyMap<string, EventOptions[]>;

/** Each address is an action of its own, so that it gets one mail from a run however many owners share it. */
export function readOwners(
  root: RootOptions,
  baseDir: string,
  problems: Problem[],
): { owners: Owners; mails: ActionDefinition[]; teams: Map<string, Team> } {
  const type = ACTION_TYPES.find(({ name }) => name === 'email') as ActionType;
  const mails = new Map<string, ActionDefinition>();
  const owners = new Map<string, EventOptions[]>();
  const teams = new Map<string, Team>();
  for (const [owner, raw] of Object.entries(root.owners)) {
    const path = ['owners', owner];
    const { email, events, ...team } = readLeniently(OwnerOptions, raw ?? {}, path, problems);
    if (team.groups.length) teams.set(owner, { groups: team.groups, private: team.private });
    if (email.length && !root.smtp) problems.push({ path: [...path, 'email'], message: NEEDS_SMTP });
    for (const [index, { do: name }] of events.entries())
      if (name) requireKnown(name, Object.keys(root.actions), 'action', [...path, 'events', index, 'do'], problems);
    const own = email.map((to) => {
      const ownerAddress = bareAddress(to).toLowerCase();
      const name = OWNER_MAIL + ownerAddress;
      cached(mails, name, () => ({
        name,
        type,
        options: readLeniently(type.Options, { to }, path, []),
        baseDir,
        ownerAddress,
        owners: [],
      })).owners?.push(owner);
      return { do: name };
    });
    owners.set(owner, [...own, ...events]);
  }
  return { owners, mails: [...mails.values()], teams };
}

/** A task's events for its owners. A rule whose own owner cannot be told of anything is left to the task's. */
export function ownersEvents(
  { owner }: TaskOptions,
  checks: Check[],
  owners: Owners,
): (EventOptions & { only?: string[] })[] {
  const hears = ({ options, aliases }: Check): boolean =>
    !!owners.get(String(options.owner))?.some(({ rules }) => !rules || rules.some((rule) => aliases.includes(rule)));
  const ownerOf = (check: Check): string | undefined => (hears(check) ? check.options.owner : owner);
  const byOwner = groupBy(checks, ownerOf);
  return distinct([owner, ...byOwner.keys()]).flatMap((name) => {
    const names = byOwner.get(name)?.map((check) => check.name) ?? [];
    const only = name === owner ? (names.length < checks.length ? [...names, ...BUILT_IN_CHECKS] : undefined) : names;
    return name === undefined ? [] : (owners.get(name) ?? []).flatMap((event) => limitedTo(event, only));
  });
}

/** A run has not passed while another owner's rule fails. */
function limitedTo(event: EventOptions, only?: string[]): (EventOptions & { only?: string[] })[] {
  if (!only || !event.when?.includes('passed')) return [{ ...event, only }];
  return [
    { ...event, when: event.when.filter((type) => type !== 'passed'), only },
    { ...event, when: ['passed'] },
  ];
}
