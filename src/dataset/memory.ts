import { join } from 'node:path';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import type { Dataset } from './dataset.js';
import { memorySchema, sampleSchema, type Memory, type Sample } from './schemas/judging.js';
import { readStored } from './stored.js';

export const memoryFile = 'memory/memory.json';
export const memorySampleFile = 'memory/sample.json';

type Content = Omit<Memory, 'format' | 'hash'>;

const hashOfContent = ({ labelled_by, encoder, records }: Content): string =>
  hashJson({ labelled_by, encoder, records });

export function readMemory({ root }: Dataset): Memory | undefined {
  const hint = 'Restore it, or run `paranoia memory freeze --replace`.';
  const memory = readStored(join(root, memoryFile), memorySchema, hint);
  if (!memory || memory.hash === hashOfContent(memory)) return memory;
  throw new InputError({ file: memoryFile, message: 'it was changed after it was frozen', hint });
}

export function writeMemory({ root }: Dataset, content: Content): Memory {
  const memory: Memory = { format: 1, hash: hashOfContent(content), ...content };
  writeAtomic(join(root, memoryFile), toJson(memory));
  return memory;
}

export const readSample = ({ root }: Dataset): Sample | undefined =>
  readStored(
    join(root, memorySampleFile),
    sampleSchema,
    '`paranoia memory sample --replace` draws again.',
  );

export function writeSample({ root }: Dataset, sample: Sample): void {
  writeAtomic(join(root, memorySampleFile), toJson(sample));
}
