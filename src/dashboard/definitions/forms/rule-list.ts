import { distinct, isRecord } from '../../../support/collections.js';
import type { Fields } from '../../../support/input.js';
import { gistOf } from '../in-brief.js';
import { isEdited, sentAs, type Control } from './control.js';

const [KEPT, ADDED] = ['o.rules', 'o.rules.add'];

/** The rules of a task or a set, each to keep or not, and boxes that suggest others as one types. */
export function ruleListControl(rules: unknown[]): Control {
  const choices = rules.map((rule, index) => ({
    value: String(index),
    label: isRecord(rule) ? [rule.name, gistOf(rule)].filter(Boolean).join(': ') : String(rule),
    isChosen: true,
  }));
  const kept: Control = {
    as: 'checks',
    name: KEPT,
    label: 'In use',
    help: 'Untick one to take it out.',
    choices,
    values: choices.map(({ value }) => value),
  };
  const added: Control = {
    as: 'items',
    name: ADDED,
    label: 'Add',
    help: 'Type a part of the name of a rule or rule set.',
    list: 'rules',
    values: ['', '', ''],
  };
  return {
    as: 'group',
    name: KEPT,
    label: 'Rules',
    values: [],
    isOpen: true,
    children: rules.length ? [kept, added] : [added],
  };
}

/** Undefined if it has not been edited. */
export function editedRules(rules: unknown[], fields: Fields): unknown[] | undefined {
  if (!isEdited(ruleListControl(rules), fields)) return undefined;
  const kept = rules.filter((_, index) => sentAs(fields, KEPT).includes(String(index)));
  return [
    ...kept,
    ...distinct(sentAs(fields, ADDED).map((name) => name.trim())).filter((name) => name && !kept.includes(name)),
  ];
}
