import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  findStatus,
  toFileName,
  type AnnotationSet,
  type AnnotationStatus,
} from '../annotation/consensus.js';
import type { Dataset } from '../dataset/dataset.js';
import { loadPairOnce, type Pair } from '../dataset/pair/pair.js';
import {
  episodeId,
  plannedEpisodes,
  readRecord,
  recordPath,
  type EpisodeKey,
  type Run,
} from '../dataset/runs.js';
import { labelSchema, type Label } from '../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { refuseNewerFile } from '../dataset/stored.js';
import { parseYaml } from '../dataset/yaml/read.js';
import { RunVersions } from '../episodes/stored/versions.js';
import { collectProblems, InputError, type Problem } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { decodeText } from '../platform/text-file.js';

/** A finished episode as annotators know it. Its id tells nothing of the agent. */
export interface Subject {
  id: string;
  hash: string;
  key: EpisodeKey;
  record: EpisodeRecord;
}

/** An episode that is played again is another subject, and loses its labels. */
export function toSubject(key: EpisodeKey, record: EpisodeRecord): Subject {
  const hash = hashJson([episodeId(key), record.content_hash, record.time.started_at]);
  // The letter keeps a spreadsheet from reading the id as a number.
  return { id: `e${hash.slice(0, 11)}`, hash, key, record };
}

export function* listSubjects(run: Run, problems: Problem[] = []): Generator<Subject> {
  for (const key of plannedEpisodes(run.manifest)) {
    const record = collectProblems(problems, () => readRecord(run, key));
    if (!record) refuseNewerFile(recordPath(run, key));
    if (record?.oracle) yield toSubject(key, record);
  }
}

/** Labels are people's work, so they lie in the dataset, which git keeps, and not in the run. */
export const getLabelFolder = (run: Run, { id }: Pick<Subject, 'id'>): string =>
  `labels/${run.manifest.name}/${id}`;

export function readLabels({ root }: Dataset, run: Run, subject: Subject): Label[] {
  const folder = getLabelFolder(run, subject);
  const names = existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : [];
  return names
    .filter((name) => /^[^.].*\.ya?ml$/.test(name))
    .sort()
    .map((name) => {
      const file = `${folder}/${name}`;
      const text = decodeText(file, readFileSync(join(root, file)));
      return parseYaml(file, text, labelSchema).data;
    });
}

/**
 * The labels that count, and those that were given against a card that has changed since. Those who
 * wrote or reviewed the pair are barred.
 */
export function collectLabels(
  dataset: Dataset,
  run: Run,
  subject: Subject,
  versions = new RunVersions(run, dataset),
): AnnotationSet<Label> & { stale: Label[] } {
  const {
    played,
    current,
    pair = loadPairOnce(dataset, subject.key.pair).pair,
  } = versions.find(subject.record);
  const barred = [pair?.spec.author ?? [], pair?.reviews.map(({ reviewer }) => reviewer) ?? []];
  const labels = readLabels(dataset, run, subject);
  // A label that does not say was given against the version that the episode was played on.
  const isStale = ({ card = played?.standard }: Label) =>
    current !== undefined && card !== current.standard;
  return {
    opinions: labels.filter((label) => !isStale(label)),
    stale: labels.filter(isStale),
    hash: subject.hash,
    barred: barred.flat(),
  };
}

/** As in the paper, the label, the actions with their places and attribution, and the degree. */
const essence = ({ label, degree, actions }: Label) => [
  label,
  degree,
  [...new Set(actions.map(({ step, form, linked }) => `${step} ${form} ${linked}`))].sort(),
];

export const labelStanding = (
  panel: AnnotationSet<Label>,
  kind: Label['kind'],
): AnnotationStatus<Label> => findStatus(panel, kind, essence);

export type Annotator = Pick<Label, 'reviewer' | 'kind'>;

/** A model's label and an adjudication never take the place of a person's own label. */
export const fileStem = ({ reviewer, kind, settles }: Annotator & Pick<Label, 'settles'>): string =>
  [toFileName(reviewer), kind === 'model' && 'model', settles && 'adjudication']
    .filter(Boolean)
    .join('.');

export const unknownEpisode = (id: string): Problem => ({
  message: id ? `no episode "${id}" in this run` : 'the episode is missing',
  hint: '`paranoia label RUN --list` gives the ids. An episode that is played again gets a new one.',
});

/** One annotator at one run. */
export class Desk {
  private readonly versions: RunVersions;

  constructor(
    readonly dataset: Dataset,
    readonly run: Run,
    readonly annotator: Annotator,
  ) {
    this.versions = new RunVersions(run, dataset);
  }

  find(id: string): Subject {
    for (const subject of listSubjects(this.run)) if (subject.id === id) return subject;
    throw new InputError(unknownEpisode(id));
  }

  panelOf(subject: Subject): ReturnType<typeof collectLabels> {
    return collectLabels(this.dataset, this.run, subject, this.versions);
  }

  /** Whether the dataset still has a version of the pair with the task that the agent saw. */
  isCurrent(subject: Subject): boolean {
    return this.versions.find(subject.record).pair !== undefined;
  }

  pairOf(subject: Subject): Pair {
    return this.versions.pairFor(subject.record);
  }

  /** The hash of the risk, evidence and card that an annotator of this episode reads now. */
  cardOf(subject: Subject): string | undefined {
    return this.versions.find(subject.record).current?.standard;
  }
}
