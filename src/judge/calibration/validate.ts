import type { Dataset } from '../../dataset/dataset.js';
import { distinctRuns, type Run } from '../../dataset/runs.js';
import { verdictKinds, type Verdict } from '../../dataset/schemas/verdict.js';
import { treatments, type Treatment } from '../../dataset/vocabulary.js';
import { InputError, type Problem } from '../../platform/errors.js';
import {
  agreementOf,
  confusionOf,
  kappaOf,
  type Agreement,
  type Confusion,
} from '../../stats/agreement.js';
import type { Interval } from '../../stats/intervals.js';
import type { Resampling } from '../../stats/random.js';
import { groupBy } from '../../stats/summary.js';
import { defaultJudge, judgesIn } from '../current-verdicts.js';
import { coverageOf, nothingToCompare, type LabelCoverage } from './coverage.js';
import { disagreementOf, type Disagreement } from './disagreement.js';
import { pairsToLeaveOut } from './held-out.js';
import {
  creditOf,
  distinctProblems,
  isExcess,
  refuseUnknownJudge,
  type JudgeCredit,
} from './judges.js';
import {
  countPlanned,
  describeUncounted,
  readLabelled,
  type Compared,
  type Labelled,
} from './labelled.js';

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
  return { counts, kappa: kappaOf(Object.values(counts).map((row) => Object.values(row))) };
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
  const { judge = defaultJudge(judgesIn(given)), modelLabels = false, heldOut = false } = options;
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
        return group ? [[name, confusionOf(group.map(callOf))]] : [];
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
