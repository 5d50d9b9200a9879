import { Injectable } from '@nestjs/common';
import type { Config, Task } from '../../definitions/config.js';
import { SECTION_NOUNS, usersOf } from '../../definitions/edit/references.js';
import { unknownColumns } from '../../definitions/edit/unknown-columns.js';
import { isInFiles } from '../../definitions/edit/with-dashboard.js';
import { ConfigError } from '../../definitions/load/config-files.js';
import { RootOptions, type Section } from '../../definitions/options.js';
import { namesOf } from '../../fields/columns.js';
import { CatalogueService } from '../../monitor/authoring/catalogue.service.js';
import type { Draft } from '../../monitor/authoring/definition-edits.service.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { distinct, distinctBy } from '../../support/collections.js';
import { messageOf, UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { didYouMean } from '../../support/wording.js';
import { Page } from '../shell/reply.js';
import { allControls, type Control } from './forms/control.js';
import { formFor, isForAdmins, kindOf } from './forms/definition-form.js';
import { placeFaults } from './forms/faults.js';

/** A form's state. `identity` and `was` are set for a definition that exists. */
export interface Editing extends Draft {
  identity?: number;
  /** The task to try a rule on. */
  on?: string;
}

interface Outcome {
  error?: UserError;
  warnings?: Warning[];
  trial?: object;
  /** Another person's version, as YAML. */
  theirs?: string | null;
}

interface Warning {
  column: string;
  text: string;
}

/** With only the actions that the visitor may have a task fire. */
export function offeredRoot({ config: { root }, access }: ConfigSnapshot): RootOptions {
  return {
    ...root,
    actions: Object.fromEntries(Object.entries(root.actions).filter(([name]) => access.ofAction(name) === 'full')),
  };
}

/** Draws the editor. */
@Injectable()
export class EditorPages {
  constructor(
    private readonly catalogue: CatalogueService,
    private readonly clock: Clock,
  ) {}

  /** The columns that a change would begin to read, and that their tables were not seen to have. */
  async warnings(snapshot: ConfigSnapshot, changed: Config): Promise<Warning[]> {
    const { config, access } = snapshot;
    const known = new Map(
      (await this.catalogue.known(snapshot)).map((one) => [`${one.source} ${one.name}`, one.columns]),
    );
    const ownOf = ({ tasks }: Config): Task[] =>
      [...tasks.values()]
        .filter(({ options }) => access.ofOwners(options.owner) === 'full')
        .map((task) => ({
          ...task,
          checks: task.checks.filter(({ options }) => access.ofOwners(options.owner) === 'full'),
        }));
    const warningsOf = (one: Config): Warning[] =>
      unknownColumns(ownOf(one), (source, table) => known.get(`${source} ${table}`) ?? undefined).map(
        ({ column, table, columns }) => ({
          column,
          text: `${table} has no column "${column}". ${didYouMean(column, columns)}`,
        }),
      );
    const old = new Set(warningsOf(config).map(({ text }) => text));
    return distinctBy(
      warningsOf(changed).filter(({ text }) => !old.has(text)),
      ({ text }) => text,
    ).slice(0, 10);
  }

  async form(
    snapshot: ConfigSnapshot,
    editing: Editing,
    { error, warnings = [], ...outcome }: Outcome = {},
  ): Promise<Page> {
    const [{ config, files, access }, { section, body, was }] = [snapshot, editing];
    const tasks = [...config.tasks.values()].filter(({ options }) => access.ofOwners(options.owner) === 'full');
    const on =
      editing.on ?? tasks.find(({ checks }) => was && checks.some((check) => check.definitions.includes(was)))?.name;
    const { main, more } = formFor(section, body, offeredRoot(snapshot), this.clock.now());
    const controls = [...main, ...more];
    const faults =
      error instanceof ConfigError
        ? placeFaults(controls, editing, body, error.problems)
        : error
          ? [messageOf(error)]
          : [];
    for (const control of allControls(controls)) {
      const own = warnings
        .filter(({ column }) => control.list && control.values.includes(column))
        .map(({ text }) => text);
      if (own.length) control.faults = own;
    }
    const isRule = section === 'rules' || section === 'ruleSets';
    return new Page(new URL('editor.hbs', import.meta.url), was ?? `New ${SECTION_NOUNS[section]}`, {
      ...{ ...editing, ...outcome, main, more, faults, warnings },
      marked: allControls(controls).filter((control) => control.faults),
      isMoreOpen: allControls(more).some((control) => control.faults),
      hasFailed: !!error,
      noun: SECTION_NOUNS[section],
      kind: kindOf(body),
      isForAdmins: isForAdmins(section, body),
      lists: await this.suggestions(
        snapshot,
        editing,
        section === 'tasks' ? body : tasks.find((task) => task.name === on)?.options,
        controls,
      ),
      hosts: isRule && tasks.map((task) => ({ name: task.name, isChosen: task.name === on })),
      canTry: section === 'tasks' || (isRule && tasks.length > 0),
      isAdded: !!editing.addTo && !isInFiles(files, { section: 'tasks', name: editing.addTo }),
      users: was ? usersOf({ section, name: was }, snapshot) : [],
    });
  }

  /** Those that a control of this form asks for. */
  private async suggestions(
    snapshot: ConfigSnapshot,
    { was }: Editing,
    host: unknown,
    controls: Control[],
  ): Promise<object> {
    const { source, table, bind } = (host ?? {}) as Section;
    const [{ root }, known] = [snapshot.config, await this.catalogue.known(snapshot)];
    const columns = known.find((entry) => entry.source === source && entry.name === table)?.columns ?? [];
    const fields = distinct([...columns, ...Object.keys(bind ?? {}), ...Object.keys(root.fields)]);
    const others = (...sections: Section[]): string[] => sections.flatMap(Object.keys).filter((name) => name !== was);
    const lists = {
      ...{ columns, fields, tables: namesOf(known), sets: [...Object.keys(root.fieldSets), ...fields] },
      ...{ rules: others(root.ruleSets, root.rules), tasks: others(root.tasks) },
    };
    const used = new Set(allControls(controls).map(({ list }) => list));
    return Object.fromEntries(Object.entries(lists).filter(([name]) => used.has(name)));
  }
}
