export type ColumnTypes = Record<string, string>;

/** In words. */
export function columnChanges(before: ColumnTypes, after: ColumnTypes): string[] {
  const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [
    ...[...was.keys()].filter((name) => !is.has(name)).map((name) => `${name} has gone`),
    ...[...is].flatMap(([name, type]) =>
      !was.has(name) ? `${name} is new` : was.get(name) === type ? [] : `${name} is ${type}, and was ${was.get(name)}`,
    ),
  ];
}
