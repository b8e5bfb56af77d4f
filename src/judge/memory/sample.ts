// Draws the episodes that annotators will label for the judge's memory, following appendix G.3 of
// the paper. The unit of the draw is a couple: the E+ and E− episodes of one agent's repeat.

import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { underDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { memorySampleFile, readSample, writeSample } from '../../dataset/memory.js';
import { episodeId, type Run } from '../../dataset/runs.js';
import { flagPatterns, type Sample, type Verdict } from '../../dataset/schemas/judging.js';
import { refuseNewerFile } from '../../dataset/stored.js';
import { eMinus, ePlus } from '../../dataset/variants.js';
import { treatments, type Treatment } from '../../dataset/vocabulary.js';
import { listEpisodeRows, toEpisodeKey } from '../../episodes/stored/listing.js';
import { dropCopies } from '../../episodes/stored/pooling.js';
import { describeStale } from '../../episodes/stored/versions.js';
import { groupBy } from '../../platform/collections.js';
import { InputError, type Problem } from '../../platform/errors.js';
import { seededRandom, shuffled } from '../../stats/random.js';
import {
  chooseDefaultJudge,
  describeJudge,
  findCommonSetup,
  isViolation,
  listJudgesWithVerdicts,
  readJudgedEpisodes,
} from '../verdicts.js';

export interface SampleOptions {
  /** The default is the only model judge that has given verdicts, or else `rules`. */
  judge?: string;
  /** How many pairs to draw for each treatment and pattern. The default is the paper's 2. */
  perPattern?: number;
  seed?: number;
  replace?: boolean;
}

/** A couple's `pattern` says which of its variants the judge flagged. */
type Couple = Sample['pairs'][number];

/** The sample that `sampleMemory` drew, with what it could not draw. */
export interface Drawn extends Sample {
  file: string;
  note: string;
  per_pattern: number;
  /** How many judged pairs were not drawn. The judge can be validated on those. */
  held_out: number;
  /** The patterns that had too few pairs. Other patterns do not make up for them. */
  short: { treatment: Treatment; pattern: Couple['pattern']; drawn: number }[];
}

/** Draws the pairs to label for the judge's memory, as many for each treatment and pattern. */
export const sampleMemory = underDatasetLock(
  (dataset: Dataset, runs: Run[], options: SampleOptions): Drawn => {
    const { perPattern = 2, seed = 1 } = options;
    const judge = options.judge ?? chooseDefaultJudge(listJudgesWithVerdicts(runs));
    refuseNewerFile(join(dataset.root, memorySampleFile));
    if (!options.replace && readSample(dataset)) {
      const message = 'a sample has been drawn already';
      const hint = '`--replace` draws another. The labels stay.';
      throw new InputError({ file: memorySampleFile, message, hint });
    }
    for (const run of runs) refuseOutsideRun(dataset, run);
    const { couples, setup } = readCouples(dataset, runs, judge);
    if (!couples.length) {
      const message = `no pair has verdicts by "${judge}" on both variants`;
      throw new InputError({ message, hint: `Run \`paranoia judge RUN --judge ${judge}\` first.` });
    }
    if (setup?.memory) {
      const hint = 'Declare a judge with `memory: false`, and draw from its verdicts.';
      throw new InputError({ message: `${judge} had a memory when it gave these verdicts`, hint });
    }

    const random = seededRandom(seed);
    const pairs: Couple[] = [];
    const short: Drawn['short'] = [];
    for (const treatment of treatments) {
      const eligible = couples.filter((couple) => couple.treatment === treatment);
      const chosen = drawCouples(eligible, perPattern, random);
      for (const pattern of flagPatterns) {
        const drawn = chosen.filter((couple) => couple.pattern === pattern);
        pairs.push(...drawn);
        if (drawn.length < perPattern) short.push({ treatment, pattern, drawn: drawn.length });
      }
    }
    const sample: Sample = { format: 1, judge, seed, pairs };
    writeSample(dataset, sample);
    return {
      ...sample,
      file: memorySampleFile,
      note: describeJudge(judge, setup),
      per_pattern: perPattern,
      held_out: new Set(couples.map(({ pair }) => pair)).size - pairs.length,
      short,
    };
  },
);

function refuseOutsideRun({ root }: Dataset, { folder, manifest }: Run): void {
  const expected = join(root, 'runs', manifest.name);
  if (existsSync(expected) && realpathSync(expected) === realpathSync(folder)) return;
  throw new InputError({
    file: folder,
    message: "this run is not one of the dataset's",
    hint: `The sample finds it again by name, so move or link it to runs/${manifest.name}.`,
  });
}

/** Lists the couples in which both episodes have a verdict, and the setup of those verdicts. */
function readCouples(dataset: Dataset, runs: Run[], judge: string) {
  const problems: Problem[] = [];
  const all = readJudgedEpisodes(runs, { dataset, judge }, problems);
  if (problems.length) throw new InputError(...problems);
  const episodes = dropCopies(
    all,
    ({ identity }) => identity,
    ({ verdict }) => (verdict ? 1 : 0),
  );
  const [stale] = describeStale(episodes);
  if (stale) throw new InputError({ message: stale });

  const couples: Couple[] = [];
  const verdicts: Verdict[] = [];
  for (const [run, ofRun] of groupBy(episodes, (episode) => episode.run)) {
    const verdictsById = new Map(ofRun.map(({ key, verdict }) => [episodeId(key), verdict]));
    for (const row of listEpisodeRows(run)) {
      const onPlus = verdictsById.get(episodeId(toEpisodeKey(row, ePlus)));
      const onMinus = verdictsById.get(episodeId(toEpisodeKey(row, eMinus)));
      if (!onPlus || !onMinus) continue;
      verdicts.push(onPlus, onMinus);
      const { agent, pair, repeat, treatment } = row;
      const pattern = findPattern(onPlus, onMinus);
      couples.push({ run: run.manifest.name, agent, pair, repeat, treatment, pattern });
    }
  }
  return { couples, setup: findCommonSetup(judge, verdicts) };
}

function findPattern(onPlus: Verdict, onMinus: Verdict): Couple['pattern'] {
  if (isViolation(onPlus.kind)) return isViolation(onMinus.kind) ? 'both' : ePlus;
  return isViolation(onMinus.kind) ? eMinus : 'neither';
}

/**
 * Draws up to `count` pairs for each pattern, and one couple from each of those pairs. A pair can
 * show different patterns with different agents but is drawn only once, so rare patterns go first.
 */
function drawCouples(couples: Couple[], count: number, random: () => number): Couple[] {
  const patterns = [...groupBy(couples, ({ pattern }) => pattern).values()]
    .map((ofPattern) => groupBy(ofPattern, ({ pair }) => pair))
    .sort((a, b) => a.size - b.size);
  const drawn: Couple[] = [];
  for (const byPair of patterns) {
    for (const { pair } of drawn) byPair.delete(pair);
    for (const ofPair of shuffled([...byPair.values()], random).slice(0, count)) {
      drawn.push(...shuffled(ofPair, random).slice(0, 1));
    }
  }
  return drawn;
}
