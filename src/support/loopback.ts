import { BlockList, isIP } from 'node:net';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

/** Goes by the name alone: what another name resolves to can change. */
export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, '');
  const version = isIP(address);
  return version ? LOOPBACK.check(address, version === 6 ? 'ipv6' : 'ipv4') : /^localhost\.?$/i.test(host);
}
