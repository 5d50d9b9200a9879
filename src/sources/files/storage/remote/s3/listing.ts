import { unescape } from 'node:querystring';
import { SaxesParser } from 'saxes';
import { Interrupted, Unusable, type RemoteEntry } from '../server.js';

/** One answer to ListObjectsV2. */
export interface Page {
  objects: Required<Pick<RemoteEntry, 'path' | 'version'>>[];
  /** Each ends with a slash. */
  prefixes: string[];
  /** What asks for the next page, if there is one. */
  next?: string;
}

type Fields = Record<string, string | undefined>;

/** Throws unless it is all of a page: a part of one would pass for a smaller table. */
export function pageOf(xml: string): Page {
  if (xml.trim() && !/<(\w+:)?ListBucketResult[\s>]/.test(xml))
    throw new Unusable('the answer is not the listing of a bucket. Check "endpoint".');
  const { top, items } = fieldsOf(xml);
  const keyOf = (text = ''): string => (top.EncodingType === 'url' ? unescape(text.replaceAll('+', ' ')) : text);
  const objects = items.Contents.map(({ Key, ETag, Size, LastModified = '' }) => ({
    path: keyOf(Key),
    version: { tag: `${ETag} ${Size} ${LastModified}`, size: Number(Size), changed: Date.parse(LastModified) || 0 },
  }));
  const isTruncated = top.IsTruncated?.trim().toLowerCase() === 'true';
  if (isTruncated && !top.NextContinuationToken)
    throw new Unusable('the server cuts its listings short, and gives no token for the rest, as ListObjectsV2 does.');
  const prefixes = items.CommonPrefixes.map(({ Prefix }) => keyOf(Prefix));
  return { objects, prefixes, next: isTruncated ? top.NextContinuationToken : undefined };
}

function fieldsOf(xml: string): { top: Fields; items: Record<'Contents' | 'CommonPrefixes', Fields[]> } {
  const top: Fields = {};
  const items = { Contents: new Array<Fields>(), CommonPrefixes: new Array<Fields>() };
  const open: { fields: Fields; text: string }[] = [];
  const addText = (text: string): void => {
    const element = open.at(-1);
    if (element) element.text += text;
  };
  const parser = new SaxesParser({ xmlns: true });
  parser.on('opentag', () => open.push({ fields: open.length ? {} : top, text: '' }));
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('closetag', ({ local }) => {
    const [element, parent] = [open.pop(), open.at(-1)];
    if (!element || !parent) return;
    if (local === 'Contents' || local === 'CommonPrefixes') items[local].push(element.fields);
    else parent.fields[local] = element.text;
  });
  try {
    parser.write(xml).close();
  } catch {
    throw new Interrupted('a listing was cut short');
  }
  return { top, items };
}

/** Some tools mark a folder with an empty object that has its name, alone or before a slash or `_$folder$`. */
export function withoutMarkers(objects: Page['objects'], prefixes: string[]): RemoteEntry[] {
  const folders = new Set<string>();
  for (const path of [...prefixes, ...objects.map((object) => object.path)])
    for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) folders.add(path.slice(0, end));
  const mayMark = (path: string): boolean => folders.has(path) || path.endsWith('_$folder$');
  return objects.filter(({ path, version }) => !path.endsWith('/') && (version.size || !mayMark(path)));
}
