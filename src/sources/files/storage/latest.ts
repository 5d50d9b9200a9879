import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { DataFile } from '../formats/format.js';

const DATE = /(?<!\d)((?:19|20)\d\d)[-_/.]?(0[1-9]|1[0-2])[-_/.]?([0-3]\d)(?:[-_T]?(\d\d)[-_:]?(\d\d))?/;

const dateIn = (name: string): string | undefined => DATE.exec(name)?.slice(1).join('');

/** A date in the name outranks the time of the last change, which copying resets. */
export async function newest(files: DataFile[]): Promise<DataFile> {
  const dates = files.flatMap(({ name }) => dateIn(name) ?? []).sort();
  const latest = dates.length === files.length ? files.filter(({ name }) => dateIn(name) === dates.at(-1)) : files;
  const ranked = await Promise.all(latest.map(async (file) => ({ file, changed: (await stat(file.path)).mtimeMs })));
  ranked.sort((a, b) => a.changed - b.changed);
  return ranked.at(-1)?.file as DataFile;
}

/** One part of a partition is an arbitrary share of its rows, so the others come with it, as do those of the same date. */
export async function newestPartition(files: DataFile[]): Promise<DataFile[]> {
  const last = await newest(files);
  if (!last.partitions?.length) return [last];
  const partitionOf = ({ name, partitions = [] }: DataFile): string =>
    dateIn(partitions.map(([, value]) => value).join('/')) ?? dirname(name);
  return files.filter((file) => partitionOf(file) === partitionOf(last));
}
