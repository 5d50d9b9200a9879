const HIDDEN = '***';
// Hiding a shorter password wherever its letters occur would garble every message.
const SHORTEST_SECRET = 4;
const secrets = new Set<string>();
const secretFiles = new Set<string>();

/** One setting of a connection string. Its value is plain, in braces with `}}` for a brace, or in quotes. */
const SETTING = /([^;=]*)=\s*(?:\{((?:[^}]|\}\})*)\}|"([^"]*)"|'([^']*)')?([^;]*)/g;
const SECRET_SETTING = /(pwd|pass(wd|word|phrase|code)?|token|secret|credentials?|signature|key|base64)\d*\s*$/i;
const URL_PASSWORD = /(:\/\/[^\s:/@]*:)\S*@/g;

export function rememberSecret(secret: string | undefined): void {
  if (secret && secret.length >= SHORTEST_SECRET) secrets.add(secret);
}

/** Works on malformed URLs too: those are the ones that end up in error messages. */
export function rememberPasswordOf(url: string): void {
  for (const match of [/^(?:[^:/]*:\/+)?[^:/]*:(?!\/\/)(.*)@/s.exec(url), /(?:password|token)=([^&\s]+)/i.exec(url)]) {
    rememberSecret(match?.[1]);
    if (match) rememberSecret(new URLSearchParams(`p=${match[1]}`).get('p') ?? undefined);
  }
}

/** For an ODBC connection string, which may be malformed. A driver may quote a value as written, or as meant. */
export function rememberSecretsOfConnection(text: string): void {
  for (const [, name = '', braced, double, single, rest = ''] of text.matchAll(SETTING)) {
    if (!SECRET_SETTING.test(name)) continue;
    const plain = rest.trim();
    const values = [braced, braced?.replaceAll('}}', '}'), double, single, plain];
    // A switch such as UseToken=true is no secret.
    if (!/^(true|false)$/i.test(plain)) values.forEach(rememberSecret);
  }
}

/** What is left of a URL or a connection string says where it leads, even if all of it was given as a secret. */
export function withoutCredentials(address: string): string {
  return address
    .replace(URL_PASSWORD, '$1@')
    .replace(SETTING, (setting, name: string) => (SECRET_SETTING.test(name) ? name : setting));
}

/** Takes a real path. */
export function rememberSecretFile(path: string): void {
  secretFiles.add(path);
}

export const isSecretFile = (path: string): boolean => secretFiles.has(path);

export function forgetSecrets(): void {
  secrets.clear();
  secretFiles.clear();
}

export function redact(text: string): string {
  // One secret may hold another, and the rest of it must not show.
  const present = [...secrets].filter((secret) => text.includes(secret)).sort((a, b) => b.length - a.length);
  const safe = present.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
  return safe.replace(URL_PASSWORD, `$1${HIDDEN}@`);
}
