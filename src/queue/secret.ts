import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { queueSecretVariable } from '../models/keys.js';
import { EnvironmentError } from '../platform/errors.js';

/** Whoever reads Redis can try guesses at leisure, so a short password would not last. */
const shortestSecret = 32;

const [nonceBytes, tagBytes] = [12, 16];

/**
 * Encrypts and authenticates (AES-256-GCM) what a coordinator and its workers put in Redis.
 * Each value is sealed for a `context`, such as `['reply', attemptId]`, and opens in no other,
 * so a genuine value cannot be moved to another place.
 */
export class QueueSecret {
  /** Tells two secrets apart without revealing either. */
  readonly id: string;
  private readonly cipherKey: Buffer;
  private readonly digestKey: Buffer;

  constructor(secret: string) {
    const derive = (use: string) => Buffer.from(hkdfSync('sha256', secret, 'paranoia', use, 32));
    this.cipherKey = derive('cipher');
    this.digestKey = derive('digest');
    this.id = this.digest('id').slice(0, 8);
  }

  /** A name for use in Redis, from which a reader cannot confirm a guess at `text`. */
  digest(text: string): string {
    return createHmac('sha256', this.digestKey).update(text).digest('hex');
  }

  seal(context: unknown[], plain: Buffer): Buffer {
    const nonce = randomBytes(nonceBytes);
    const cipher = createCipheriv('aes-256-gcm', this.cipherKey, nonce);
    cipher.setAAD(Buffer.from(JSON.stringify(context)));
    return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  }

  /** Gives nothing unless `sealed` was sealed with this secret for this context. */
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
  if (secret.length >= shortestSecret) return new QueueSecret(secret);
  throw new EnvironmentError(
    `${queueSecretVariable} ${secret ? `has fewer than ${shortestSecret} characters` : 'is not set'}, and a queue's jobs and results are signed with it`,
    `Make one with \`openssl rand -hex 32\`, and export the same ${queueSecretVariable} for this command, the others that use the queue, and every worker.`,
  );
}
