/** The one reading of SQL that users write. Joined, the tokens give the text back. */
export interface Token {
  kind: (typeof KINDS)[number];
  text: string;
}

/** What sources disagree on. */
export interface Syntax {
  /** Whether a backslash escapes a quote in any literal. */
  backslashEscapes?: boolean;
  /** As in MySQL, where `--` needs a space after it, what follows `/*!` is run, and a name may start with digits. */
  hashComments?: boolean;
  /** Whether `[my table]` is a name, as in SQL Server and SQLite. */
  bracketedNames?: boolean;
  /** As through ODBC, where a query may be any server's. */
  isUnknown?: boolean;
}

const KINDS = ['space', 'comment', 'string', 'quoted', 'dated', 'field', 'word', 'number', 'symbol'] as const;
const ESCAPED = String.raw`'(?:[^'\\]|''|\\.)*'`;

/** `{date}` or `{date:yyyyMMdd}`. */
export const RUN_DATE = String.raw`\{date(?::[^{}]+)?\}`;

function patternFor({ backslashEscapes, hashComments, bracketedNames }: Syntax): RegExp {
  const shapes: Record<Token['kind'], string> = {
    space: String.raw`\s+`,
    comment: hashComments ? String.raw`(?:--(?=\s)|#)[^\n]*|\/\*(?!M?!).*?\*\/` : String.raw`--[^\n]*|\/\*.*?\*\/`,
    string: backslashEscapes
      ? String.raw`${ESCAPED}|"(?:[^"\\]|""|\\.)*\\.(?:[^"\\]|""|\\.)*"`
      : String.raw`[eE]${ESCAPED}|'(?:[^']|'')*'|\$(?<tag>(?:[a-zA-Z_]\w*)?)\$.*?\$\k<tag>\$`,
    quoted: '"(?:[^"]|"")*"|`(?:[^`]|``)*`' + (bracketedNames ? String.raw`|\[[^[\]]+\]` : ''),
    // A run's date that cannot be a field: it has a format, or is part of a name.
    dated: String.raw`\w+${RUN_DATE}\w*|${RUN_DATE}\w+|\{date:[^{}]+\}`,
    field: String.raw`\{[^{}'":,]+\}`,
    // Servers take whatever is beyond ASCII for a letter, such as the vowel signs of Hindi.
    word: String.raw`(?:${hashComments ? String.raw`(?!\d+[eE][-+]?\d|0[xb])\d+(?:[a-zA-Z_$]|[^\0-\x7f\s])|` : ''}[a-zA-Z_]|[^\0-\x7f\s])(?:[\w$]|[^\0-\x7f\s])*`,
    number: String.raw`(?:\d+\.?\d*|${hashComments ? '(?<![\\w$`])' : ''}\.\d+)(?:[eE][-+]?\d+)?`,
    symbol: String.raw`::|<=>|<>|[<>!]=|[-#]>>?|\|\||\/\/|\*\*|.`,
  };
  return new RegExp(KINDS.map((kind) => `(?<${kind}>${shapes[kind]})`).join('|'), 'gsu');
}

export function tokensOf(sql: string, syntax: Syntax = {}): Token[] {
  return [...sql.matchAll(patternFor(syntax))].map(({ 0: text, groups = {} }) => ({
    kind: KINDS.find((kind) => groups[kind] !== undefined) ?? 'symbol',
    text,
  }));
}

export const UNKNOWN_SYNTAX: Syntax = { isUnknown: true };
const ANY_SERVERS: Syntax[] = [{}, { bracketedNames: true }, { backslashEscapes: true, hashComments: true }];

/** The code of a text, without spaces and comments, as one syntax has it. */
export interface Reading {
  syntax: Syntax;
  code: Token[];
}

export const readingOf = (sql: string, syntax: Syntax = {}): Reading => ({
  syntax,
  code: tokensOf(sql, syntax).filter(isCode),
});

/** Those in which to look for names, where one that is missed would leave data open. */
export function readingsOf(sql: string, syntax: Syntax = {}): Reading[] {
  const all = (syntax.isUnknown ? ANY_SERVERS : [syntax]).map((one) => readingOf(sql, one));
  // The others are hardly the server's if they leave a quote unclosed. The first may, in a comment within a comment.
  return all.filter(({ code }, index) => !index || !code.some((token) => isAmong(token, "'")));
}

export const sqlOf = (tokens: Token[]): string => tokens.map(({ text }) => text).join('');

export const isCode = ({ kind }: Token): boolean => kind !== 'space' && kind !== 'comment';

/** The name that a word, a quoted name or a `{field}` stands for. */
export function nameOf({ kind, text }: Token): string | undefined {
  if (kind === 'quoted') return text.slice(1, -1).replaceAll(text.charAt(0).repeat(2), text.charAt(0));
  return kind === 'field' ? text.slice(1, -1) : kind === 'word' ? text : undefined;
}

/** A name, or the text of a literal, which some servers take for a table's name or an alias. */
export const textOf = (token: Token): string | undefined =>
  token.kind === 'string'
    ? token.text.slice(1, -1).replace(/''|\\(['"])/g, (_, quote?: string) => quote ?? "'")
    : nameOf(token);

export const isAmong = (token: Token | undefined, ...texts: string[]): boolean =>
  !!token && texts.includes(token.text.toLowerCase());

const LONGEST_CLAUSE = 200;
const CLAUSE_BREAKS = 'and or when then else end where select from on having join by as'.split(' ');

/** The single condition or expression that a token stands in, less spaces and comments. */
export function clauseAround(tokens: Token[], index: number): { before: Token[]; after: Token[] } {
  // In "is distinct from" and "extract(year from …)", the word starts no clause.
  const breaks = (token: Token, position: number, code: Token[]): boolean =>
    isAmong(token, ...CLAUSE_BREAKS) &&
    !(isAmong(token, 'from') && (isAmong(code[position - 1], 'distinct') || isAmong(code[position - 3], 'extract'))) &&
    !(isAmong(token, 'as') && isAmong(code[position + 2], ')', '('));
  const before = tokens.slice(Math.max(0, index - LONGEST_CLAUSE), index).filter(isCode);
  const after = tokens.slice(index + 1, index + LONGEST_CLAUSE).filter(isCode);
  const end = after.findIndex(breaks);
  return { before: before.slice(before.findLastIndex(breaks) + 1), after: end < 0 ? after : after.slice(0, end) };
}
