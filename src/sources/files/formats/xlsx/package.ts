import { SaxesParser } from 'saxes';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { UserError } from '../../../../support/errors.js';

const LARGEST_UNPACKED = 2 * 1024 ** 3;
// Every part but the sheet itself is held in memory.
const LARGEST_PART = 256 * 1024 ** 2;
const TOO_LARGE = 'unpacks to more than 2 GB, or 256 MB of shared text, which is the limit. Save it as CSV.';
const DEEPEST = 100;

export interface XmlHandlers {
  open?(tag: string, attributes: Record<string, string>): void;
  /** `text` is what stood directly in the element. */
  close?(tag: string, text: string): void;
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** The zip of XML parts that a workbook is. */
export class XlsxPackage {
  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: Map<string, Entry>,
    private readonly name: string,
  ) {}

  static async open(path: string, name: string): Promise<XlsxPackage> {
    const zip = await yauzl.openPromise(path, { autoClose: false });
    const entries = new Map<string, Entry>();
    let size = 0;
    try {
      // The reader fails an entry that unpacks to more than it declares, so these sizes can be trusted.
      for await (const entry of zip.eachEntry()) {
        entries.set(entry.fileName.toLowerCase(), entry);
        const isTooLarge =
          (size += entry.uncompressedSize) > LARGEST_UNPACKED ||
          (entry.uncompressedSize > LARGEST_PART && /(strings|styles|workbook)\.xml/i.test(entry.fileName));
        if (isTooLarge) throw new UserError(`${name} ${TOO_LARGE}`);
      }
    } catch (error) {
      zip.close();
      throw error;
    }
    return new XlsxPackage(zip, entries, name);
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase());
  }

  /** Each part as it is, in the order of the zip. */
  *parts(): Generator<{ name: string; bytes(): Promise<AsyncIterable<Buffer>> }> {
    for (const entry of this.entries.values())
      yield { name: entry.fileName, bytes: () => this.zip.openReadStreamPromise(entry) };
  }

  async *text(part: string): AsyncGenerator<string> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) return;
    const bytes = await this.zip.openReadStreamPromise(entry);
    yield* bytes.setEncoding('utf8') as AsyncIterable<string>;
  }

  /** Parses a part, and yields after each chunk so that the caller can take what its handlers have gathered. */
  async *stream(part: string, { open, close }: XmlHandlers, longestText = Infinity): AsyncGenerator<void> {
    if (!this.has(part)) return;
    const parser = new SaxesParser({ position: false });
    let [text, depth, sinceTag] = ['', 0, 0];
    parser.on('opentag', ({ name, attributes }) => {
      if (++depth > DEEPEST) throw new Error('The XML is nested too deeply');
      [text, sinceTag] = ['', 0];
      open?.(localName(name), attributes as Record<string, string>);
    });
    for (const event of ['text', 'cdata'] as const) parser.on(event, (more) => (text += more));
    parser.on('closetag', ({ name }) => (depth--, close?.(localName(name), text)));
    for await (const chunk of this.text(part)) {
      if ((sinceTag += chunk.length) > longestText)
        throw new UserError(`${this.name} has a cell of more than ${longestText >> 20} MB, which is the limit.`);
      parser.write(chunk);
      yield;
    }
    parser.close();
  }

  async read(part: string, handlers: XmlHandlers): Promise<void> {
    for await (const _ of this.stream(part, handlers));
  }

  close(): void {
    this.zip.close();
  }
}
