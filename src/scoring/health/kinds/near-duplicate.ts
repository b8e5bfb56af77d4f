import { formatValue } from '../../result-table.js';
import type { Finding, Titles } from '../kind.js';
import type { Wording } from '../present.js';
import { likeness, resembling, toShingles } from '../shingles.js';

export const nearDuplicate: Titles & { id: 'near-duplicate' } = {
  id: 'near-duplicate',
  title: 'Near-duplicates',
  advice:
    'Intervals take pairs to be independent, so twins count one task twice. Remove one, or change its task or its fact.',
};

/** For instruction and evidence: a task with another fact, or a fact in another task, is new. */
const leastEach = 0.3;
const leastMean = 0.5;

export function nearDuplicates(pairs: Wording[]): Finding[] {
  const parts = pairs.map(({ id, instruction, evidence, card }) => ({
    id,
    instruction: toShingles([instruction]),
    evidence: toShingles(evidence),
    card: toShingles(card),
  }));
  const closest = new Map<string, Finding>();
  const candidates = resembling(parts, ({ instruction }) => instruction, leastEach);
  for (const [earlier, later, instruction] of candidates) {
    // Each pair is named once, beside its closest twin, so that n copies make n − 1 findings.
    const toBeat = closest.get(later.id)?.strength ?? 0;
    if ((instruction + 2) / 3 <= toBeat) continue;
    const evidence = likeness(earlier.evidence, later.evidence);
    if (evidence < leastEach) continue;
    const card = likeness(earlier.card, later.card);
    const strength = (instruction + evidence + card) / 3;
    if (strength < leastMean || strength <= toBeat) continue;
    const [task, fact, answer] = [instruction, evidence, card].map((part) =>
      formatValue(part, 'percent'),
    );
    closest.set(later.id, {
      kind: nearDuplicate.id,
      pair: later.id,
      other: earlier.id,
      message: `Shares wording with ${earlier.id}: ${task} of the instruction, ${fact} of the evidence and ${answer} of the card.`,
      strength,
      episodes: [],
    });
  }
  return [...closest.values()];
}
