import { Document, isCollection, isMap, isNode, isScalar, isSeq, visit } from 'yaml';
import { NUMBER } from '../../support/exact.js';
import { withDefinitions, type Definition } from '../edit/with-dashboard.js';
import type { Section } from '../options.js';

const LONGEST_FLOW = 140;

export const YAML_STYLE = { lineWidth: 0, singleQuote: true };

export interface Comment {
  path: (string | number)[];
  text: string;
}

/** Definitions as people write them: short maps and lists on one line. */
export function toYaml(data: unknown, comments: Comment[] = []): string {
  return toDocument(data, comments).toString(YAML_STYLE);
}

export function toDocument(data: unknown, comments: Comment[]): Document {
  const document = new Document(data, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_, node, ancestors) {
      const isList =
        isSeq(node) && node.items.every(isScalar) && !node.items.some((item) => String(item).includes('\n'));
      node.flow = ancestors.length > 3 && (isList || JSON.stringify(node).length < LONGEST_FLOW);
    },
    Scalar(key, node) {
      if (typeof node.value !== 'string' || key === 'key') return;
      // Options keep numbers as text, and reading gives their spelling back.
      if (NUMBER.test(node.value) && String(Number(node.value)) === node.value) node.value = Number(node.value);
    },
  });
  for (const { path, text } of comments) {
    const [outer, last] = [document.getIn(path.slice(0, -1), true), path.at(-1)];
    const node = isMap(outer) ? outer.items.find(({ key }) => String(key) === last)?.key : document.getIn(path, true);
    if (!isNode(node)) continue;
    node.commentBefore = ` ${text.replace(/\s+/g, ' ')}`;
    // A comment has no room within brackets on one line.
    for (let depth = 1; depth < path.length; depth++) {
      const around: unknown = document.getIn(path.slice(0, depth), true);
      if (isCollection(around)) around.flow = false;
    }
  }

  return document;
}

/** For text that did not come from a config file: reading it back must not take `${` for a variable. */
export function withoutVariables<T>(data: T): T {
  return JSON.parse(JSON.stringify(data), (_, value: unknown) =>
    typeof value === 'string' ? value.replaceAll('${', () => '$${') : value,
  ) as T;
}

/** The definitions of the files and the dashboard together. Sources, SMTP and actions stay out: they may hold secrets. */
export function exportedYaml(
  written: Section,
  { fromDashboard = [], unused: setAside = [] }: { fromDashboard?: Definition[]; unused?: Definition[] },
): string {
  const { fields, fieldSets, metrics, rules, ruleSets, defaults, tasks } = withDefinitions(
    written,
    withoutVariables([...fromDashboard, ...setAside]),
  );
  const text = 'This does not fit the config files as they are, and is not running.';
  return toYaml(
    { fields, fieldSets, metrics, rules, ruleSets, defaults, tasks },
    setAside.map(({ section, name }) => ({ path: [section, name], text })),
  );
}
