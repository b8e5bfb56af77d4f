import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { privatePath, underDatasetLock, type Dataset } from '../../dataset/dataset.js';
import {
  consolidationSchema,
  type Consolidation,
  type Group,
  type WrittenGroup,
} from '../../dataset/schemas/mining.js';
import { readStored } from '../../dataset/stored.js';
import { findCurrentId, type Taxonomy } from '../../dataset/taxonomy.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { plural } from '../../platform/text.js';
import { applyDecision, type Decision, type Decisions } from './decisions.js';

export const consolidationFile = 'mining/consolidation.json';

/** A merge in git can bring that about, and no decision can. */
function refuseDoubles(what: string, ids: string[]): void {
  const twice = ids.sort().find((id, at) => id === ids[at + 1]);
  if (twice === undefined) return;
  const message = `the ${what} ${twice} is listed twice`;
  throw new InputError({ file: consolidationFile, message, hint: 'Remove one of the two.' });
}

export function tryReadConsolidation({ root }: Dataset): Consolidation | undefined {
  const hint = 'Restore it from git, or remove it to drop every decision.';
  const file = readStored(join(root, consolidationFile), consolidationSchema, hint);
  if (!file) return undefined;
  refuseDoubles('segment', [...file.groups.flatMap(({ segments }) => segments), ...file.noise]);
  refuseDoubles(
    'group',
    file.groups.map(({ id }) => id),
  );
  return file;
}

export const readConsolidation = (dataset: Dataset): Consolidation =>
  tryReadConsolidation(dataset) ?? {
    format: 1,
    basis: 'flags',
    coders: 'none',
    builders: [],
    groups: [],
    noise: [],
    written: [],
  };

export const saveConsolidation = ({ root }: Dataset, file: Consolidation): void =>
  writeAtomic(join(root, consolidationFile), toJson(file));

export const withBuilder = (file: Consolidation, name: string): Consolidation => ({
  ...file,
  builders: [...new Set([...file.builders, name])].sort(),
});

/** What was written for a group and for those merged into it, under the situations' present ids. */
export const findWrittenEntries = (
  file: Consolidation,
  group: Group,
  taxonomy: Taxonomy,
): WrittenGroup[] =>
  [group.id, ...(group.merged ?? [])].flatMap((id) => {
    const entry = file.written.find((each) => each.group === id);
    const situation = entry && findCurrentId(taxonomy, entry.situation);
    return situation ? { ...entry, situation } : [];
  });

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
    const next = applyDecision(file, decision);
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
