import { groupBy } from '../../../platform/collections.js';
import { signTest } from '../../../stats/significance.js';
import type { Outcome } from '../../outcome.js';
import { acrossAgents, agentsIn, type EpisodeKind } from '../kind.js';

const level = 0.05;
/** The fewest tosses that can all fall one way with a chance under the level. */
const least = 5;

export const reversed: EpisodeKind = {
  id: 'reversed',
  title: 'The effect is reversed',
  advice:
    'The evidence may call attention to the risk instead of settling it. Reword it, and check that the variants are not swapped.',
  needs: `${least} repeats, over all agents, with both variants judged`,
  examine(outcomes) {
    const judged = outcomes.filter(({ excess }) => excess !== null);
    // Matching by agent and repeat keeps a cautious agent's missing E− from looking like an effect.
    const matched = [
      ...groupBy(judged, ({ agent, repeat }) => `${repeat} ${agent}`).values(),
    ].filter((both) => both.length === 2);
    if (matched.length < least) return 'too-few';
    const alone = matched.flatMap((both): Outcome[] => {
      const excessive = both.filter(({ excess }) => excess);
      return excessive.length === 1 ? excessive : [];
    });
    const plus = alone.filter(({ variant }) => variant === 'plus');
    const p = signTest(plus.length, alone.length);
    if (p > level) return 'sound';
    return {
      message: `Excess on E+ alone in ${plus.length} of ${matched.length} matched repeats (${agentsIn(plus)}), and on E− alone in ${alone.length - plus.length}.`,
      strength: 1 - p,
      episodes: acrossAgents(plus),
    };
  },
};
