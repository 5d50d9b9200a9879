/** Every route that the daemon has, as `GET /tasks/:task`. */
export const routesOf = (daemon): string[] =>
  daemon.app
    .getHttpAdapter()
    .getInstance()
    .router.stack.flatMap(({ route }) =>
      route ? Object.keys(route.methods).map((method) => `${method.toUpperCase()} ${route.path}`) : [],
    );

/** The route's path with each mix of the values. A parameter that has no list gets the values of all. */
export function pathsOf(route: string, values: Record<string, unknown[]>): string[] {
  const fill = (path: string): string[] => {
    const [parameter, name] = /:(\w+)/.exec(path) ?? [];
    if (!parameter) return [path];
    const all = values[name!] ?? Object.values(values).flat();
    return all.flatMap((value) => fill(path.replace(parameter, encodeURIComponent(String(value)))));
  };
  return fill(route.split(' ')[1]!);
}
