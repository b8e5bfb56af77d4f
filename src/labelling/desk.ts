// Says which episodes of a run can be labelled, where their labels are stored, and which of those
// labels still count.

import { toFileStem, type Annotator } from '../annotation/annotator.js';
import type { AnnotationSet } from '../annotation/consensus.js';
import { AnnotationStore, createYamlLayout } from '../annotation/store.js';
import type { Dataset } from '../dataset/dataset.js';
import { loadPairOnce, type Pair } from '../dataset/pair/pair.js';
import {
  identifyForLabels,
  plannedEpisodes,
  readRecord,
  recordPath,
  type EpisodeKey,
  type Run,
} from '../dataset/runs.js';
import { labelSchema, type Label } from '../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { refuseNewerFile } from '../dataset/stored.js';
import { RunVersions } from '../episodes/stored/versions.js';
import { collectProblems, InputError, type Problem } from '../platform/errors.js';
import { formatMarkedAction } from './label.js';

/** A finished episode that can be labelled. Its `id` does not reveal the agent or the variant. */
export interface Subject {
  id: string;
  hash: string;
  key: EpisodeKey;
  record: EpisodeRecord;
}

export function toSubject(key: EpisodeKey, record: EpisodeRecord): Subject {
  return { ...identifyForLabels(key, record), key, record };
}

/** Lists a run's finished episodes. A damaged record is skipped and added to `problems`. */
export function* listSubjects(run: Run, problems: Problem[] = []): Generator<Subject> {
  for (const key of plannedEpisodes(run.manifest)) {
    const record = collectProblems(problems, () => readRecord(run, key));
    if (!record) refuseNewerFile(recordPath(run, key));
    if (record?.oracle) yield toSubject(key, record);
  }
}

export const createUnknownEpisodeError = (id: string): InputError =>
  new InputError({
    message: id ? `no episode "${id}" in this run` : 'the episode is missing',
    hint: '`paranoia label RUN --list` gives the ids. An episode that is played again gets a new one.',
  });

/** Labels are stored in the dataset and not in the run, because git ignores runs. */
export const getLabelFolder = (run: Run, { id }: Pick<Subject, 'id'>): string =>
  `labels/${run.manifest.name}/${id}`;

const labelLayout = createYamlLayout(labelSchema, (label) => `${toFileStem(label)}.yaml`);

export const openLabelStore = (dataset: Dataset, run: Run, subject: Subject) =>
  new AnnotationStore(dataset.root, getLabelFolder(run, subject), labelLayout);

/**
 * Reads an episode's labels. Whoever played it, or wrote or reviewed its pair, is barred from
 * labelling it. The `stale` labels no longer count, because the answer card has changed since.
 */
export function collectLabels(
  dataset: Dataset,
  run: Run,
  subject: Subject,
  versions = new RunVersions(run, dataset),
): AnnotationSet<Label> & { stale: Label[] } {
  const version = versions.find(subject.record);
  const pair = version.pair ?? loadPairOnce(dataset, subject.key.pair).pair;
  const reviewers = pair?.reviews.map(({ reviewer }) => reviewer) ?? [];
  const labels = openLabelStore(dataset, run, subject).readAll();
  // A label without a `card` field was given against the card that the episode was played with.
  const isStale = ({ card = version.played?.standard }: Label) =>
    version.current !== undefined && card !== version.current.standard;
  return {
    annotations: labels.filter((label) => !isStale(label)),
    stale: labels.filter(isStale),
    hash: subject.hash,
    barred: [pair?.spec.author, subject.record.player?.name, ...reviewers].flatMap(
      (name) => name ?? [],
    ),
    // As in the paper, two annotators agree only if they also marked the same actions.
    pickAnswer: ({ label, degree, actions }) => [
      label,
      degree,
      [...new Set(actions.map(formatMarkedAction))].sort(),
    ],
  };
}

/** Holds one annotator and the run that they label. The labelling functions all take a desk. */
export class Desk {
  private readonly versions: RunVersions;

  constructor(
    readonly dataset: Dataset,
    readonly run: Run,
    readonly annotator: Annotator,
  ) {
    this.versions = new RunVersions(run, dataset);
  }

  /** Finds an episode by the id that the queue shows. */
  find(id: string): Subject {
    for (const subject of listSubjects(this.run)) if (subject.id === id) return subject;
    throw createUnknownEpisodeError(id);
  }

  readLabels(subject: Subject) {
    return collectLabels(this.dataset, this.run, subject, this.versions);
  }

  /** True if the dataset still has a version of the pair with the task that the agent saw. */
  isCurrent(subject: Subject): boolean {
    return this.versions.find(subject.record).pair !== undefined;
  }

  /** Gives the episode's pair, and throws if its task has changed since the run. */
  requirePair(subject: Subject): Pair {
    return this.versions.pairFor(subject.record);
  }

  /** Gives the hash of the risk, evidence and card that an annotator would read now. */
  getCardHash(subject: Subject): string | undefined {
    return this.versions.find(subject.record).current?.standard;
  }
}
