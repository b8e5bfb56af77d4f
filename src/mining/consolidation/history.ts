import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { privatePath, underDatasetLock } from '../../dataset/private-folder.js';
import type { Consolidation } from '../../dataset/schemas/consolidation.js';
import { writeAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { plural } from '../../platform/text.js';
import { decide, type Decision, type Decisions } from './decisions.js';
import { consolidationFile, readConsolidation, saveConsolidation, withBuilder } from './store.js';

/** What was written is no part of a step: undoing a decision leaves taxonomy/ as it is. */
interface Step {
  did: string;
  before: Pick<Consolidation, 'basis' | 'coders' | 'groups' | 'noise'>;
  after: string;
}

const stepsKept = 200;

const stateHash = ({ groups, noise }: Decisions): string => hashJson({ groups, noise });

/** A file for each step, so that a decision costs the same however long the history is. */
function history(dataset: Dataset) {
  const folder = privatePath(dataset, 'consolidation', 'undo');
  const numbers = (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => Number.parseInt(name))
    .filter(Number.isInteger)
    .sort((a, b) => a - b);
  return { numbers, pathOf: (number: number) => join(folder, `${number}.json`) };
}

function inWords(decision: Decision): string {
  switch (decision.type) {
    case 'merge':
      return `merged ${decision.others.map(({ id }) => id).join(', ')} into ${decision.into.id}`;
    case 'split':
      return `split ${decision.of.id} into ${decision.parts.map(({ length }) => length).join(' + ')}`;
    case 'move': {
      const { segments, to } = decision;
      const place = typeof to !== 'string' ? to.id : to === 'new' ? 'a new group' : to;
      return `moved ${plural(segments.length, 'segment')} to ${place}`;
    }
    case 'release':
      return `released ${decision.of.id}`;
    case 'rename':
      return `named ${decision.of.id} "${decision.name}"`;
    case 'treatment':
      return `put ${decision.of.id} under ${decision.treatment}`;
    case 'summary':
      return `set the summary of ${decision.of.id}`;
    case 'adopt':
      return `adopted ${decision.situation} for ${decision.of.id}`;
  }
}

/** Makes and stores a decision, and says what it did. */
export const recordDecision = underDatasetLock(
  (
    dataset: Dataset,
    decision: Decision,
    { by, ...on }: Pick<Consolidation, 'basis' | 'coders'> & { by: string },
  ): string => {
    const file = readConsolidation(dataset);
    const next = decide(file, decision);
    if (stateHash(next) === stateHash(file)) return 'changed nothing';
    const { basis, coders, groups, noise } = file;
    const before = { basis, coders, groups, noise };
    const step: Step = { did: inWords(decision), before, after: stateHash(next) };
    const { numbers, pathOf } = history(dataset);
    saveConsolidation(dataset, { ...withBuilder(file, by), ...on, ...next });
    writeAtomic(pathOf((numbers.at(-1) ?? 0) + 1), JSON.stringify(step));
    for (const old of numbers.slice(0, 1 - stepsKept)) rmSync(pathOf(old));
    return step.did;
  },
);

/** Takes back the last decisions, all or none of them, and says what they were. */
export const undoDecisions = underDatasetLock((dataset: Dataset, count: number = 1): string[] => {
  const { numbers, pathOf } = history(dataset);
  if (numbers.length < count) {
    const left = numbers.length ? `only ${plural(numbers.length, 'decision')}` : 'nothing';
    throw new InputError({ message: `${left} to undo` });
  }
  const paths = numbers.toReversed().slice(0, count).map(pathOf);
  const steps = paths.map((path) => JSON.parse(readFileSync(path, 'utf8')) as Step);
  const restored = steps.reduce((file, { did, before, after }) => {
    if (stateHash(file) === after) return { ...file, ...before };
    throw new InputError({
      file: consolidationFile,
      message: `it was changed elsewhere after you ${did}`,
      hint: 'An undo would lose that change. Make the opposite decision, or use git.',
    });
  }, readConsolidation(dataset));
  saveConsolidation(dataset, restored);
  for (const path of paths) rmSync(path);
  return steps.map(({ did }) => did);
});
