const LETTER = 'A-Za-z0-9\\u00c0-\\u1fff\\u3040-\\ud7af';
const LABEL = `[${LETTER}](?:[-${LETTER}]*[${LETTER}])?`;
const MAILBOX = `[-${LETTER}!#$%&'*+/=?^_\`{|}~]+`;
const OCTET = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = `${OCTET}(?:\\.${OCTET}){3}`;
const HEX = '[0-9A-Fa-f]';
const groups = (least: number, most: number): string =>
  most ? `(?:${HEX}{1,4}(?::${HEX}{1,4}){${Math.max(0, least - 1)},${most - 1}})${least ? '' : '?'}` : '';
const IPV6 = [
  groups(8, 8),
  ...Array.from({ length: 8 }, (_, before) => `${groups(before, before)}::${groups(0, 7 - before)}`),
  `::(?:[fF]{4}:)?${IPV4}`,
].join('|');

/** Regular expressions for whole values. */
export const FORMATS = {
  email: `${MAILBOX}(?:\\.${MAILBOX})*@(?:${LABEL}\\.)+[${LETTER.replace('0-9', '')}][-${LETTER}]*[${LETTER}]`,
  url: `[A-Za-z][A-Za-z0-9+.-]*://(?:[^\\s/@]+@)?(?:${LABEL}(?:\\.${LABEL})*|\\[[0-9A-Fa-f:.]+\\])(?::\\d{1,5})?(?:[/?#][^\\s]*)?`,
  uuid: `${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`,
  ipv4: IPV4,
  ipv6: IPV6,
  hostname: `${LABEL}(?:\\.${LABEL})*`,
  phone: '\\(?\\+?\\d(?:\\)?[ ./-]?\\(?\\d){6,14}',
};
