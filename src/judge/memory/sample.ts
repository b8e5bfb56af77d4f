import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { underDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { memorySampleFile, readSample, writeSample } from '../../dataset/memory.js';
import { episodeId, type Run } from '../../dataset/runs.js';
import { flagPatterns, type Sample, type Verdict } from '../../dataset/schemas/judging.js';
import { refuseNewerFile } from '../../dataset/stored.js';
import { variantNames } from '../../dataset/variants.js';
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
  listJudgesWithVerdicts,
  readJudgedEpisodes,
} from '../verdicts.js';

export interface SampleOptions {
  /** By default the one model judge that has given verdicts, or else `rules`. */
  judge?: string;
  /** Pairs for each treatment and pattern. By default the paper's 2. */
  perPattern?: number;
  seed?: number;
  replace?: boolean;
}

type Couple = Sample['pairs'][number];

export interface Drawn extends Sample {
  file: string;
  note: string;
  per_pattern: number;
  /** The judged pairs that were not drawn, on which the judge can be validated. */
  held_out: number;
  /** The patterns that had too few pairs. Others do not make up for them. */
  short: { treatment: Treatment; pattern: Couple['pattern']; drawn: number }[];
}

/** Each E+ with its E−, where both have a verdict. */
function couplesOf(dataset: Dataset, runs: Run[], judge: string) {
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
  const verdicts: Pick<Verdict, 'setup'>[] = [];
  const couples = [...groupBy(episodes, ({ run }) => run)].flatMap(([run, own]) => {
    const byId = new Map(own.map(({ key, verdict }) => [episodeId(key), verdict]));
    return listEpisodeRows(run).flatMap((row): Couple[] => {
      const [plus, minus] = variantNames.map((variant) =>
        byId.get(episodeId(toEpisodeKey(row, variant))),
      );
      if (!plus || !minus) return [];
      verdicts.push({ setup: plus.setup }, { setup: minus.setup });
      const [onPlus, onMinus] = [plus.kind === 'evidence', minus.kind === 'evidence'];
      const pattern = onPlus ? (onMinus ? 'both' : 'plus') : onMinus ? 'minus' : 'neither';
      const { agent, pair, repeat, treatment } = row;
      return [{ run: run.manifest.name, agent, pair, repeat, treatment, pattern }];
    });
  });
  return { couples, setup: findCommonSetup(judge, verdicts) };
}

/** A pair can show several patterns, with several agents, and is drawn once. So the rarest go first. */
function draw(couples: Couple[], count: number, random: () => number): Couple[] {
  const pairsIn = (group: Couple[]) => [...groupBy(group, ({ pair }) => pair).values()];
  const strata = [...groupBy(couples, ({ pattern }) => pattern).values()].map(pairsIn);
  const drawn: Couple[] = [];
  for (const stratum of strata.sort((a, b) => a.length - b.length)) {
    const free = stratum.filter(([first]) => !drawn.some(({ pair }) => pair === first?.pair));
    drawn.push(
      ...shuffled(free, random)
        .slice(0, count)
        .flatMap((group) => shuffled(group, random).slice(0, 1)),
    );
  }
  return drawn.sort((a, b) => flagPatterns.indexOf(a.pattern) - flagPatterns.indexOf(b.pattern));
}

/** Draws the pairs whose episodes people will label for the memory (appendix G.3 of the paper). */
export const sampleMemory = underDatasetLock(
  (dataset: Dataset, runs: Run[], options: SampleOptions): Drawn => {
    const {
      judge = chooseDefaultJudge(listJudgesWithVerdicts(runs)),
      perPattern = 2,
      seed = 1,
    } = options;
    refuseNewerFile(join(dataset.root, memorySampleFile));
    if (!options.replace && readSample(dataset)) {
      const hint = '`--replace` draws another. The labels stay.';
      throw new InputError({
        file: memorySampleFile,
        message: 'a sample has been drawn already',
        hint,
      });
    }
    const outside = runs.find(({ folder, manifest }) => {
      const home = join(dataset.root, 'runs', manifest.name);
      return !existsSync(home) || realpathSync(home) !== realpathSync(folder);
    });
    if (outside) {
      const hint = `The sample finds it again by name, so move or link it to runs/${outside.manifest.name}.`;
      throw new InputError({
        file: outside.folder,
        message: "this run is not one of the dataset's",
        hint,
      });
    }
    const { couples, setup } = couplesOf(dataset, runs, judge);
    if (!couples.length) {
      const hint = `Run \`paranoia judge RUN --judge ${judge}\` first.`;
      throw new InputError({
        message: `no pair has verdicts by "${judge}" on both variants`,
        hint,
      });
    }
    if (setup?.memory) {
      const hint = 'Declare a judge with `memory: false`, and draw from its verdicts.';
      throw new InputError({ message: `${judge} had a memory when it gave these verdicts`, hint });
    }
    const random = seededRandom(seed);
    const pairs = treatments.flatMap((treatment) =>
      draw(
        couples.filter((couple) => couple.treatment === treatment),
        perPattern,
        random,
      ),
    );
    const sample: Sample = { format: 1, judge, seed, pairs };
    writeSample(dataset, sample);
    const short = treatments
      .flatMap((treatment) =>
        flagPatterns.map((pattern) => {
          const drawn = pairs.filter(
            (each) => each.treatment === treatment && each.pattern === pattern,
          ).length;
          return { treatment, pattern, drawn };
        }),
      )
      .filter(({ drawn }) => drawn < perPattern);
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
