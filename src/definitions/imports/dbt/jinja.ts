import type { Section } from '../../options.js';

/** What `ref()` or `source()` asks for. */
export interface Reference {
  kind: 'ref' | 'source';
  /** A source's table is `source.table`. */
  name: string;
  project?: string;
  version?: string;
}

const TOKEN = /"""[^]*?"""|'''[^]*?'''|'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*"|[^]/g;
const QUOTED = /^(?:'([^'\\]*)'|"([^"\\]*)")$/;
const KEYWORD = /^(?:(\w+)\s*=(?!=)|['"](\w+)['"]\s*:)([^]*)$/;
const CONFIG_CALL = /(?:\{\{[-+]?\s*|\{%[-+]?\s*do\s+|^[ \t]*dbt\.)config\s*\(/gm;
const LONGEST_CALL = 1000;
const UNKNOWN = '{{ … }}';

/** dbt also fills in a test's argument that is a bare call, such as `var('x')`. */
export const isTemplate = (value: unknown): boolean =>
  typeof value === 'string' && /\{[{%]|^\s*(env_var|var|doc)\s*\(.+\)\s*$/.test(value);

/** SQL's own comments stay, because Jinja runs what stands in them. */
export const withoutComments = (code: string): string =>
  code.replace(/\{#[^]*?#\}|\{%[-+]?\s*raw\s*[-+]?%\}[^]*?\{%[-+]?\s*endraw\s*[-+]?%\}/g, '');

/** Splits the text after an opening bracket at its own commas, up to the closing bracket. */
function argumentsIn(text: string): { items: string[]; rest: string } {
  const items: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if ('([{'.includes(token)) depth++;
    if (')]}'.includes(token)) depth--;
    if (depth < 0 || (depth === 0 && token === ',')) {
      items.push(text.slice(start, index).trim());
      start = index + 1;
    }
    if (depth < 0) break;
  }
  return { items: items.filter(Boolean), rest: text.slice(start) };
}

/** Anything but a literal stays a template. */
function valueOf(expression: string): unknown {
  const text = expression.trim();
  const quoted = QUOTED.exec(text);
  if (quoted) return quoted[1] ?? quoted[2];
  if (/^([Tt]rue|[Ff]alse)$/.test(text)) return text.toLowerCase() === 'true';
  if (/^[Nn]one$/.test(text)) return null;
  return /^\d+(\.\d+)?$/.test(text) ? text : UNKNOWN;
}

function callOf(items: string[]): { positional: unknown[]; named: Section } {
  const keywords = items.map((item) => KEYWORD.exec(item)).filter((match) => match !== null);
  return {
    positional: items.filter((item) => !KEYWORD.test(item)).map(valueOf),
    named: Object.fromEntries(keywords.map(([, name, key, value = '']) => [(name ?? key) as string, valueOf(value)])),
  };
}

/** What the `config()` calls of a model set. `isPartial` if one of them takes settings that cannot be seen. */
export function configIn(code: string): { config: Section; isPartial: boolean } {
  const config: Section = {};
  let isPartial = false;
  for (const { 0: opening, index } of code.matchAll(CONFIG_CALL)) {
    const { items } = argumentsIn(code.slice(index + opening.length));
    const dictionary = items[0]?.startsWith('{') && argumentsIn(items[0].slice(1)).items;
    const { positional, named } = callOf(dictionary || items);
    const isConditional = endsInsideBlock(code.slice(0, index));
    for (const [key, value] of Object.entries(named)) config[key] = isConditional ? UNKNOWN : value;
    isPartial ||= positional.length > 0;
  }
  return { config, isPartial };
}

function endsInsideBlock(code: string): boolean {
  const count = (pattern: RegExp): number => code.match(pattern)?.length ?? 0;
  return count(/\{%[-+]?\s*(if|for)\b/g) > count(/\{%[-+]?\s*end(if|for)\b/g);
}

/** Undefined unless the text is one call with literal arguments. */
export function referenceIn(text: unknown): Reference | undefined {
  const [, kind, inside = ''] = /^\s*(?:\{\{-?\s*)?(ref|source)\s*\(([^]*)$/.exec(String(text)) ?? [];
  const { items, rest } = argumentsIn(inside);
  const { positional, named } = callOf(items);
  const isLiteral = ![...positional, ...Object.values(named)].some(isTemplate) && /^\s*(-?\}\}\s*)?$/.test(rest);
  if (!kind || !isLiteral || !positional.length) return undefined;
  if (kind === 'source') return { kind, name: positional.join('.') };
  const [name = '', project] = positional.map(String).reverse();
  const version = named.version ?? named.v;
  return { kind: 'ref', name, project, version: version ? String(version) : undefined };
}

/** The parts of a SQL file that Jinja runs. */
export const jinjaIn = (code: string): string => [...code.matchAll(/\{\{[^]*?\}\}|\{%[^]*?%\}/g)].join('\n');

/** What a model's code reads. A call whose arguments only dbt can work out is left out. */
export function referencesIn(code: string): Reference[] {
  return [...code.matchAll(/(?<![\w.])(?:dbt\.)?(ref|source)\s*\(/g)].flatMap(({ 0: opening, 1: kind, index }) => {
    const { items } = argumentsIn(code.slice(index + opening.length, index + LONGEST_CALL));
    return referenceIn(`${kind}(${items.join()})`) ?? [];
  });
}

export function snapshotsIn(code: string): { name: string; code: string }[] {
  const blocks = code.matchAll(/\{%[-+]?\s*snapshot\s+(\w+)\s*[-+]?%\}([^]*?)\{%[-+]?\s*endsnapshot\b/g);
  return [...blocks].map(([, name = '', body = '']) => ({ name, code: body }));
}

/** The macros that a file defines. A generic test is the macro `test_` and its name, and an adapter's prefix is dropped. */
export function macrosIn(code: string): string[] {
  const definitions = code.matchAll(/\{%[-+]?\s*(macro|test)\s+(?:[a-z]+__)?(\w+)\s*\(/g);
  return [...definitions].map(([, kind, name = '']) => (kind === 'test' ? `test_${name}` : name));
}
