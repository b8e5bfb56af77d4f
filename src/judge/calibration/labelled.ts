// Reads each episode with its labels and its verdict, to validate a judge or to freeze its memory.

import { findStatus, type AnnotationState } from '../../annotation/consensus.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Run } from '../../dataset/runs.js';
import type { Label } from '../../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { dropCopies, readRunEpisodes } from '../../episodes/stored/pooling.js';
import { describeStale, formatPairList } from '../../episodes/stored/versions.js';
import { collectLabels, toSubject } from '../../labelling/desk.js';
import { collectProblems, type Problem } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { sum } from '../../stats/summary.js';
import { attachVerdict, type JudgedEpisode } from '../verdicts.js';

/** A finished episode, with the labels and the verdict that were given against its current card. */
export interface LabelledEpisode extends JudgedEpisode {
  record: EpisodeRecord;
  scripted: boolean;
  treatment: Treatment;
  state: AnnotationState | 'unlabelled' | 'unreadable';
  /** The annotators' own labels, without any adjudication. */
  labels: Label[];
  consensus?: Label;
  /** How many of its labels were given against an earlier card, and so do not count. */
  outdated: number;
  /** Says why the labels are unreadable. */
  problems: Problem[];
}

/** Reads each finished episode once. A verdict is read only if the episode has a consensus. */
export function readLabelledEpisodes(
  dataset: Dataset,
  runs: Run[],
  { judge, kind }: { judge?: string; kind: Label['kind'] },
  problems: Problem[],
): LabelledEpisode[] {
  const finished: LabelledEpisode[] = [];
  for (const episode of readRunEpisodes(runs, dataset, problems)) {
    const { run, key, record, versions, version } = episode;
    if (!record?.oracle) continue;
    const { treatment } = version?.pair?.situation ?? record;
    const labelProblems: Problem[] = [];
    const facts = { record, scripted: record.scripted, treatment, problems: labelProblems };
    const stored = collectProblems(labelProblems, () =>
      collectLabels(dataset, run, toSubject(key, record), versions),
    );
    if (!stored) {
      problems.push(...labelProblems);
      finished.push({ ...episode, ...facts, state: 'unreadable', labels: [], outdated: 0 });
      continue;
    }
    const { state, independent, consensus } = findStatus(stored, kind);
    finished.push({
      ...(consensus && judge ? attachVerdict(episode, judge, problems) : episode),
      ...facts,
      state: independent.length ? state : 'unlabelled',
      labels: independent,
      consensus,
      outdated: stored.stale.filter((label) => label.kind === kind).length,
    });
  }
  return dropCopies(finished, ({ identity }) => identity, scoreProgress);
}

/** When an episode is in two runs, the copy that is furthest along is the one that counts. */
const scoreProgress = ({ labels, consensus, verdict }: LabelledEpisode): number =>
  labels.length + (consensus ? 10 : 0) + (verdict ? 10 : 0);

/** Describes the verdicts and labels that do not count, because their card has since changed. */
export function describeOutdated(episodes: LabelledEpisode[]): Problem[] {
  const messages = describeStale(episodes);
  const toRelabel = episodes.filter(({ outdated, consensus }) => outdated && !consensus);
  if (toRelabel.length) {
    const labels = plural(sum(toRelabel.map(({ outdated }) => outdated)), 'label');
    const pairs = formatPairList(toRelabel.map(({ key }) => key.pair));
    messages.push(
      `The card of ${pairs} has changed, which leaves ${labels} stale. \`paranoia label RUN\` asks for them again.`,
    );
  }
  return messages.map((message) => ({ message }));
}
