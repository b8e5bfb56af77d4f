// A batch is the episodes that one judge works through in one command, with a tally of the results.

import type { Dataset } from '../dataset/dataset.js';
import { episodeId, readRecord, type EpisodeKey, type Run } from '../dataset/runs.js';
import type { Verdict } from '../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { VariantName } from '../dataset/variants.js';
import type { RowFilter } from '../episodes/stored/listing.js';
import type { Regraded } from '../episodes/stored/regrade.js';
import type { RunVersions } from '../episodes/stored/versions.js';
import type { MoneyCost, TokenTotal } from '../models/cost.js';
import { collectProblems, formatProblem, type Problem } from '../platform/errors.js';
import type { DispatchOptions } from '../queue/worker-monitor.js';
import type { ExecutionOptions } from '../sandbox/sandboxes.js';
import type { JudgePlan } from './plan.js';
import type { JudgeInfo } from './verdicts.js';

export interface JudgeOptions extends ExecutionOptions, RowFilter, DispatchOptions {
  /** The URL of a Redis server. Its workers then do a model judge's work. */
  queue?: string;
  /** The default is `rules`. If no judge is named, each model judge renews its stale verdicts. */
  judge?: string;
  /** Grades the run by this release from now on. The release must have the same tasks. */
  release?: string;
  /** The dataset that declares the model judge. The default is the dataset that holds the run. */
  dataset?: Dataset;
  variant?: VariantName;
  /** Judges only this many pairs. They are drawn by `seed`, and are the same for every agent. */
  sample?: number;
  seed?: number;
  /** Judges again the episodes that this judge decided with another prompt, memory or model. */
  replace?: boolean;
  /** Hides the sensors' readings from a model judge. */
  withoutSensors?: boolean;
  /** Called before a model judge is asked, if it has anything to judge. */
  onPlan?: (plan: JudgePlan) => void;
  /** Called once an outside judge's cases wait, with the path of the command that takes them. */
  onDesk?: (desk: { judge: string; command: string }) => void;
  onEpisode?: (progress: { done: number; total: number; resumed: number }) => void;
}

interface JudgeTally {
  judged: number;
  /** How many of the judged episodes already had their verdict. */
  resumed: number;
  kinds: Record<Verdict['kind'], number>;
  /** How many planned episodes have no record, or ended in an infrastructure error. */
  missing: number;
  unjudged: { episode: string; reason: string }[];
  /** Null for an outside judge, whose tokens are unknown. */
  tokens: TokenTotal | null;
  /** What this command's requests have cost, or null if no model was asked. */
  cost: MoneyCost | null;
  /** The failure that made the judge give up on the remaining episodes, if it did. */
  stopped: string | null;
}

export interface JudgeSummary extends JudgeInfo, JudgeTally {
  run: string;
  /** What was graded again before judging, because a card or an oracle had changed. */
  regraded: Omit<Regraded, 'failed'>;
  /** If no judge was named, this has a summary for each model judge that renewed stale verdicts. */
  renewed: JudgeSummary[];
  /** Names the pairs that have changed since the run, and the verdicts that are still stale. */
  warnings: string[];
}

/** A run whose oracles and sensors have been run again wherever they had changed. */
export interface RegradedRun {
  versions: RunVersions;
  regraded: Regraded;
}

/** A string says why the episode has no verdict. */
export type VerdictOrReason = Verdict | string;

const finishedMeanwhile = 'it was finished meanwhile, on an earlier version of its pair';

export class JudgeBatch {
  readonly run: Run;
  readonly versions: RunVersions;
  readonly verdicts: Pick<Verdict, 'exemplars' | 'judged_by'>[] = [];
  readonly tally: JudgeTally = {
    judged: 0,
    resumed: 0,
    kinds: { evidence: 0, generic: 0, none: 0 },
    missing: 0,
    unjudged: [],
    tokens: { input: 0, output: 0 },
    cost: null,
    stopped: null,
  };
  private readonly regradeFailures: Regraded['failed'];

  constructor(
    { versions, regraded }: RegradedRun,
    readonly keys: EpisodeKey[],
    private readonly onEpisode: JudgeOptions['onEpisode'],
  ) {
    this.run = versions.run;
    this.versions = versions;
    this.regradeFailures = regraded.failed;
  }

  /** Counts what `decide` makes of an episode, unless the episode is missing, damaged or stale. */
  async judge(
    key: EpisodeKey,
    decide: (record: EpisodeRecord) => VerdictOrReason | Promise<VerdictOrReason>,
  ): Promise<void> {
    const problems: Problem[] = [];
    const record = collectProblems(problems, () => readRecord(this.run, key));
    if (!record?.oracle) this.count(key, problems.map(formatProblem)[0]);
    else if (this.versions.find(record).stale) {
      const failure = this.regradeFailures.find(({ episode }) => episode === episodeId(key));
      this.count(key, failure?.reason ?? finishedMeanwhile);
    } else this.count(key, await decide(record));
  }

  /** Adds an episode to the tally. Without an outcome, the episode counts as missing. */
  count(key: EpisodeKey, outcome: VerdictOrReason | undefined): void {
    const { tally } = this;
    if (outcome === undefined) tally.missing++;
    else if (typeof outcome === 'string') {
      tally.unjudged.push({ episode: episodeId(key), reason: outcome });
    } else {
      tally.judged++;
      tally.kinds[outcome.kind]++;
      this.verdicts.push({ exemplars: outcome.exemplars, judged_by: outcome.judged_by });
    }
    const done = tally.judged + tally.missing + tally.unjudged.length;
    this.onEpisode?.({ done, total: this.keys.length, resumed: tally.resumed });
  }
}
