import { isAlias, isCollection, isNode, isSeq, parseDocument, YAMLSeq, type Document } from 'yaml';
import { UserError } from '../../support/errors.js';
import { toDocument, YAML_STYLE, type Comment } from '../export/to-yaml.js';

type Path = string[];

/** Adds to a config file, and leaves its values, their spelling and its comments as they are. */
export class YamlEdit {
  private readonly document: Document;

  constructor(private readonly text: string) {
    // Every value stays text, so that none is written back in another way.
    this.document = parseDocument(text, { schema: 'failsafe' });
  }

  has(path: Path): boolean {
    return this.document.hasIn(path);
  }

  set(path: Path, value: unknown, comments: Comment[] = []): void {
    this.requirePlain(path.slice(0, -1));
    this.document.setIn(path, nodeAt(path, value, comments));
  }

  /** To a list, which may be missing or written as its one item. */
  append(path: Path, value: unknown, comment?: string): void {
    this.requirePlain(path);
    const present = this.document.getIn(path, true);
    const list = isSeq(present) ? present : new YAMLSeq();
    if (present && present !== list) list.add(present);
    const item = nodeAt([...path, '0'], value, comment ? [{ path: [...path, '0'], text: comment }] : []);
    list.add(item);
    // A comment has no room within brackets on one line.
    for (let depth = 1; depth <= path.length; depth++) {
      const outer = this.document.getIn(path.slice(0, depth), true);
      if (isCollection(outer)) outer.flow = false;
    }
    this.document.setIn(path, list);
  }

  toString(): string {
    const text = this.document.toString(YAML_STYLE);
    return this.text.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;
  }

  /** What is added to a part that others share would be added to them too. An empty key gives way. */
  private requirePlain(path: Path): void {
    for (let depth = 1; depth <= path.length; depth++) {
      const part = path.slice(0, depth);
      const node = this.document.getIn(part, true);
      if (isAlias(node) || (isNode(node) && node.anchor) || (depth > 1 && this.has([...part, '<<'])))
        throw new UserError(`${part.join('.')} is shared through an anchor, so nothing is added to it.`);
      if (this.document.getIn(part) === '') this.document.deleteIn(part);
    }
  }
}

/** As `toYaml` would write it in that place. */
function nodeAt(path: Path, value: unknown, comments: Comment[]): unknown {
  const nested = path.reduceRight((inner, key) => ({ [key]: inner }), value);
  return parseDocument(toDocument(nested, comments).toString(YAML_STYLE), { schema: 'failsafe' }).getIn(path, true);
}
