import { isAlias, isCollection, isNode, isScalar, isSeq, parseDocument, YAMLSeq, type Document } from 'yaml';
import { UserError } from '../../support/errors.js';
import { toDocument, YAML_STYLE, type Comment } from '../export/to-yaml.js';

type Path = string[];

const isNull = (node: unknown): boolean =>
  isScalar(node) && node.type === 'PLAIN' && /^(|~|null|Null|NULL)$/.test(String(node.value));

/** Adds to a config file, and leaves its values, their spelling and its comments as they are. */
export class YamlEdit {
  private readonly document: Document;

  constructor(private readonly text: string) {
    // Every value stays text, so that none is written back in another way.
    this.document = parseDocument(text, { schema: 'failsafe' });
  }

  /** Whether what is added there would be added to others too, or would hide what is merged in. */
  isShared(path: Path): boolean {
    return path.some((_, index) => {
      const part = path.slice(0, index + 1);
      const node = this.document.getIn(part, true);
      const next = path[index + 1];
      const hidesMerged = this.has([...part, '<<']) && next !== undefined && !this.has([...part, next]);
      return isAlias(node) || (isNode(node) && !!node.anchor) || (hidesMerged && (index > 0 || path.length > 2));
    });
  }

  has(path: Path): boolean {
    return this.document.hasIn(path);
  }

  set(path: Path, value: unknown, comments: Comment[] = []): void {
    this.requirePlain(path.slice(0, -1));
    if (comments.length) this.unfold(path.slice(0, -1));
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
    this.unfold(path);
    this.document.setIn(path, list);
  }

  toString(): string {
    const text = this.document.toString(YAML_STYLE);
    return this.text.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;
  }

  /** A comment has no room within brackets on one line. */
  private unfold(path: Path): void {
    for (let depth = 1; depth <= path.length; depth++) {
      const outer = this.document.getIn(path.slice(0, depth), true);
      if (isCollection(outer)) outer.flow = false;
    }
  }

  /** An empty key gives way. */
  private requirePlain(path: Path): void {
    if (this.isShared(path))
      throw new UserError(`${path.join('.')} is shared through an anchor, so nothing is added to it.`);
    for (let depth = 1; depth <= path.length; depth++) {
      const part = path.slice(0, depth);
      const node = this.document.getIn(part, true);
      if (isNull(node)) this.document.deleteIn(part);
    }
  }
}

/** As `toYaml` would write it in that place. */
function nodeAt(path: Path, value: unknown, comments: Comment[]): unknown {
  const nested = path.reduceRight((inner, key) => ({ [key]: inner }), value);
  return parseDocument(toDocument(nested, comments).toString(YAML_STYLE), { schema: 'failsafe' }).getIn(path, true);
}
