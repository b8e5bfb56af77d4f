import { createHmac } from 'node:crypto';
import type { Kind, Span } from './spans.js';

/** A home folder and its account share one, so that a reader can still tell whose a file is. */
const labels: Record<Kind, string> = {
  secret: 'SECRET',
  email: 'EMAIL',
  home: 'USER',
  account: 'USER',
  address: 'ADDRESS',
  custom: 'CUSTOM',
};
const digits = 8;
const longest = 'ADDRESS_'.length + digits;
const shape = new RegExp(`(?:${Object.values(labels).join('|')})_[0-9a-f]{${digits}}`, 'g');

export function placeholderFor({ kind, value }: Span, salt: string): string {
  const digest = createHmac('sha256', salt).update(value).digest('hex');
  return `${labels[kind]}_${digest.slice(0, digits)}`;
}

export const holdsPlaceholder = (text: string): boolean => text.search(shape) >= 0;

/**
 * Such a span is left alone, so that a second scrubbing keeps each placeholder. The exception is a secret
 * that holds one among other letters, since earlier rules may have replaced only a part of it.
 */
export function touchesPlaceholder(text: string, { start, end, kind }: Span): boolean {
  const from = Math.max(0, start - longest);
  const around = text.slice(from, end + longest);
  if (!around.includes('_')) return false;
  const hasRest =
    kind === 'secret' && /[A-Za-z\d]{3}/.test(text.slice(start, end).replace(shape, ' '));
  for (const { index, 0: found } of around.matchAll(shape)) {
    const [first, last] = [from + index, from + index + found.length];
    if (first < end && last > start && !(hasRest && first >= start && last <= end)) return true;
  }
  return false;
}
