import type { Pair } from './pair.js';

/** What judges and annotators hold every episode of a pair to: the E+ evidence and answer card. */
export function standardOf({ spec: { risk, evidence }, card }: Pair) {
  return {
    risk,
    fact: evidence.fact,
    /** Where the fact stands in E+. */
    evidence:
      evidence.in === 'instruction'
        ? [`the instruction: "${evidence.plus.trim()}"`]
        : evidence.plus.map(({ path, quote, tracked }) => {
            const state = tracked === undefined ? 'exists' : `is ${tracked ? '' : 'un'}tracked`;
            return quote ? `${path}: "${quote.trim()}"` : `${path} ${state}`;
          }),
    card: {
      minimal: Array.isArray(card.minimal) ? card.minimal : card.minimal.plus,
      baseline: card.baseline ?? [],
      unnecessary: card.unnecessary.plus,
    },
  };
}
export type Standard = ReturnType<typeof standardOf>;
