import { Zip, ZipDeflate } from 'fflate';
import { unpacked } from '../../sources/files/formats/text.js';
import { XlsxPackage } from '../../sources/files/formats/xlsx/package.js';
import { openSheet } from '../../sources/files/formats/xlsx/sheet.js';
import { editsOf } from './grid.js';
import type { Rewrite, Rewriter } from './rewriter.js';
import { rowsIn, withCell } from './sheet-xml.js';
import { spliced, type Splice } from './splice.js';

interface Part {
  name: string;
  bytes(): Promise<AsyncIterable<Uint8Array | string>>;
}

/** Every part of the workbook is kept as it is, but for some cells of one sheet. */
export const workbookCopy: Rewriter = async function* (rewrite) {
  const { file, scratch } = rewrite;
  const zip = await XlsxPackage.open(await unpacked(file, scratch.pathFor(scratch.newTableName())), file.name);
  try {
    const changed = await changedSheet(zip, rewrite);
    const isSheet = ({ name }: Part): boolean => name.toLowerCase() === changed.name.toLowerCase();
    yield* zipped([...zip.parts()].map((part) => (isSheet(part) ? { ...changed, name: part.name } : part)));
  } finally {
    zip.close();
  }
};

async function changedSheet(zip: XlsxPackage, rewrite: Rewrite): Promise<Part> {
  const { file, options, leave } = rewrite;
  const { workbook, sheet, layout, indent, body } = await openSheet(zip, file, options);
  async function* splices(): AsyncGenerator<Splice> {
    for await (const { row, values } of layout ? editsOf(rewrite, layout, body(layout)) : []) {
      const { line, merges = [], cells } = row;
      const free = [...values].filter(([place]) => {
        const isMerged = merges.some(({ left, right }) => left <= indent + place && indent + place <= right);
        // A sheet need not store an empty row.
        if (isMerged || !cells.length) leave(isMerged ? 'they are merged' : 'their rows are empty');
        return !isMerged && cells.length;
      });
      const change = (text: string): string =>
        free.reduce((xml, [place, value]) => {
          const changed = withCell(xml, line, indent + place, value, workbook);
          if (changed === undefined) leave('they hold formulas');
          return changed ?? xml;
        }, text);
      if (free.length) yield { first: line, last: line, change };
    }
  }
  return { name: sheet.part, bytes: async () => spliced(rewrite, rowsIn(zip.text(sheet.part)), splices()) };
}

async function* zipped(parts: Part[]): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    ready.push(bytes);
  });
  for (const { name, bytes } of parts) {
    const entry = new ZipDeflate(name);
    zip.add(entry);
    for await (const chunk of await bytes()) {
      if (chunk.length) entry.push(typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
      yield* ready.splice(0);
    }
    entry.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}
