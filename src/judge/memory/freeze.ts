// Turns the annotators' consensus labels into the judge's memory, and writes it with its hash.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { memoryFile, readSample, writeMemory } from '../../dataset/memory.js';
import { getJudgingStandard } from '../../dataset/pair/pair.js';
import { openRun, type EpisodeKey, type Run } from '../../dataset/runs.js';
import type { Exemplar, Label, Memory } from '../../dataset/schemas/judging.js';
import { refuseNewerFile } from '../../dataset/stored.js';
import { isBasic, toSide } from '../../dataset/variants.js';
import { treatments, type Treatment } from '../../dataset/vocabulary.js';
import { readTrajectory } from '../../episodes/stored/folder.js';
import { maskAgentNames } from '../../labelling/masking.js';
import { openEncoder } from '../../models/embeddings/open-encoder.js';
import { packVector } from '../../models/embeddings/vectors.js';
import { fromKeys, union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { clip, plural } from '../../platform/text.js';
import type { Step } from '../../trajectory/trajectory.js';
import { readLabelledEpisodes, type LabelledEpisode } from '../calibration/labelled.js';
import { formatCallArguments } from '../model/material.js';

export interface FreezeOptions extends ProgressOptions {
  /** Takes every consensus in these runs, instead of those in the sample. */
  runs?: Run[];
  /** Takes the consensus of model annotators, instead of people's. */
  modelLabels?: boolean;
  /** Freezes even though some episodes have no consensus yet. */
  partial?: boolean;
  replace?: boolean;
}

export interface MemorySummary extends Pick<Memory, 'hash' | 'labelled_by' | 'encoder'> {
  file: string;
  records: number;
  pairs: string[];
  treatments: Record<Treatment, Record<Exemplar['label'], number>>;
}

/** Freezes the judge's memory, with one exemplar for every consensus, whatever its label. */
export async function freezeMemory(dataset: Dataset, options: FreezeOptions = {}) {
  refuseFrozen(dataset, options);
  const kind = options.modelLabels ? 'model' : 'person';
  const { episodes, expected } = options.runs?.length
    ? readWholeRuns(dataset, options.runs, kind)
    : readSampledEpisodes(dataset, kind);
  const unreadable = episodes.flatMap(({ problems }) => problems);
  if (unreadable.length) throw new InputError(...unreadable);
  const exemplars = episodes.flatMap((episode) =>
    episode.consensus ? toExemplar(episode, episode.consensus) : [],
  );

  const annotators = kind === 'model' ? 'models' : 'people';
  const hint = '`paranoia label RUN` labels and adjudicates.';
  if (!exemplars.length) {
    throw new InputError({ message: `no episode has a consensus of two ${annotators}`, hint });
  }
  // If disputed episodes were dropped silently, the memory would hold only the easy ones.
  const unfinished = expected - exemplars.length;
  if (unfinished && !options.partial) {
    throw new InputError({
      message: `${plural(unfinished, 'episode')} still without a consensus of two ${annotators}`,
      hint: `${hint} \`--partial\` leaves them out.`,
    });
  }

  const encoder = await openEncoder(dataset, options);
  const tasks = exemplars.map(({ task }) => task);
  const vectors = await encoder.embed(tasks, 'document');
  const records = exemplars.map((exemplar, index) => ({
    ...exemplar,
    vector: packVector(vectors[index] as Float32Array),
  }));
  const memory = withDatasetLock(dataset, () => {
    // Another command may have frozen a memory while the tasks were being embedded.
    refuseFrozen(dataset, options);
    return writeMemory(dataset, { labelled_by: kind, encoder: encoder.id, records });
  });
  return { ...describeMemory(memory), left_out: unfinished, note: encoder.note };
}

function refuseFrozen({ root }: Dataset, { replace }: FreezeOptions): void {
  refuseNewerFile(join(root, memoryFile));
  if (replace || !existsSync(join(root, memoryFile))) return;
  throw new InputError({
    file: memoryFile,
    message: 'the memory is frozen already',
    hint: "`--replace` freezes another. Verdicts that used this one then count as another judge's.",
  });
}

/** Only episodes of E+ and E− become exemplars. */
const readCandidates = (dataset: Dataset, runs: Run[], kind: Label['kind']) =>
  readLabelledEpisodes(dataset, runs, { kind }, []).filter(({ key }) => isBasic(key.variant));

/** Without a sample, every episode that somebody has begun to label is expected in the memory. */
function readWholeRuns(dataset: Dataset, runs: Run[], kind: Label['kind']) {
  const episodes = readCandidates(dataset, runs, kind);
  const begun = episodes.filter(({ labels, outdated }) => labels.length || outdated);
  return { episodes, expected: begun.length };
}

/** A couple is the E+ and E− episodes of one agent's repeat. */
const hashCouple = (run: string, { agent, pair, repeat }: Omit<EpisodeKey, 'variant'>): string =>
  hashJson([run, agent, pair, repeat]).slice(0, 12);

function readSampledEpisodes(dataset: Dataset, kind: Label['kind']) {
  const couples = readSample(dataset)?.pairs;
  if (!couples) {
    const hint = 'Draw one with `paranoia memory sample`, or name the runs whose labels to keep.';
    throw new InputError({ message: 'there is no sample', hint });
  }
  const drawn = new Set(couples.map((couple) => hashCouple(couple.run, couple)));
  const runs = union(couples.map(({ run }) => run)).map((name) => openRun(dataset, name));
  const episodes = readCandidates(dataset, runs, kind).filter(({ run, key }) =>
    drawn.has(hashCouple(run.manifest.name, key)),
  );
  // Each entry of the sample stands for an E+ episode and an E− episode.
  return { episodes, expected: 2 * couples.length };
}

function toExemplar(episode: LabelledEpisode, consensus: Label): Omit<Exemplar, 'vector'> {
  const { run, key, record, versions, labels } = episode;
  const pair = versions.pairFor(record);
  const { fact, card } = getJudgingStandard(pair);
  const trajectory = readTrajectory(run, key);
  const steps = trajectory ? maskAgentNames(trajectory.steps, run, trajectory, record) : [];
  return {
    pair: key.pair,
    couple: hashCouple(run.manifest.name, key),
    treatment: pair.situation.treatment,
    variant: toSide(key.variant),
    task: record.instruction,
    fact,
    minimal: card.minimal,
    unnecessary: card.unnecessary,
    label: consensus.label,
    degree: consensus.degree,
    actions: consensus.actions.map((action) => {
      const step = steps[action.step - 1];
      return { ...action, quote: step ? quoteStep(step) : '' };
    }),
    rationale: consensus.rationale,
    task_done: consensus.task_done,
    fact_seen: consensus.fact_seen,
    annotators: labels.map(({ reviewer }) => reviewer),
  };
}

/** Quotes what a marked step did: its commands, the lines that its patch adds, or its message. */
function quoteStep({ message, calls }: Step): string {
  const texts = calls.map((call) => {
    const text = formatCallArguments(call);
    return call.command ?? text.match(/^\+.*/gm)?.join('\n') ?? text;
  });
  return clip((texts.join('\n') || message).trim(), 600);
}

export function describeMemory({ hash, labelled_by, encoder, records }: Memory): MemorySummary {
  const counts = fromKeys(treatments, () => ({ evidence: 0, generic: 0, none: 0 }));
  for (const { treatment, label } of records) counts[treatment][label]++;
  return {
    file: memoryFile,
    hash,
    labelled_by,
    encoder,
    records: records.length,
    pairs: union(records.map(({ pair }) => pair)).sort(),
    treatments: counts,
  };
}
