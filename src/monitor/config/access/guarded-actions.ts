import type { Config } from '../../../definitions/config.js';
import { distinct, distinctBy, groupBy, isRecord, listOf } from '../../../support/collections.js';
import { useOf, type Use } from './policy.js';

export interface GuardedAction {
  uses: Use[];
  /** The task that it runs. */
  starts?: string;
}

/** Every action that there has been, by name. One that nothing fires any more keeps its last uses. */
export function guardedActions(config: Config, before: Record<string, GuardedAction>): Map<string, GuardedAction> {
  const [all, current] = [new Map(Object.entries(before)), usesOfActions(config)];
  for (const { name, type, options } of config.actions.values())
    all.set(name, { uses: current.get(name) ?? all.get(name)?.uses ?? [[]], starts: type.starts?.(options) });
  return all;
}

/** An owner's actions are its own, also while it has no task. */
function usesOfActions({ entries, actions, root }: Config): Map<string, Use[]> {
  const fired = (events: unknown): string[] => listOf(events).map(actionOfEvent);
  const all: (readonly [string, Use])[] = [
    ...[...fired(root.defaults.events), ...fired(root.digest?.do)].map((action) => [action, useOf()] as const),
    ...Object.entries(root.owners).flatMap(([owner, raw]) =>
      fired(isRecord(raw) ? raw.events : []).map((action) => [action, useOf(owner)] as const),
    ),
    ...[...actions.values()].flatMap(({ name, owners = [] }) => owners.map((owner) => [name, useOf(owner)] as const)),
    ...entries.flatMap(({ subscriptions, options, checks }) =>
      subscriptions.flatMap(({ action, checks: heard }) => {
        const owners = heard?.map((name) => checks.find((check) => check.name === name)?.options.owner) ?? [undefined];
        return distinct(owners).map((owner) => [action.name, useOf(options.owner, owner)] as const);
      }),
    ),
  ];
  return new Map(
    [...groupBy(all, ([action]) => action)].map(([action, own]) => [
      action,
      distinctBy(
        own.map(([, use]) => use),
        (use) => JSON.stringify(use),
      ),
    ]),
  );
}

export const actionOfEvent = (event: unknown): string => String(isRecord(event) ? event.do : event);
