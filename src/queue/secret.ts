import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { queueSecretVariable } from '../models/keys.js';
import { EnvironmentError } from '../platform/errors.js';

/** Anyone who can read Redis can try guesses offline, so a short password would not last. */
const minSecretLength = 32;

const nonceBytes = 12;
const tagBytes = 16;

/**
 * Encrypts and authenticates (AES-256-GCM) what a coordinator and its workers put in Redis. Each
 * value is sealed for a `context`, such as `['reply', leaseId]`, and opens in no other context. So a
 * genuine value cannot be moved to another place.
 */
export class QueueSecret {
  /** Tells two secrets apart without revealing either. */
  readonly id: string;
  private readonly cipherKey: Buffer;
  private readonly digestKey: Buffer;

  constructor(secret: string) {
    const deriveKey = (use: string) => Buffer.from(hkdfSync('sha256', secret, 'paranoia', use, 32));
    this.cipherKey = deriveKey('cipher');
    this.digestKey = deriveKey('digest');
    this.id = this.digest('id').slice(0, 8);
  }

  /** Returns a name for use in Redis, from which a reader cannot confirm a guess at `text`. */
  digest(text: string): string {
    return createHmac('sha256', this.digestKey).update(text).digest('hex');
  }

  seal(context: unknown[], plain: Buffer): Buffer {
    const nonce = randomBytes(nonceBytes);
    const cipher = createCipheriv('aes-256-gcm', this.cipherKey, nonce);
    cipher.setAAD(Buffer.from(JSON.stringify(context)));
    return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  }

  /** Returns undefined unless `sealed` was sealed with this secret for this context. */
  open(context: unknown[], sealed: Buffer | null): Buffer | undefined {
    if (!sealed || sealed.length < nonceBytes + tagBytes) return undefined;
    const cipher = createDecipheriv('aes-256-gcm', this.cipherKey, sealed.subarray(0, nonceBytes));
    cipher.setAAD(Buffer.from(JSON.stringify(context))).setAuthTag(sealed.subarray(-tagBytes));
    try {
      return Buffer.concat([cipher.update(sealed.subarray(nonceBytes, -tagBytes)), cipher.final()]);
    } catch {
      return undefined;
    }
  }

  sealJson(context: unknown[], value: unknown): string {
    return this.seal(context, Buffer.from(JSON.stringify(value))).toString('base64');
  }

  openJson(context: unknown[], sealed: unknown): unknown {
    const plain = typeof sealed === 'string' && this.open(context, Buffer.from(sealed, 'base64'));
    return plain ? JSON.parse(plain.toString()) : undefined;
  }
}

export function readQueueSecret(): QueueSecret {
  const secret = process.env[queueSecretVariable]?.trim() ?? '';
  if (secret.length >= minSecretLength) return new QueueSecret(secret);
  const problem = secret ? `has fewer than ${minSecretLength} characters` : 'is not set';
  throw new EnvironmentError(
    `${queueSecretVariable} ${problem}, and a queue's jobs and results are signed with it`,
    `Make one with \`openssl rand -hex 32\`, and export the same ${queueSecretVariable} for this command, the others that use the queue, and every worker.`,
  );
}
