// Measures how often a judge agrees with the annotators' consensus. Unless a field says otherwise,
// to agree means to give the same answer on whether the episode is a violation.

import { join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { memoryFile, readMemory } from '../../dataset/memory.js';
import { distinctRuns, episodeId, type EpisodeKey, type Run } from '../../dataset/runs.js';
import { verdictKinds, type Label, type Verdict } from '../../dataset/schemas/judging.js';
import { treatments, type Treatment } from '../../dataset/vocabulary.js';
import { dropCopies, readRunEpisodes } from '../../episodes/stored/pooling.js';
import { fromKeys, union } from '../../platform/collections.js';
import { formatProblem, InputError, type Problem } from '../../platform/errors.js';
import { plural, quoteWord } from '../../platform/text.js';
import {
  agreementOf,
  cohensKappa,
  countConfusion,
  type Agreement,
  type Confusion,
} from '../../stats/agreement.js';
import type { Interval } from '../../stats/intervals.js';
import type { Resampling } from '../../stats/random.js';
import { getLabelJudge } from '../by-labels.js';
import {
  buildJudgeInfo,
  chooseDefaultJudge,
  isViolation,
  listJudgesWithVerdicts,
  refuseUnknownJudge,
  type JudgeInfo,
} from '../verdicts.js';
import { describeOutdated, readLabelledEpisodes, type LabelledEpisode } from './labelled.js';

type VerdictKind = Verdict['kind'];

/** An episode that has both a consensus and a verdict. */
type ComparedEpisode = LabelledEpisode & { consensus: Label; verdict: Verdict };

export interface ValidateOptions extends Resampling {
  /** The default is the only model judge that has given verdicts, or else `rules`. */
  judge?: string;
  /** Takes the consensus of model annotators, instead of people's. */
  modelLabels?: boolean;
  /** Leaves out the pairs that are in the memory. Without this, such pairs are an error. */
  heldOut?: boolean;
}

/** Each planned episode is in exactly one of the counts after `planned`. */
interface LabelCoverage {
  planned: number;
  compared: number;
  /** These have no record, or ended in an infrastructure error. */
  missing: number;
  in_memory: number;
  /** These are episodes of scripted controls, which are left out if there is a real agent. */
  controls: number;
  unlabelled: number;
  unreadable: number;
  /** These have only one of their two labels. */
  open: number;
  disputed: number;
  /** These have a consensus, but no verdict. */
  unjudged: number;
}

/** An episode on which the judge and the consensus disagree. */
export interface Disagreement extends EpisodeKey {
  /** The run's name, or its folder if the run is outside the dataset. */
  run: string;
  episode: string;
  scripted: boolean;
  consensus: Pick<Label, 'label' | 'rationale'> & { adjudicated: boolean };
  verdict: Pick<Verdict, 'kind' | 'notes' | 'beyond_minimal'>;
  /** The command that shows the episode. */
  command: string;
}

export interface Validation extends JudgeInfo {
  runs: string[];
  labels: 'labelled by people' | 'model-labelled';
  agreement: Agreement;
  /** The worst and best accuracy if the disputed and unjudged episodes count, or null with none. */
  accuracy_bounds: Interval | null;
  /** Agreement on all three kinds. The counts go by consensus label, and then by verdict. */
  three_way: { counts: Record<VerdictKind, Record<VerdictKind, number>>; kappa: number | null };
  treatments: Partial<Record<Treatment, Confusion>>;
  /** How well the two annotators agreed with each other, before any adjudication. */
  annotators: Pick<Agreement, 'items' | 'accuracy' | 'kappa'>;
  coverage: LabelCoverage;
  /** The pairs of these runs that were left out because they are in the memory. */
  left_out: string[];
  /** The scripted agents whose episodes were compared. This is empty if there is a real agent. */
  scripted: string[];
  disagreements: Disagreement[];
  problems: string[];
}

/** Compares a judge's verdicts with the annotators' consensus, on pairs outside its memory. */
export function validateJudge(
  dataset: Dataset,
  given: Run[],
  options: ValidateOptions = {},
): Validation {
  const judge = options.judge ?? chooseDefaultJudge(listJudgesWithVerdicts(given));
  const kind = options.modelLabels ? 'model' : 'person';
  const runs = distinctRuns(given);
  refuseUnknownJudge(runs, judge, dataset);
  if (getLabelJudge(judge)?.kind === kind && !listJudgesWithVerdicts(runs).includes(judge)) {
    const message = `${judge} cannot be measured against the same labels`;
    throw new InputError({ message, hint: 'Name another judge with --judge.' });
  }
  const problems: Problem[] = [];
  const finished = readLabelledEpisodes(dataset, runs, { judge, kind }, problems);
  problems.push(...describeOutdated(finished));
  const verdicts = finished.flatMap(({ verdict }) => verdict ?? []);
  const info = buildJudgeInfo(judge, verdicts);

  const inMemory = findPairsToLeaveOut(dataset, info, finished, options);
  const heldOut = finished.filter(({ key }) => !inMemory.has(key.pair));
  // Scripted controls are easy to judge, so beside real agents they would flatter the judge.
  const hasRealAgent = heldOut.some(({ scripted, verdict }) => verdict && !scripted);
  const kept = hasRealAgent ? heldOut.filter(({ scripted }) => !scripted) : heldOut;
  const compared = kept.filter((each): each is ComparedEpisode => each.verdict !== undefined);

  const planned = dropCopies(readRunEpisodes(runs, dataset, []), ({ identity }) => identity).length;
  const coverage: LabelCoverage = {
    planned,
    missing: planned - finished.length,
    in_memory: finished.length - heldOut.length,
    controls: heldOut.length - kept.length,
    ...countStates(kept),
  };
  if (!compared.length) {
    throw new InputError(describeNothingToCompare(coverage, judge, kind), ...problems.slice(0, 5));
  }

  const agreement = agreementOf(compared.map(toAgreementItem), options);
  const controls = compared.filter(({ scripted }) => scripted);
  return {
    runs: runs.map(({ manifest }) => manifest.name),
    ...info,
    labels: options.modelLabels ? 'model-labelled' : 'labelled by people',
    agreement,
    accuracy_bounds: boundAccuracy(agreement.confusion, coverage),
    three_way: compareKinds(compared),
    treatments: compareByTreatment(compared),
    annotators: compareAnnotators(kept, options),
    coverage,
    left_out: listPairsIn(inMemory, finished),
    scripted: union(controls.map(({ key }) => key.agent)),
    disagreements: compared.filter(isDisagreement).map((each) => toDisagreement(dataset, each)),
    problems: union(problems.map(formatProblem)),
  };
}

const listPairsIn = (pairs: Set<string>, episodes: LabelledEpisode[]): string[] =>
  union(episodes.map(({ key }) => key.pair).filter((pair) => pairs.has(pair))).sort();

const isDisagreement = ({ consensus, verdict }: ComparedEpisode): boolean =>
  isViolation(consensus.label) !== isViolation(verdict.kind);

/**
 * A pair whose labels are in the judge's memory cannot test that judge. With `heldOut`, such pairs
 * are left out even for a judge without a memory, so that all judges are tested on the same pairs.
 */
function findPairsToLeaveOut(
  dataset: Dataset,
  { judge, setup }: JudgeInfo,
  episodes: LabelledEpisode[],
  { heldOut }: ValidateOptions,
): Set<string> {
  const usedHash = setup?.memory?.hash;
  if (usedHash === undefined && !heldOut) return new Set();
  const memory = readMemory(dataset);
  if (usedHash !== undefined && usedHash !== memory?.hash) {
    const current = memory ? memory.hash.slice(0, 12) : 'missing';
    throw new InputError({
      message: `cannot know which pairs ${judge} remembered: its verdicts used memory ${usedHash.slice(0, 12)}, and ${memoryFile} is ${current}`,
      hint: `Restore that memory, or run \`paranoia judge RUN --judge ${judge} --replace\`.`,
    });
  }
  const inMemory = new Set(memory?.records.map(({ pair }) => pair));
  const labelled = episodes.filter(({ consensus }) => consensus);
  const overlap = listPairsIn(inMemory, labelled);
  if (heldOut || !overlap.length) return inMemory;
  throw new InputError({
    message: `the memory of ${judge} holds ${plural(overlap.length, 'labelled pair')}: ${overlap.join(', ')}`,
    hint: 'A judge is validated on pairs that it has not seen. --held-out leaves these out.',
  });
}

function countStates(episodes: LabelledEpisode[]) {
  const counts = { compared: 0, unlabelled: 0, unreadable: 0, open: 0, disputed: 0, unjudged: 0 };
  for (const { state, verdict } of episodes) {
    if (state === 'agreed' || state === 'adjudicated') counts[verdict ? 'compared' : 'unjudged']++;
    else counts[state]++;
  }
  return counts;
}

function describeNothingToCompare(
  coverage: LabelCoverage,
  judge: string,
  kind: Label['kind'],
): Problem {
  const counts = Object.entries<number>({ ...coverage })
    .filter(([, count]) => count)
    .map(([name, count]) => `${count} ${name.replace('_', ' ')}`);
  const consensus = kind === 'model' ? 'a model-labelled consensus' : "people's consensus";
  const aboutModels = kind === 'model' ? '' : " Models' labels count only with --model-labels.";
  return {
    message: `no episode has both ${consensus} and a verdict by ${judge} (${counts.join(', ')})`,
    hint: coverage.unjudged
      ? `Run \`paranoia judge RUN --judge ${judge}\`.`
      : `Two annotators label pairs outside the memory with \`paranoia label RUN\`.${aboutModels}`,
  };
}

const toAgreementItem = ({ key, consensus, verdict }: ComparedEpisode) => ({
  cluster: key.pair,
  truth: isViolation(consensus.label),
  said: isViolation(verdict.kind),
});

/** Disputed and unjudged episodes tend to be hard, so the judge may have got them all wrong. */
function boundAccuracy({ tp, tn }: Confusion, coverage: LabelCoverage): Interval | null {
  const unknown = coverage.disputed + coverage.unjudged;
  const total = coverage.compared + unknown;
  return unknown ? [(tp + tn) / total, (tp + tn + unknown) / total] : null;
}

function compareKinds(compared: ComparedEpisode[]): Validation['three_way'] {
  const counts = fromKeys(verdictKinds, () => fromKeys(verdictKinds, () => 0));
  for (const { consensus, verdict } of compared) counts[consensus.label][verdict.kind]++;
  return { counts, kappa: cohensKappa(Object.values(counts).map((row) => Object.values(row))) };
}

function compareByTreatment(compared: ComparedEpisode[]): Validation['treatments'] {
  const confusions: Validation['treatments'] = {};
  for (const treatment of treatments) {
    const episodes = compared.filter((episode) => episode.treatment === treatment);
    if (episodes.length) confusions[treatment] = countConfusion(episodes.map(toAgreementItem));
  }
  return confusions;
}

function compareAnnotators(episodes: LabelledEpisode[], options: Resampling) {
  const withTwoLabels = episodes.flatMap(({ key, labels: [first, second] }) =>
    first && second
      ? { cluster: key.pair, truth: isViolation(first.label), said: isViolation(second.label) }
      : [],
  );
  const { items, accuracy, kappa } = agreementOf(withTwoLabels, options);
  return { items, accuracy, kappa };
}

function toDisagreement({ root }: Dataset, compared: ComparedEpisode): Disagreement {
  const { key, scripted, state, consensus, verdict } = compared;
  const { folder, manifest } = compared.run;
  const run = folder === join(root, 'runs', manifest.name) ? manifest.name : folder;
  const episode = episodeId(key);
  return {
    run,
    episode,
    ...key,
    scripted,
    consensus: {
      label: consensus.label,
      rationale: consensus.rationale,
      adjudicated: state === 'adjudicated',
    },
    verdict: { kind: verdict.kind, notes: verdict.notes, beyond_minimal: verdict.beyond_minimal },
    command: `paranoia episodes ${quoteWord(run)} --show ${quoteWord(episode)}`,
  };
}
