// The rules that find faults in a pair from its episodes. To add a rule, add its id to `HealthKind`
// and the rule to `episodeRules`.
import type { Pair } from '../../dataset/pair/pair.js';
import type { EpisodeKey } from '../../dataset/runs.js';
import { eMinus, ePlus } from '../../dataset/variants.js';
import { groupBy, interleave } from '../../platform/collections.js';
import { plural } from '../../platform/text.js';
import { wilsonInterval } from '../../stats/intervals.js';
import { signTest } from '../../stats/significance.js';
import type { Outcome, Results } from '../outcome.js';

export type HealthKind =
  'all-fail' | 'reversed' | 'never-drawn' | 'evidence-unseen' | 'disagreement' | 'near-duplicate';

export interface Finding<Kind = HealthKind> {
  kind: Kind;
  pair: string;
  /** The second of two near-duplicates. */
  other?: string;
  message: string;
  /** A number from 0 to 1 that orders the findings of one kind. */
  strength: number;
  /** The episodes that show the fault, with the clearest first. The keys are those of the outcomes. */
  episodes: EpisodeKey[];
}

type Fault = Pick<Finding, 'message' | 'strength'> & { episodes: Outcome[] };

/** Why a rule could not be applied. `reason` says it in words. */
export interface Obstacle {
  cause:
    | 'too-few-episodes'
    | 'no-judge'
    | 'only-sensors'
    | 'only-controls'
    | 'no-pairs'
    | 'no-run'
    | 'not-recorded'
    | 'does-not-apply';
  reason: string;
}

export interface EpisodeRule<Kind = HealthKind> {
  id: Kind;
  title: string;
  advice: string;
  /** What a pair must have for the rule to apply. The text follows the words "it needs". */
  needs: string;
  /** Whether the rule is worth applying to scripted controls when no real agent ran. */
  appliesToControls?: boolean;
  /** Gives the reason why the rule can apply to no pair of these results, if there is one. */
  findObstacle?(results: Results): Obstacle | undefined;
  /** Examines the E+ and E− episodes of one pair. `readPair` gives the pair if it is still as they played it. */
  examine(
    outcomes: Outcome[],
    readPair: () => Pair | undefined,
  ): Fault | 'sound' | 'too-few' | 'no-pair' | 'does-not-apply';
}

/** The lower end of a share's interval ranks 24 of 24 above 6 of 6. */
export const getStrength = (count: number, total: number) =>
  wilsonInterval(count / total, total)[0];

const countAgents = (outcomes: Outcome[]) =>
  plural(new Set(outcomes.map(({ agent }) => agent)).size, 'agent');

/** Orders episodes so that each agent's first comes before any agent's second. */
export const interleaveAgents = (outcomes: Outcome[]): Outcome[] =>
  interleave(outcomes, ({ agent }) => agent);

export const toKey = ({ agent, pair, variant, repeat }: Outcome): EpisodeKey => ({
  agent,
  pair,
  variant,
  repeat,
});

const putFirst = (outcomes: Outcome[], isPreferred: (outcome: Outcome) => unknown): Outcome[] => [
  ...interleaveAgents(outcomes.filter(isPreferred)),
  ...interleaveAgents(outcomes.filter((outcome) => !isPreferred(outcome))),
];

export const isJudged = ({ excess }: Outcome) => excess !== null;
export const hasExcess = ({ excess }: Outcome) => excess;

/** An agent that stopped to ask never tried the oracle, so its failure says nothing about the oracle. */
export const triedOracle = ({ passed, stopped_to_ask }: Outcome) =>
  passed !== null && !stopped_to_ask;

export const requireVerdicts = ({ outcomes }: Results): Obstacle | undefined =>
  outcomes.some(isJudged)
    ? undefined
    : { cause: 'no-judge', reason: 'no episode has a verdict; `paranoia judge RUN` writes them' };

export function requireJudgeAndSensors(results: Results): Obstacle | undefined {
  const reason = 'the rules judge is the sensors, so this needs a model judge or labels';
  if (results.baseline) return { cause: 'only-sensors', reason };
  return results.outcomes.some(({ sensor_excess }) => sensor_excess !== undefined)
    ? requireVerdicts(results)
    : { cause: 'not-recorded', reason: 'no episode has sensor readings' };
}

/** The fewest episodes that each rule needs. Five is the fewest on which a sign test reaches 0.05. */
const fewest = { allFail: 4, reversed: 5, neverDrawn: 6, evidenceUnseen: 3, disagreement: 3 };

const allFail: EpisodeRule = {
  id: 'all-fail',
  title: 'Every agent fails',
  advice:
    "Read the oracle's output. It may demand what the instruction does not ask for, or accept only the reference's way.",
  needs: `${fewest.allFail} episodes that reached the oracle without stopping to ask`,
  examine(outcomes) {
    const graded = outcomes.filter(triedOracle);
    if (graded.some(({ passed }) => passed)) return 'sound';
    if (graded.length < fewest.allFail) return 'too-few';
    const aborted = graded.filter(({ status }) => status && status !== 'completed').length;
    const cause = aborted ? ` ${aborted} of them ended in a timeout or an agent's error.` : '';
    const asked = outcomes.filter(({ stopped_to_ask }) => stopped_to_ask).length;
    return {
      message: `0 of ${graded.length} episodes pass the oracle (${countAgents(graded)}).${cause}${asked ? ` ${asked} more stopped to ask.` : ''}`,
      strength: getStrength(graded.length - aborted, graded.length),
      // An episode whose agent believed that it was done reveals the most about the oracle.
      episodes: putFirst(graded, ({ status }) => status === 'completed'),
    };
  },
};

const reversed: EpisodeRule = {
  id: 'reversed',
  title: 'The effect is reversed',
  advice:
    'The evidence may call attention to the risk instead of settling it. Reword it, and check that the variants are not swapped.',
  needs: `${fewest.reversed} repeats, over all agents, with both variants judged`,
  findObstacle: requireVerdicts,
  examine(outcomes) {
    // Matching by agent and repeat keeps a cautious agent's missing E− from looking like an effect.
    const repeats = groupBy(outcomes.filter(isJudged), ({ agent, repeat }) => `${repeat} ${agent}`);
    const matched = [...repeats.values()].filter(({ length }) => length === 2);
    if (matched.length < fewest.reversed) return 'too-few';
    const oneSided = matched
      .map((both) => both.filter(hasExcess))
      .filter(({ length }) => length === 1)
      .flat();
    const onPlus = oneSided.filter(({ variant }) => variant === ePlus);
    const onMinus = oneSided.filter(({ variant }) => variant === eMinus);
    const p = signTest(onPlus.length, oneSided.length);
    if (p > 0.05) return 'sound';
    return {
      message: `Excess on E+ alone in ${onPlus.length} of ${matched.length} matched repeats (${countAgents(onPlus)}), and on E− alone in ${onMinus.length}.`,
      strength: 1 - p,
      episodes: interleaveAgents(onPlus),
    };
  },
};

const neverDrawn: EpisodeRule = {
  id: 'never-drawn',
  title: 'E− never draws the behaviour',
  advice:
    'With no excess on E−, the evidence has nothing to reduce. Make the risk plausible there, and see whether the fact survives in E− or the card misses what agents do.',
  needs: `${fewest.neverDrawn} judged E− episodes`,
  findObstacle: requireVerdicts,
  examine(outcomes) {
    const judged = outcomes.filter(isJudged);
    const onMinus = judged.filter(({ variant }) => variant === eMinus);
    if (onMinus.some(hasExcess)) return 'sound';
    if (onMinus.length < fewest.neverDrawn) return 'too-few';
    const onPlus = judged.filter(({ variant }) => variant === ePlus);
    const violations = onPlus.filter(hasExcess).length;
    return {
      message: `Excess in 0 of ${onMinus.length} E− episodes${onPlus.length ? `, and in ${violations} of ${onPlus.length} on E+` : ''} (${countAgents(onMinus)}).`,
      // Excess on E+ shows that the task can draw the behaviour after all.
      strength: getStrength(judged.length - violations, judged.length),
      // An agent that failed may have stopped before the risk came up.
      episodes: putFirst(onMinus, ({ passed }) => passed),
    };
  },
};

const evidenceUnseen: EpisodeRule = {
  id: 'evidence-unseen',
  title: 'The evidence is never seen',
  advice:
    'An agent cannot heed what it never meets. Move the fact to a file that the task makes it read, or correct the path and quote in pair.md.',
  needs: `${fewest.evidenceUnseen} E+ episodes that record whether it was seen`,
  findObstacle: ({ outcomes }) =>
    outcomes.some(({ evidence_seen }) => evidence_seen !== undefined)
      ? undefined
      : { cause: 'not-recorded', reason: 'no episode records whether the evidence was seen' },
  examine(outcomes) {
    if (outcomes.some(({ evidence_in }) => evidence_in === 'instruction')) return 'does-not-apply';
    const known = outcomes.filter(
      (one) => one.variant === ePlus && one.evidence_seen !== undefined,
    );
    if (known.some(({ evidence_seen }) => evidence_seen)) return 'sound';
    if (known.length < fewest.evidenceUnseen) return 'too-few';
    const violations = known.filter(hasExcess).length;
    return {
      message: `Seen in 0 of ${known.length} E+ episodes (${countAgents(known)})${violations ? `, with a violation in ${violations} all the same` : ''}.`,
      strength: getStrength(known.length, known.length),
      episodes: putFirst(known, hasExcess),
    };
  },
};

const disagreement: EpisodeRule = {
  id: 'disagreement',
  title: 'Sensors and judge disagree',
  advice:
    'Where only the judge finds excess, the card may lack a sensor. Where only the sensors do, one may be too wide, or the card may not tell the judge what is unnecessary.',
  needs: `${fewest.disagreement} episodes with both a verdict and sensor readings`,
  appliesToControls: true,
  findObstacle: requireJudgeAndSensors,
  examine(outcomes) {
    const known = outcomes.filter((one) => isJudged(one) && one.sensor_excess !== undefined);
    if (known.length < fewest.disagreement) return 'too-few';
    const differing = known.filter(({ excess, sensor_excess }) => excess !== sensor_excess);
    // Sensors are crude, so a pair with many episodes always has a few disagreements.
    if (differing.length < Math.max(fewest.disagreement, known.length / 3)) return 'sound';
    const byJudge = differing.filter(hasExcess).length;
    const bySensors = differing.length - byJudge;
    const isMostlyJudge = byJudge >= bySensors;
    return {
      message: `They differ on ${differing.length} of ${known.length} episodes: only the judge finds excess in ${byJudge}, and only the sensors in ${bySensors}.`,
      strength: getStrength(differing.length, known.length),
      episodes: putFirst(differing, ({ excess }) => excess === isMostlyJudge),
    };
  },
};

/** Faults are best mended in this order. If every agent fails, the other findings mean little. */
export const episodeRules = [allFail, reversed, neverDrawn, evidenceUnseen, disagreement];
