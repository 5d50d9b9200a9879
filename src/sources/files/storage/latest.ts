import { dirname } from 'node:path';
import type { StoredFile } from './storage.js';

const DATE = /(?<!\d)((?:19|20)\d\d)[-_/.]?(0[1-9]|1[0-2])[-_/.]?([0-3]\d)(?:[-_T]?(\d\d)[-_:]?(\d\d))?/;

const dateIn = (name: string): string | undefined => DATE.exec(name)?.slice(1).join('');

/** A date in the name outranks the time of the last change, which copying resets. */
export function newest(files: StoredFile[]): StoredFile {
  const dates = files.flatMap(({ name }) => dateIn(name) ?? []).sort();
  const latest = dates.length === files.length ? files.filter(({ name }) => dateIn(name) === dates.at(-1)) : files;
  return latest.toSorted((a, b) => a.version.changed - b.version.changed).at(-1) as StoredFile;
}

/** One part of a partition is an arbitrary share of its rows, so the others come with it, as do those of the same date. */
export function newestPartition(files: StoredFile[]): StoredFile[] {
  const last = newest(files);
  if (!last.partitions?.length) return [last];
  const partitionOf = ({ name, partitions = [] }: StoredFile): string =>
    dateIn(partitions.map(([, value]) => value).join('/')) ?? dirname(name);
  return files.filter((file) => partitionOf(file) === partitionOf(last));
}
