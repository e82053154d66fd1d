import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';

const SCHEME = 'scrypt-15-8-3';

/** scrypt, at one of the costs that OWASP recommends: 32 MB, three passes. */
export function stretch(password: string, salt: Buffer): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const cost = { N: 2 ** 15, r: 8, p: 3, maxmem: 2 ** 26 };
    scrypt(password.normalize('NFKC'), salt, 32, cost, (error, key) => (error ? reject(error) : resolve(key)));
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  return [SCHEME, salt.toString('hex'), (await stretch(password, salt)).toString('hex')].join('$');
}

/** Takes as long without a hash as with one, so that the time does not tell which names exist. */
export async function passwordFits(password: string, hash: string | null): Promise<boolean> {
  const [, salt = '', key] = hash?.split('$') ?? [];
  const actual = await stretch(password, Buffer.from(salt, 'hex'));
  return key !== undefined && timingSafeEqual(actual, Buffer.from(key, 'hex'));
}
