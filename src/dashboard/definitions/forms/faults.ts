import { SECTION_NOUNS, type Named } from '../../../definitions/edit/references.js';
import type { Section } from '../../../definitions/options.js';
import type { Path, Problem } from '../../../options/read.js';
import { distinct, isRecord } from '../../../support/collections.js';
import { problemInWords } from '../../shell/problems.js';
import { allControls, type Control } from './control.js';
import { PREFIX } from './definition-form.js';

/** Puts each problem of this definition beside its control, in the form's words. Returns the rest as sentences. */
export function placeFaults(controls: Control[], own: Named, body: unknown, problems: Problem[]): string[] {
  const all = allControls(controls);
  const sentences = problems.flatMap((problem) => {
    const [section, name, ...steps] = problem.path;
    if (section !== own.section || name !== own.name) return problemInWords(problem);
    const missing = /^needs "(\w+)"/.exec(problem.message)?.[1];
    const at = [
      ...(own.section === 'ruleSets' ? ['rules'] : own.section === 'fieldSets' ? ['members'] : []),
      ...formPath(body, steps),
    ];
    const path = `${PREFIX}${[...at, ...(missing ? [missing] : [])].join('.')}.`;
    const control = all
      .filter((one) => one.label && path.startsWith(`${one.name}.`))
      .sort((a, b) => b.name.length - a.name.length)[0];
    const words = withLabels(problem.message, all);
    if (!control) return `This ${SECTION_NOUNS[own.section]} ${words}`;
    const isMissing = missing && path === `${control.name}.`;
    control.faults = distinct([...(control.faults ?? []), `${control.label} ${isMissing ? 'is needed.' : words}`]);
    return [];
  });
  for (const group of all) if (allControls(group.children ?? []).some(({ faults }) => faults)) group.isOpen = true;
  return distinct(sentences);
}

/** An entry of a map is a numbered row of the form. */
function formPath(value: unknown, [step, ...rest]: Path, parent?: Path[number]): Path {
  if (step === undefined) return [];
  const inner = isRecord(value) || Array.isArray(value) ? (value as Section)[step] : undefined;
  const own = parent === 'bind' && isRecord(value) ? [Object.keys(value).indexOf(String(step)), 'value'] : [step];
  return [...own, ...formPath(inner, rest, step)];
}

/** Keys that a message quotes or lists become the labels that the form has for them. */
function withLabels(message: string, controls: Control[]): string {
  const labels = new Map(controls.map(({ name, label }) => [name.split('.').at(-1), label]));
  const labelOf = (key: string): string => labels.get(key) ?? key;
  if (/^(names|cannot be) /.test(message)) return message;
  return message
    .replace(/(?<=")\w+(?=")/g, labelOf)
    .replace(/(?<=one of: )[\w, ]+/, (keys) => keys.replace(/\w+/g, labelOf));
}
