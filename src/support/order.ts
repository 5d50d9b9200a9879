/** Where in `items` each of `wanted` is. Undefined unless the two differ in their order at most. */
export function orderIn(items: string[], wanted: string[]): number[] | undefined {
  const left: (string | undefined)[] = [...items];
  const order = wanted.map((item) => {
    const place = left.indexOf(item);
    if (place >= 0) left[place] = undefined;
    return place;
  });
  return items.length === wanted.length && !order.includes(-1) ? order : undefined;
}
