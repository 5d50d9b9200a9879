/** A form field or query parameter as text. Anything else that was sent in its place reads as empty. */
export function textOf(value: unknown): string {
  return typeof value === 'string' ? value.replaceAll('\0', '') : typeof value === 'number' ? String(value) : '';
}

/** What is left empty counts as not given. */
export const filterOf = (value: unknown): string | undefined => textOf(value) || undefined;

export const textsOf = (value: unknown): string[] => [value].flat().map(textOf).filter(Boolean);

export type Fields = Record<string, unknown>;
