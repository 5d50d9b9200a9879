const HIDDEN = '***';
// Hiding a shorter password wherever its letters occur would garble every message.
const SHORTEST_SECRET = 4;
const secrets = new Set<string>();

export function rememberSecret(secret: string | undefined): void {
  if (secret && secret.length >= SHORTEST_SECRET) secrets.add(secret);
}

/** Works on malformed URLs too: those are the ones that end up in error messages. */
export function rememberPasswordOf(url: string): void {
  for (const match of [/^(?:[^:/]*:\/+)?[^:/]*:(.*)@/s.exec(url), /(?:password|token)=([^&\s]+)/i.exec(url)]) {
    rememberSecret(match?.[1]);
    if (match) rememberSecret(new URLSearchParams(`p=${match[1]}`).get('p') ?? undefined);
  }
}

export function redact(text: string): string {
  let safe = text.replace(/(:\/\/[^\s:/@]*:)\S*@/g, `$1${HIDDEN}@`);
  for (const secret of secrets) safe = safe.replaceAll(secret, HIDDEN);
  return safe;
}
