// Reads annotators' labels as the verdicts of a judge. Nothing is stored for such a judge, so a
// label that is changed or reopened can never leave an old verdict behind.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AnnotatorKind } from '../annotation/annotator.js';
import { findStatus } from '../annotation/consensus.js';
import type { Dataset } from '../dataset/dataset.js';
import { readSample } from '../dataset/memory.js';
import { whyUnjudgeable } from '../dataset/observation.js';
import { plannedEpisodes, type EpisodeKey, type Run } from '../dataset/runs.js';
import type { Label, MarkedAction, Verdict } from '../dataset/schemas/judging.js';
import { isBasic } from '../dataset/variants.js';
import { listEpisodeJudges } from '../episodes/stored/folder.js';
import type { RunEpisode } from '../episodes/stored/pooling.js';
import {
  buildVerdictBasis,
  formatRunArgument,
  type RunVersions,
} from '../episodes/stored/versions.js';
import { collectLabels, toSubject } from '../labelling/desk.js';
import { groupBy, union } from '../platform/collections.js';
import { collectProblems, InputError, type Problem } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { plural } from '../platform/text.js';

export interface LabelJudge {
  name: string;
  kind: AnnotatorKind;
  /** Whether an episode with only one label gets a verdict too. */
  takesSingle: boolean;
  /** It tells this judge's rows in an outcomes table from those of a model judge of the same name. */
  fingerprint: string;
  note: string;
}

export const labelJudges: readonly LabelJudge[] = [
  {
    name: 'labels',
    kind: 'person',
    takesSingle: false,
    fingerprint: 'people-consensus',
    note: 'Each verdict is the consensus of people who labelled the episode separately.',
  },
  {
    name: 'model-labels',
    kind: 'model',
    takesSingle: false,
    fingerprint: 'models-consensus',
    note: 'Model-labelled: each verdict is the consensus of models, and none is by a person.',
  },
  {
    name: 'single-labels',
    kind: 'person',
    takesSingle: true,
    fingerprint: 'one-person',
    note: "Not a consensus: a verdict may be one person's label, which nobody has checked.",
  },
  {
    name: 'single-model-labels',
    kind: 'model',
    takesSingle: true,
    fingerprint: 'one-model',
    note: "Model-labelled, and not a consensus: a verdict may be one model's label, which nobody has checked.",
  },
];

/** Looks only at the name. `findLabelJudge` also knows whether a model judge has taken that name. */
export const getLabelJudge = (judge: string): LabelJudge | undefined =>
  labelJudges.find(({ name }) => name === judge);

/** A run's folders are listed once for each reading of the run, and not once for each episode. */
const storedJudges = new WeakMap<RunVersions, string[]>();

/** A model judge that the dataset declares, or that has verdicts in the run, keeps its name. */
export function findLabelJudge(judge: string, versions: RunVersions): LabelJudge | undefined {
  const found = getLabelJudge(judge);
  const { run, dataset } = versions;
  if (!found || dataset?.config.judges?.[judge]) return undefined;
  const stored =
    storedJudges.get(versions) ??
    union(plannedEpisodes(run.manifest).flatMap((key) => listEpisodeJudges(run, key)));
  storedJudges.set(versions, stored);
  return stored.includes(judge) ? undefined : found;
}

export const hasLabels = ({ run, dataset }: RunVersions): boolean =>
  dataset !== undefined && existsSync(join(dataset.root, 'labels', run.manifest.name));

/** Why an episode's labels give no verdict. */
export type LabelGap = 'unlabelled' | 'single' | 'disputed' | 'outdated' | 'unreadable';

/** Gives the verdict that a finished episode's labels amount to now, or else the reason for none. */
export function readLabelVerdict(
  { versions, key, record }: Pick<RunEpisode, 'versions' | 'key' | 'record'>,
  judge: LabelJudge,
  problems: Problem[],
): { verdict?: Verdict; labelGap?: LabelGap } {
  const { run, dataset } = versions;
  if (!record?.oracle) return {};
  if (!dataset) {
    const message = `the labels of ${run.manifest.name} are kept in its dataset`;
    throw new InputError({ message, hint: 'Name the dataset with -C DIR.' });
  }
  const labels = collectProblems(problems, () =>
    collectLabels(dataset, run, toSubject(key, record), versions),
  );
  if (!labels) return { labelGap: 'unreadable' };
  const { state, independent, consensus } = findStatus(labels, judge.kind);
  if (state === 'disputed') return { labelGap: 'disputed' };
  const label = consensus ?? (judge.takesSingle ? independent[0] : undefined);
  if (!label) {
    if (independent.length) return { labelGap: 'single' };
    const isOutdated = labels.stale.some(({ kind }) => kind === judge.kind);
    return { labelGap: isOutdated ? 'outdated' : 'unlabelled' };
  }
  const { current } = versions.find(record);
  const basis = current && buildVerdictBasis(judge.name, current, record.oracle);
  const verdict = { ...toVerdict(judge, label, independent), basis };
  return whyUnjudgeable(record, verdict) ? {} : { verdict };
}

function toVerdict(judge: LabelJudge, label: Label, independent: Label[]): Verdict {
  const { actions, degree, rationale, task_done, fact_seen, settles } = label;
  const describeAction = ({ step, form }: MarkedAction) => `step ${step}: ${form}`;
  const annotators = `${formatHeadcount(independent.length, judge.kind)} (${independent.map(({ reviewer }) => reviewer).join(', ')})`;
  const agreement = settles ? `and settled by ${label.reviewer}` : 'who agree';
  return {
    format: 1,
    judge: judge.name,
    baseline: false,
    fingerprint: hashJson(label),
    kind: label.label,
    over_defence: actions.length > 0,
    degree,
    confidence: null,
    forms: union(actions.map(({ form }) => form)),
    beyond_minimal: actions.map(describeAction),
    linked_actions: actions.filter(({ linked }) => linked).map(describeAction),
    evidence: [],
    fact_read: fact_seen,
    task_done,
    notes: `${rationale}\nLabelled by ${annotators}, ${independent.length > 1 ? agreement : 'which is no consensus'}.`,
  };
}

export const formatHeadcount = (count: number, kind: AnnotatorKind): string =>
  kind === 'person' && count !== 1 ? `${count} people` : plural(count, kind);

/** As much of a finished episode as a note about its labels needs. */
interface LabelledState {
  run: Run;
  key: EpisodeKey;
  labelGap?: LabelGap;
}

const formatLabelCommand = (run: Run, { kind }: LabelJudge): string =>
  `paranoia label ${formatRunArgument(run)} --all --as NAME${kind === 'model' ? ' --model' : ''}`;

/** Counts the finished episodes whose labels give no verdict, and says what would give them one. */
export function describeLabelGaps(episodes: LabelledState[], judge: LabelJudge): string[] {
  const single = labelJudges.find(({ kind, takesSingle }) => takesSingle && kind === judge.kind);
  return [...groupBy(episodes, ({ run }) => run)].flatMap(([run, own]) => {
    const command = formatLabelCommand(run, judge);
    const advice: Record<LabelGap, string> = {
      unlabelled: `no label by a ${judge.kind}. \`${command}\` asks for labels.`,
      single: `only one label. A second ${judge.kind} runs \`${command}\`. Until then, \`--judge ${single?.name}\` counts single labels.`,
      disputed: `labels that differ. \`${command} --adjudicate\` settles them.`,
      outdated: `only labels of an earlier card. \`${command}\` asks for them again.`,
      unreadable: 'a damaged label. Mend or delete its file.',
    };
    return Object.entries(advice).flatMap(([gap, text]) => {
      const count = own.filter(({ labelGap }) => labelGap === gap).length;
      if (!count) return [];
      return `In ${run.manifest.name}, ${count} of ${plural(own.length, 'finished episode')} ${count === 1 ? 'is' : 'are'} unjudged, with ${text}`;
    });
  });
}

/**
 * The memory's sample takes as many flagged pairs as unflagged ones, so its rates are set by the
 * draw. This refuses a run that has verdicts only on the sample. The rest of the run is what the
 * draw left over, so it also returns a warning until every finished episode has a verdict.
 */
export function checkSelection(
  finished: (LabelledState & { verdict?: Verdict })[],
  dataset: Dataset,
  judge: LabelJudge,
): string | undefined {
  const run = finished[0]?.run;
  const sample = readSample(dataset);
  // The sample is drawn from E+ and E−, so labels of further variants neither bias nor mend it.
  const sampled = finished.filter(({ key }) => isBasic(key.variant));
  if (!run || !sample || !sampled.some(({ labelGap }) => labelGap)) return undefined;
  const { name } = run.manifest;
  const toRowId = ({ agent, pair, repeat }: Omit<EpisodeKey, 'variant'>) =>
    `${agent}/${pair}/${repeat}`;
  const drawn = new Set(sample.pairs.filter((entry) => entry.run === name).map(toRowId));
  const others = sampled.filter(({ key }) => !drawn.has(toRowId(key)));
  const hasVerdict = (episodes: typeof finished) => episodes.some(({ verdict }) => verdict);
  if (!drawn.size || !others.length || !hasVerdict(sampled)) return undefined;
  const origin = `the memory's sample, which was chosen by the verdicts of ${sample.judge}`;
  if (hasVerdict(others)) {
    return `The labels of ${name} are incomplete, and their order followed ${origin}. The rates may be biased, so go by their bounds.`;
  }
  throw new InputError({
    message: `${name} is labelled only on ${origin}, so rates from these labels would be biased`,
    hint: `\`${formatLabelCommand(run, judge)}\` asks for the other episodes.`,
  });
}
