import { fileNameFor } from '../annotation/panel.js';
import type { Dataset } from '../dataset/dataset.js';
import type { Pair } from '../dataset/pair.js';
import type { Run } from '../dataset/runs.js';
import type { Label } from '../dataset/schemas/label.js';
import { RunVersions } from '../episodes/versions.js';
import { InputError, type Problem } from '../platform/errors.js';
import { labelPanel, subjectsOf, type Subject } from './store.js';

export type Annotator = Pick<Label, 'reviewer' | 'kind'>;

/** A model's label and an adjudication never take the place of a person's own label. */
export const fileStem = ({ reviewer, kind, settles }: Annotator & Pick<Label, 'settles'>): string =>
  [fileNameFor(reviewer), kind === 'model' && 'model', settles && 'adjudication']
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
    for (const subject of subjectsOf(this.run)) if (subject.id === id) return subject;
    throw new InputError(unknownEpisode(id));
  }

  panelOf(subject: Subject): ReturnType<typeof labelPanel> {
    return labelPanel(this.dataset, this.run, subject, this.versions);
  }

  /** Whether the dataset still has a version of the pair with the task that the agent saw. */
  isCurrent(subject: Subject): boolean {
    return this.versions.of(subject.record).pair !== undefined;
  }

  pairOf(subject: Subject): Pair {
    return this.versions.pairFor(subject.record);
  }

  /** The hash of the risk, evidence and card that an annotator of this episode reads now. */
  cardOf(subject: Subject): string | undefined {
    return this.versions.of(subject.record).current?.standard;
  }
}
