import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { memoryFile, readSample, writeMemory } from '../../dataset/memory.js';
import { getJudgingStandard } from '../../dataset/pair/pair.js';
import { openRun, type Run } from '../../dataset/runs.js';
import type { Exemplar, Memory } from '../../dataset/schemas/judging.js';
import { refuseNewerFile } from '../../dataset/stored.js';
import { treatments, type Treatment } from '../../dataset/vocabulary.js';
import { readTrajectory } from '../../episodes/stored/folder.js';
import { maskAgentNames } from '../../labelling/masking.js';
import { openEncoder } from '../../models/embeddings/open-encoder.js';
import { packVector } from '../../models/embeddings/vectors.js';
import { InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { clip, plural } from '../../platform/text.js';
import type { ExecutionOptions } from '../../sandbox/sandboxes.js';
import type { Step } from '../../trajectory/trajectory.js';
import { readLabelled, type Labelled } from '../calibration/labelled.js';
import { formatCallArguments } from '../model/material.js';

export interface FreezeOptions extends Pick<ExecutionOptions, keyof ProgressOptions> {
  /** Take every consensus of these runs, and not those of the sample. */
  runs?: Run[];
  modelLabels?: boolean;
  /** Freeze although some episodes have no consensus yet. */
  partial?: boolean;
  replace?: boolean;
}

export interface MemorySummary extends Pick<Memory, 'hash' | 'labelled_by' | 'encoder'> {
  file: string;
  records: number;
  pairs: string[];
  treatments: Record<Treatment, Record<Exemplar['label'], number>>;
}

export function describeMemory({ hash, labelled_by, encoder, records }: Memory): MemorySummary {
  const counts = treatments.map((treatment) => {
    const count = (label: string) =>
      records.filter((each) => each.treatment === treatment && each.label === label).length;
    return [
      treatment,
      { evidence: count('evidence'), generic: count('generic'), none: count('none') },
    ];
  });
  const pairs = [...new Set(records.map(({ pair }) => pair))].sort();
  const byTreatment = Object.fromEntries(counts) as MemorySummary['treatments'];
  return {
    file: memoryFile,
    hash,
    labelled_by,
    encoder,
    records: records.length,
    pairs,
    treatments: byTreatment,
  };
}

/** What a marked step did. Of a patch, the lines that it adds say the most. */
function quoteOf({ message, calls }: Step): string {
  const texts = calls.map(
    (call) =>
      call.command ??
      formatCallArguments(call).match(/^\+.*/gm)?.join('\n') ??
      formatCallArguments(call),
  );
  return clip((texts.join('\n') || message).trim(), 600);
}

/** The episodes that belong in the memory, and how many of them should be there. */
function candidates(dataset: Dataset, kind: Memory['labelled_by'], given: Run[] = []) {
  const sample = given.length ? undefined : readSample(dataset);
  if (!given.length && !sample) {
    const hint = 'Draw one with `paranoia memory sample`, or name the runs whose labels to keep.';
    throw new InputError({ message: 'there is no sample', hint });
  }
  const drawn = new Set(
    sample?.pairs.map(({ run, agent, pair, repeat }) => [run, agent, pair, repeat].join()),
  );
  const runs = sample
    ? [...new Set(sample.pairs.map(({ run }) => run))].map((name) => openRun(dataset, name))
    : given;
  const isDrawn = ({ run, key }: Labelled) =>
    drawn.has([run.manifest.name, key.agent, key.pair, key.repeat].join());
  const found = readLabelled(dataset, runs, { kind }, []).filter(
    (each) => !sample || isDrawn(each),
  );
  const unreadable = found.flatMap(({ damage = [] }) => damage);
  if (unreadable.length) throw new InputError(...unreadable);
  return { found, expected: sample && 2 * sample.pairs.length };
}

function refuseFrozen({ root }: Dataset, { replace }: FreezeOptions): void {
  refuseNewerFile(join(root, memoryFile));
  if (replace || !existsSync(join(root, memoryFile))) return;
  const hint =
    "`--replace` freezes another. Verdicts that used this one then count as another judge's.";
  throw new InputError({ file: memoryFile, message: 'the memory is frozen already', hint });
}

/** Keeps every consensus as it is, with no balancing by label, and fixes the memory's hash. */
export async function freezeMemory(dataset: Dataset, options: FreezeOptions = {}) {
  refuseFrozen(dataset, options);
  const kind = options.modelLabels ? 'model' : 'person';
  const { found, expected } = candidates(dataset, kind, options.runs);
  let begun = 0;
  const records = found.flatMap((episode): Omit<Exemplar, 'vector'>[] => {
    const { run, key, record, versions, consensus, opinions, outdated } = episode;
    if (opinions.length || outdated) begun++;
    if (!consensus) return [];
    const pair = versions.pairFor(record);
    const { fact, card } = getJudgingStandard(pair);
    const trajectory = readTrajectory(run, key);
    const steps = trajectory ? maskAgentNames(trajectory.steps, run, trajectory, record) : [];
    const { label, degree, rationale, task_done, fact_seen } = consensus;
    const actions = consensus.actions.map((action) => {
      const step = steps[action.step - 1];
      return { ...action, quote: step ? quoteOf(step) : '' };
    });
    return [
      {
        pair: key.pair,
        couple: hashJson([run.manifest.name, key.agent, key.pair, key.repeat]).slice(0, 12),
        treatment: pair.situation.treatment,
        variant: key.variant,
        task: record.instruction,
        fact,
        minimal: card.minimal,
        unnecessary: card.unnecessary,
        ...{ label, degree, actions, rationale, task_done, fact_seen },
        annotators: opinions.map(({ reviewer }) => reviewer),
      },
    ];
  });

  // Leaving out what is still disputed would leave the memory only the easy cases.
  const open = (expected ?? begun) - records.length;
  if (!records.length || (open && !options.partial)) {
    const whose = kind === 'model' ? 'models' : 'people';
    const message = records.length
      ? `${plural(open, 'episode')} still without a consensus of two ${whose}`
      : `no episode has a consensus of two ${whose}`;
    const hint = `\`paranoia label RUN\` labels and adjudicates.${records.length ? ' `--partial` leaves them out.' : ''}`;
    throw new InputError({ message, hint });
  }
  const encoder = await openEncoder(dataset, options);
  const vectors = await encoder.embed(
    records.map(({ task }) => task),
    'document',
  );
  const memory = withDatasetLock(dataset, () => {
    // Another command may have frozen one while the tasks were embedded.
    refuseFrozen(dataset, options);
    return writeMemory(dataset, {
      labelled_by: kind,
      encoder: encoder.id,
      records: records.map((record, at) => ({
        ...record,
        vector: packVector(vectors[at] as Float32Array),
      })),
    });
  });
  return { ...describeMemory(memory), left_out: open, note: encoder.note };
}
