import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

function der(tag: number, ...parts: Buffer[]) {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const hex = (tag: number, digits: string) => der(tag, Buffer.from(digits, 'hex'));
const time = (text: string) => der(0x18, Buffer.from(text));

/** A key and an X.509 certificate for 127.0.0.1. Node can read certificates, but has no call that makes one. */
export function selfSigned() {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const ecdsaWithSha256 = sequence(hex(6, '2a8648ce3d040302'));
  const commonName = sequence(der(0x31, sequence(hex(6, '550403'), der(0x0c, Buffer.from('Assay test')))));
  const alternativeName = sequence(hex(6, '551d11'), der(4, sequence(hex(0x87, '7f000001'))));
  const [version3, serial] = [der(0xa0, hex(2, '02')), hex(2, '01')];
  const content = sequence(
    version3,
    serial,
    ecdsaWithSha256,
    commonName,
    sequence(time('20200101000000Z'), time('99991231235959Z')),
    commonName,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(alternativeName)),
  );
  const signature = der(3, Buffer.from([0]), sign('sha256', content, privateKey));
  return {
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    cert: new X509Certificate(sequence(content, ecdsaWithSha256, signature)).toString(),
  };
}
