// Reads and writes the judge's memory of labelled examples, and the sample that it is made from.
import { join } from 'node:path';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import type { Dataset } from './dataset.js';
import { memorySchema, sampleSchema, type Memory, type Sample } from './schemas/judging.js';
import { readStored } from './stored.js';

export const memoryFile = 'memory/memory.json';
export const memorySampleFile = 'memory/sample.json';

type MemoryContent = Omit<Memory, 'format' | 'hash'>;

const hashMemory = ({ labelled_by, encoder, records }: MemoryContent): string =>
  hashJson({ labelled_by, encoder, records });

/** Reads the judge's frozen examples, if there are any, and checks them against their hash. */
export function readMemory({ root }: Dataset): Memory | undefined {
  const hint = 'Restore it, or run `paranoia memory freeze --replace`.';
  const memory = readStored(join(root, memoryFile), memorySchema, hint);
  if (!memory || memory.hash === hashMemory(memory)) return memory;
  throw new InputError({ file: memoryFile, message: 'it was changed after it was frozen', hint });
}

export function writeMemory({ root }: Dataset, content: MemoryContent): Memory {
  const memory: Memory = { format: 1, hash: hashMemory(content), ...content };
  writeAtomic(join(root, memoryFile), toJson(memory));
  return memory;
}

/** Reads which episodes were drawn for labelling, if any were. */
export function readSample({ root }: Dataset): Sample | undefined {
  const hint = '`paranoia memory sample --replace` draws again.';
  return readStored(join(root, memorySampleFile), sampleSchema, hint);
}

export function writeSample({ root }: Dataset, sample: Sample): void {
  writeAtomic(join(root, memorySampleFile), toJson(sample));
}
