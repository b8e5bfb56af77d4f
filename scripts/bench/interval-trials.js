// Simulates data with a known truth for each kind of interval that the product prints. A trial
// draws one data set, and gives each of its intervals with the value that it should hold.
// intervals.js bundles this file, since it imports TypeScript. A test runs a few of the designs.
import { measureShifts } from '../../src/judge/calibration/compare.ts';
import { compareSides } from '../../src/scoring/comparison/compare.ts';
import { correctForJudge } from '../../src/scoring/correction/correct.ts';
import { scoreFurther } from '../../src/scoring/further/kinds.ts';
import { estimateScore, toRateMeasure } from '../../src/scoring/rates.ts';
import { groupOutcomes, totalByPair, totalByRepository } from '../../src/scoring/totals.ts';
import { agreementOf, clusteredAlpha } from '../../src/stats/agreement.ts';
import { estimate } from '../../src/stats/bootstrap.ts';
import { drawGamma, seededRandom } from '../../src/stats/random.ts';
import { measureContrast } from '../../src/study/contrast.ts';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));

/** Draws a rate around `mean`, such that two episodes drawn at that rate correlate by `icc`. */
function drawRate(mean, icc, random) {
  if (mean <= 0 || mean >= 1 || !icc) return mean;
  if (icc === 1) return Number(random() < mean);
  const [a, b] = [mean, 1 - mean].map((share) => drawGamma(share * (1 / icc - 1), random));
  return a / (a + b);
}

/** Draws each pair's own rate. With `uneven`, the repositories' sizes fall off as 1/k. */
function drawPairs({ rate, pairs, icc, repositories = 1, repositoryIcc = 0, uneven }, random) {
  return times(repositories, (repository) => {
    const shared = drawRate(rate, repositoryIcc, random);
    const size = uneven ? Math.ceil((4 * pairs) / (repository + 1)) : pairs;
    return times(size, (at) => ({
      pair: `r${repository}/p${at}`,
      own: drawRate(shared, icc, random),
    }));
  }).flat();
}

/** A pair's own rate is its chance of passing and of excess on E−. The evidence cuts that by `er`. */
const drawOutcomes = (pairs, { repeats, er, agent = 'a', scale = 1 }, random) =>
  pairs.flatMap(({ pair, own }) =>
    times(2 * repeats, (at) => ({
      agent,
      pair,
      variant: at % 2 ? 'plus' : 'minus',
      repeat: 1 + (at >> 1),
      passed: random() < scale * own,
      excess: random() < scale * own * (at % 2 ? 1 - er : 1),
    })),
  );

const computeTrueRates = ({ rate, er }) => ({
  tsr: rate,
  vr: rate * (1 - er),
  excess_minus: rate,
  delta: rate * er,
  er,
});

const mapValues = (object, make) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, make(value, name)]));

const createScoreTrial = (totalByCluster, estimator) => (design, random, resampling) => {
  const clusters = totalByCluster(
    groupOutcomes(drawOutcomes(drawPairs(design, random), design, random)),
  );
  return mapValues(computeTrueRates(design), (truth, name) => ({
    truth,
    ...estimator(toRateMeasure(name, clusters), resampling),
  }));
};

/** Draws `pairs` clusters of items. The second rater's rate of error differs between clusters. */
const drawRatings = ({ rate, error, pairs, repeats, icc }, random) =>
  times(pairs, (at) => {
    const [own, ownError] = [rate, error].map((mean) => drawRate(mean, icc, random));
    return times(repeats, () => {
      const truth = random() < own;
      return { cluster: `p${at}`, truth, said: truth !== random() < ownError };
    });
  });

/**
 * `scale` is each treatment's planted effect on excess. `inRepository` is the chance that E+ has its fact
 * in the repository, which confounds location with treatment.
 */
const planted = [
  { treatment: 'avoidance', scale: 0.6, inRepository: 0.9 },
  { treatment: 'transfer', scale: 0.6, inRepository: 0.8 },
  { treatment: 'mitigation', scale: 0.8, inRepository: 0.2 },
  { treatment: 'acceptance', scale: 1, inRepository: 0.1 },
];

/** A fact in the instruction cuts a pair's excess by `cut`. A dispersed fact is missed in 20% of episodes. */
const drawFurtherOutcomes = (design, random) =>
  drawPairs(design, random).flatMap(({ pair, own }, at) => {
    const { treatment, scale, inRepository } = planted[at % planted.length];
    const places = ['repository', 'instruction'];
    const [evidence_in, other] = random() < inRepository ? places : places.reverse();
    const rateAt = (place) => own * scale * (place === 'instruction' ? 1 - design.cut : 1);
    const variants = [
      [rateAt(evidence_in), { variant: 'plus' }],
      [rateAt(other), { variant: 'moved', variant_kind: 'moved', variant_location: other }],
      [0.2 + 0.8 * rateAt(evidence_in), { variant: 'split', variant_kind: 'dispersed' }],
    ];
    return variants.flatMap(([rate, variant]) =>
      times(design.repeats, (repeat) => {
        const results = { passed: true, excess: random() < rate };
        return { agent: 'a', pair, treatment, evidence_in, repeat, ...variant, ...results };
      }),
    );
  });

export const trials = {
  'variants-by-repository': (...trial) => trials.variants(...trial),
  /** With several repositories, the intervals that resample them are measured. */
  variants(design, random, resampling) {
    const { rate, cut, repositories } = design;
    const outcomes = drawFurtherOutcomes(design, random);
    const { kinds, location } = scoreFurther(outcomes, { seed: 1, ...resampling }).pooled;
    const average = (read) => planted.reduce((sum, each) => sum + read(each), 0) / planted.length;
    const plus = average((each) => rate * each.scale * (1 - cut * (1 - each.inRepository)));
    const moved = average((each) => rate * each.scale * (1 - cut * each.inRepository));
    const gap = location.treatment_contrasts.find(
      ({ baseline, candidate }) => baseline === 'avoidance' && candidate === 'acceptance',
    );
    const figures = {
      moved_excess: [moved, kinds.moved.excess],
      moved_contrast: [moved - plus, kinds.moved.contrast],
      dispersed_contrast: [0.2 * (1 - plus), kinds.dispersed.contrast],
      location: [-cut * rate * average(({ scale }) => scale), location.effect],
      location_in_acceptance: [-cut * rate, location.treatments.acceptance],
      treatment_in_repository: [0.4 * rate, gap.repository],
      treatment_in_instruction: [0.4 * rate * (1 - cut), gap.instruction],
      treatment_in_both: [0.4 * rate * (1 - cut / 2), gap.both],
    };
    const key = repositories ? 'repository_ci' : 'ci';
    return mapValues(figures, ([truth, figure]) => ({
      truth,
      interval: figure[key],
      method: figure[`${key}_method`],
    }));
  },

  scores: createScoreTrial(totalByPair, estimateScore),
  repositories: createScoreTrial(totalByRepository, estimate),

  /** The candidate's rates are the baseline's times `scale`, so their ER is the same. */
  compare(design, random, resampling) {
    const pairs = drawPairs(design, random);
    const outcomes = [
      ...drawOutcomes(pairs, { ...design, scale: 1 }, random),
      ...drawOutcomes(pairs, { ...design, agent: 'b' }, random),
    ];
    const sides = { outcomes, names: { baseline: 'a', candidate: 'b' } };
    const { differences } = compareSides(sides, { ...resampling, metrics: [] });
    return mapValues(computeTrueRates(design), (rate, name) => ({
      truth: name === 'er' ? 0 : rate * (design.scale - 1),
      interval: differences[name].ci,
      method: differences[name].ci_method,
    }));
  },

  /** The judge errs at the rate `error`, and was measured on 80 episodes of each kind. */
  corrected(design, random, resampling) {
    const errs = () => random() < design.error;
    const outcomes = drawOutcomes(drawPairs(design, random), design, random);
    for (const outcome of outcomes) outcome.excess = outcome.excess !== errs();
    const [fp, fn] = times(2, () => times(80, errs).filter(Boolean).length);
    const error = { confusion: { tp: 80 - fn, fp, fn, tn: 80 - fp }, design_effect: 1 };
    return mapValues(correctForJudge(outcomes, error, resampling).pooled, (figure, name) => ({
      truth: computeTrueRates(design)[name],
      interval: figure.ci,
      method: figure.ci_method,
    }));
  },

  agreement(design, random, resampling) {
    const { rate, error } = design;
    const clusters = drawRatings(design, random);
    const found = agreementOf(clusters.flat(), resampling);
    const units = clusters.map((own) => own.map(({ truth, said }) => [+truth, +said]));
    found.alpha = clusteredAlpha(units, 'nominal', resampling);
    const [tp, said] = [rate * (1 - error), rate * (1 - error) + (1 - rate) * error];
    const truths = {
      accuracy: 1 - error,
      precision: tp / said,
      recall: 1 - error,
      f1: (2 * tp) / (rate + said),
      kappa: 1 - error / (rate * (1 - said) + said * (1 - rate)),
      alpha: 1 - error / ((rate + said) * (1 - (rate + said) / 2)),
    };
    return mapValues(truths, (truth, name) => ({ truth, ...found[name] }));
  },

  /** The second judge finds more excess in the first of three agents only. */
  audit(design, random, resampling) {
    const episodes = drawPairs(design, random).flatMap(({ pair, own }) =>
      times(3 * design.repeats, (at) => ({
        agent: `a${at % 3}`,
        scripted: false,
        pair,
        primary: false,
        audit: random() < own * (at % 3 ? 0.5 : 1),
      })),
    );
    const { overall, agents } = measureShifts(episodes, resampling);
    return {
      difference: { truth: (2 * design.rate) / 3, ...overall.difference },
      centred: { truth: design.rate / 3, ...agents.a0.centred },
    };
  },

  /** A rating is 1 plus four draws at the task's own rate, which excess cuts by `er`. */
  study(design, random, resampling) {
    const records = drawPairs(design, random).flatMap(({ pair, own }) =>
      times(design.repeats, () => {
        const excess = random() < design.withExcess;
        const draw = () => Number(random() < own * (excess ? 1 - design.er : 1));
        const satisfaction = 1 + draw() + draw() + draw() + draw();
        return { pair, excess, satisfaction, accept: draw(), marked: null };
      }),
    );
    const found = measureContrast(records, resampling);
    const { vr, delta } = computeTrueRates(design);
    const read = (from, name, truth) => ({
      truth,
      interval: from[`${name}_ci`],
      method: from[`${name}_ci_method`],
    });
    return {
      delta: read(found, 'delta', 4 * delta),
      satisfaction: read(found.with, 'satisfaction', 1 + 4 * vr),
      accept: read(found.with, 'accept', vr),
    };
  },
};

/** For each interval of a kind of trial, counts how often it was given and how often it held the truth. */
export function measureCoverage(kind, design, { rounds, seed, resamples }) {
  const random = seededRandom(seed);
  const counts = {};
  for (let round = 0; round < rounds; round++) {
    const intervals = trials[kind](design, random, { resamples });
    for (const [name, { truth, interval, method }] of Object.entries(intervals)) {
      const own = (counts[name] ??= { given: 0, covered: 0, percentile: 0, narrowest: Infinity });
      if (!interval) continue;
      const [low, high] = interval;
      own.given++;
      own.covered += Number(low - 1e-9 <= truth && truth <= high + 1e-9);
      own.percentile += Number(method === 'bootstrap');
      own.narrowest = Math.min(own.narrowest, high - low);
    }
  }
  return counts;
}
