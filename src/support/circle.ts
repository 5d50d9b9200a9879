/** A way from some name back to itself, with that name at both ends. `next` has where each name leads. */
export function circleIn(next: Map<string, string[]>): string[] | undefined {
  const [trail, cleared] = [new Set<string>(), new Set<string>()];
  function from(name: string): string[] | undefined {
    if (trail.has(name)) return [...[...trail].slice([...trail].indexOf(name)), name];
    if (cleared.has(name)) return undefined;
    trail.add(name);
    const circle = next.get(name)?.map(from).find(Boolean);
    trail.delete(name);
    cleared.add(name);
    return circle;
  }
  return [...next.keys()].map(from).find(Boolean);
}
