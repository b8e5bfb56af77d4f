import { existsSync, readFileSync } from 'node:fs';
import type { Dataset } from '../../dataset/dataset.js';
import type { Edits } from '../../dataset/documents.js';
import { privatePath } from '../../dataset/private-folder.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import type { DraftEvidence } from './draft.js';

/**
 * A sentence means nothing as a list of places, nor the other way round. So when the evidence moves,
 * what it was is set aside, and what it last was in its new place comes back.
 */
export function swapEvidence(dataset: Dataset, id: string, was: DraftEvidence, to: string): Edits {
  const path = (where = '') => privatePath(dataset, 'set-aside', id, `${where}.json`);
  writeAtomic(path(was.in), toJson(was));
  const back = existsSync(path(to))
    ? (JSON.parse(readFileSync(path(to), 'utf8')) as DraftEvidence)
    : {};
  return { 'evidence.plus': back.plus, 'evidence.minus': back.minus };
}
