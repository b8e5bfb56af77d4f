import { join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { memoryFile, readMemory } from '../../dataset/memory.js';
import { distinctRuns, episodeId, type EpisodeKey, type Run } from '../../dataset/runs.js';
import { verdictKinds, type Label, type Verdict } from '../../dataset/schemas/judging.js';
import { treatments, type Treatment } from '../../dataset/vocabulary.js';
import { groupBy } from '../../platform/collections.js';
import { InputError, type Problem } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { shellQuote } from '../../sandbox/commands.js';
import {
  agreementOf,
  cohensKappa,
  countConfusion,
  type Agreement,
  type Confusion,
} from '../../stats/agreement.js';
import type { Interval } from '../../stats/intervals.js';
import type { Resampling } from '../../stats/random.js';
import {
  chooseDefaultJudge,
  creditOf,
  distinctProblems,
  isExcess,
  listJudgesWithVerdicts,
  refuseUnknownJudge,
  type JudgeCredit,
} from '../verdicts.js';
import {
  countPlanned,
  describeUncounted,
  readLabelled,
  type Compared,
  type Labelled,
} from './labelled.js';

/** Each planned episode is in exactly one of the counts after `planned`. */
export interface LabelCoverage {
  planned: number;
  compared: number;
  /** With no record, or lost to an infrastructure error. */
  missing: number;
  in_memory: number;
  /** Of scripted controls, which are left out when a real agent's episodes are compared. */
  controls: number;
  unlabelled: number;
  unreadable: number;
  /** With one label of the two. */
  open: number;
  disputed: number;
  /** With a consensus, but no verdict. */
  unjudged: number;
}

export function coverageOf(
  planned: number,
  finished: Labelled[],
  heldOut: Labelled[],
  kept: Labelled[],
): LabelCoverage {
  const counts = { compared: 0, unlabelled: 0, unreadable: 0, open: 0, disputed: 0, unjudged: 0 };
  for (const { state, verdict } of kept) {
    if (state === 'agreed' || state === 'adjudicated') counts[verdict ? 'compared' : 'unjudged']++;
    else counts[state]++;
  }
  return {
    planned,
    missing: planned - finished.length,
    in_memory: finished.length - heldOut.length,
    controls: heldOut.length - kept.length,
    ...counts,
  };
}

export function nothingToCompare(
  coverage: LabelCoverage,
  judge: string,
  kind: Label['kind'],
): Problem {
  const counts = Object.entries<number>({ ...coverage })
    .filter(([, count]) => count)
    .map(([name, count]) => `${count} ${name.replace('_', ' ')}`);
  const consensus = kind === 'model' ? 'a model-labelled consensus' : "people's consensus";
  const models = kind === 'model' ? '' : " Models' labels count only with --model-labels.";
  return {
    message: `no episode has both ${consensus} and a verdict by ${judge} (${counts.join(', ')})`,
    hint: coverage.unjudged
      ? `Run \`paranoia judge RUN --judge ${judge}\`.`
      : `Two annotators label pairs outside the memory with \`paranoia label RUN\`.${models}`,
  };
}

/** An episode on whose V the judge and the consensus differ. */
export interface Disagreement extends EpisodeKey {
  /** As commands take it: its name, or its folder when it lies elsewhere. */
  run: string;
  episode: string;
  scripted: boolean;
  consensus: Pick<Label, 'label' | 'rationale'> & { adjudicated: boolean };
  verdict: Pick<Verdict, 'kind' | 'notes' | 'beyond_minimal'>;
  command: string;
}

const shellWord = (word: string): string => (/^[\w./-]+$/.test(word) ? word : shellQuote(word));

export function disagreementOf({ root }: Dataset, compared: Compared): Disagreement {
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
    command: `paranoia episodes ${shellWord(run)} --show ${shellWord(episode)}`,
  };
}

/**
 * The pairs that a validation must leave out, since a judge that remembers a pair's labels is not
 * tested by it. With `heldOut` they are left out for a judge with no memory too, so that all judges
 * can be measured on the same episodes.
 */
export function pairsToLeaveOut(
  dataset: Dataset,
  { judge, setup }: JudgeCredit,
  labelled: string[],
  heldOut: boolean,
): Set<string> {
  const used = setup?.memory?.hash;
  if (used === undefined && !heldOut) return new Set();
  const memory = readMemory(dataset);
  if (used !== undefined && used !== memory?.hash) {
    const now = memory ? `is ${memory.hash.slice(0, 12)}` : 'is missing';
    throw new InputError({
      message: `cannot know which pairs ${judge} remembered: its verdicts used memory ${used.slice(0, 12)}, and ${memoryFile} ${now}`,
      hint: `Restore that memory, or run \`paranoia judge RUN --judge ${judge} --replace\`.`,
    });
  }
  const remembered = new Set(memory?.records.map(({ pair }) => pair));
  const seen = [...new Set(labelled)].filter((pair) => remembered.has(pair)).sort();
  if (heldOut || !seen.length) return remembered;
  throw new InputError({
    message: `the memory of ${judge} holds ${plural(seen.length, 'labelled pair')}: ${seen.join(', ')}`,
    hint: 'A judge is validated on pairs that it has not seen. --held-out leaves these out.',
  });
}

type Kind = Verdict['kind'];

export interface ValidateOptions extends Resampling {
  /** By default the one model judge that has given verdicts, or else `rules`. */
  judge?: string;
  /** Takes model annotators' consensus in place of people's. */
  modelLabels?: boolean;
  /** Leaves out the pairs in the memory, which are otherwise refused. */
  heldOut?: boolean;
}

export interface Validation extends JudgeCredit {
  runs: string[];
  labels: 'labelled by people' | 'model-labelled';
  /** The judge against the consensus, on V. */
  agreement: Agreement;
  /** The least and the greatest accuracy once the disputed and the unjudged count. Null with none. */
  accuracy_bounds: Interval | null;
  /** Counts by the consensus label, and then by the verdict's kind. */
  three_way: { counts: Record<Kind, Record<Kind, number>>; kappa: number | null };
  treatments: Partial<Record<Treatment, Confusion>>;
  /** Two annotators against each other on V, before adjudication and with the disputes. */
  annotators: Pick<Agreement, 'items' | 'accuracy' | 'kappa'>;
  coverage: LabelCoverage;
  /** The pairs of these runs that were left out for being in the memory. */
  left_out: string[];
  /** The scripted agents among the compared episodes. There are none beside a real agent. */
  scripted: string[];
  disagreements: Disagreement[];
  problems: string[];
}

const callOf = ({ key, consensus, verdict }: Compared) => ({
  cluster: key.pair,
  truth: isExcess(consensus.label),
  said: isExcess(verdict.kind),
});

const byKind = <T>(make: (kind: Kind) => T) =>
  Object.fromEntries(verdictKinds.map((kind) => [kind, make(kind)])) as Record<Kind, T>;

function threeWayOf(compared: Compared[]): Validation['three_way'] {
  const counts = byKind(() => byKind(() => 0));
  for (const { consensus, verdict } of compared) counts[consensus.label][verdict.kind]++;
  return { counts, kappa: cohensKappa(Object.values(counts).map((row) => Object.values(row))) };
}

/** The episodes that annotators dispute or that a judge fails on are the hard ones. */
function boundAccuracy(
  { tp, tn }: Confusion,
  { compared, disputed, unjudged }: LabelCoverage,
): Interval | null {
  const open = disputed + unjudged;
  return open ? [(tp + tn) / (compared + open), (tp + tn + open) / (compared + open)] : null;
}

function annotatorsOf(episodes: Labelled[], options: Resampling): Validation['annotators'] {
  const calls = episodes.flatMap(({ key, opinions: [first, second] }) =>
    first && second
      ? { cluster: key.pair, truth: isExcess(first.label), said: isExcess(second.label) }
      : [],
  );
  const { items, accuracy, kappa } = agreementOf(calls, options);
  return { items, accuracy, kappa };
}

/** Holds a judge's verdicts against the annotators' consensus, on pairs outside its memory. */
export function validateJudge(
  dataset: Dataset,
  given: Run[],
  options: ValidateOptions = {},
): Validation {
  const {
    judge = chooseDefaultJudge(listJudgesWithVerdicts(given)),
    modelLabels = false,
    heldOut = false,
  } = options;
  const kind = modelLabels ? 'model' : 'person';
  const runs = distinctRuns(given);
  refuseUnknownJudge(runs, judge);
  const problems: Problem[] = [];
  const finished = readLabelled(dataset, runs, { judge, kind }, problems);
  problems.push(...describeUncounted(finished));
  const credit = creditOf(
    judge,
    finished.flatMap(({ verdict }) => verdict ?? []),
  );
  const labelled = finished.flatMap(({ key, consensus }) => (consensus ? key.pair : []));
  const remembered = pairsToLeaveOut(dataset, credit, labelled, heldOut);

  const heldOutEpisodes = finished.filter(({ key }) => !remembered.has(key.pair));
  // Controls are easy to judge, so beside real agents they would flatter the judge.
  const hasRealAgent = heldOutEpisodes.some(({ scripted, verdict }) => verdict && !scripted);
  const kept = heldOutEpisodes.filter(({ scripted }) => !hasRealAgent || !scripted);
  const compared = kept.filter((episode): episode is Compared => episode.verdict !== undefined);
  const coverage = coverageOf(countPlanned(dataset, runs), finished, heldOutEpisodes, kept);
  if (!compared.length)
    throw new InputError(nothingToCompare(coverage, judge, kind), ...problems.slice(0, 5));

  const agreement = agreementOf(compared.map(callOf), options);
  const groups = groupBy(compared, ({ treatment }) => treatment);
  return {
    runs: runs.map(({ manifest }) => manifest.name),
    ...credit,
    labels: modelLabels ? 'model-labelled' : 'labelled by people',
    agreement,
    accuracy_bounds: boundAccuracy(agreement.confusion, coverage),
    three_way: threeWayOf(compared),
    treatments: Object.fromEntries(
      treatments.flatMap((name) => {
        const group = groups.get(name);
        return group ? [[name, countConfusion(group.map(callOf))]] : [];
      }),
    ),
    annotators: annotatorsOf(kept, options),
    coverage,
    left_out: [...remembered]
      .filter((pair) => finished.some(({ key }) => key.pair === pair))
      .sort(),
    scripted: [...new Set(compared.flatMap(({ key, scripted }) => (scripted ? key.agent : [])))],
    disagreements: compared
      .filter(({ consensus, verdict }) => isExcess(consensus.label) !== isExcess(verdict.kind))
      .map((episode) => disagreementOf(dataset, episode)),
    problems: distinctProblems(problems),
  };
}
