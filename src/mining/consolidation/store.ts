// Reads and writes mining/consolidation.json, which holds the decisions, and keeps each user's
// private history for undoing them.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { privatePath, underDatasetLock, type Dataset } from '../../dataset/dataset.js';
import {
  consolidationSchema,
  type Consolidation,
  type Group,
} from '../../dataset/schemas/mining.js';
import { readStored } from '../../dataset/stored.js';
import { findCurrentId, type Taxonomy } from '../../dataset/taxonomy.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { plural } from '../../platform/text.js';
import { getListedId } from '../store/segments.js';
import { applyDecision, listDecidedSegments, type Decision, type Decisions } from './decisions.js';

export const consolidationFile = 'mining/consolidation.json';

/** No decision can list an id twice, but a merge in git can. */
function refuseDuplicates(what: string, ids: string[]): void {
  const twice = ids.sort().find((id, at) => id === ids[at + 1]);
  if (twice === undefined) return;
  const message = `the ${what} ${twice} is listed twice`;
  throw new InputError({ file: consolidationFile, message, hint: 'Remove one of the two.' });
}

/** Moves each decision on a copy to the listed segment, unless that segment has a decision already. */
function followCopies(dataset: Dataset, file: Consolidation): Consolidation {
  const decided = listDecidedSegments(file);
  const follow = (ids: string[]) =>
    ids.flatMap((id) => {
      const listed = getListedId(dataset, id);
      if (listed !== id && decided.has(listed)) return [];
      decided.add(listed);
      return listed;
    });
  const groups = file.groups.map((group) => ({ ...group, segments: follow(group.segments) }));
  return { ...file, groups, noise: follow(file.noise) };
}

export function readConsolidation(dataset: Dataset): Consolidation {
  const hint = 'Restore it from git, or remove it to drop every decision.';
  const file = readStored(join(dataset.root, consolidationFile), consolidationSchema, hint);
  if (!file) {
    const nothingDecided = { builders: [], groups: [], noise: [], written: [] };
    return { format: 1, basis: 'flags', coders: 'none', ...nothingDecided };
  }
  const groupIds = file.groups.map(({ id }) => id);
  refuseDuplicates('segment', [...file.groups.flatMap(({ segments }) => segments), ...file.noise]);
  refuseDuplicates('group', groupIds);
  return followCopies(dataset, file);
}

export const saveConsolidation = ({ root }: Dataset, file: Consolidation): void =>
  writeAtomic(join(root, consolidationFile), toJson(file));

export const withBuilder = (file: Consolidation, name: string): Consolidation => ({
  ...file,
  builders: [...new Set([...file.builders, name])].sort(),
});

/** Finds what was written for a group and for the groups merged into it, with current situation ids. */
export const findWrittenEntries = (file: Consolidation, group: Group, taxonomy: Taxonomy) =>
  [group.id, ...(group.merged ?? [])].flatMap((id) => {
    const entry = file.written.find((each) => each.group === id);
    const situation = entry && findCurrentId(taxonomy, entry.situation);
    return situation ? { ...entry, situation } : [];
  });

/** `after` is the hash of the state that the decision led to. An undo never changes taxonomy/. */
interface UndoStep {
  did: string;
  before: Pick<Consolidation, 'basis' | 'coders' | 'groups' | 'noise'>;
  after: string;
}

const maxUndoSteps = 200;

const hashDecisions = ({ groups, noise }: Decisions): string => hashJson({ groups, noise });

/** Each step has its own numbered file, so a long history does not slow a decision down. */
function listUndoSteps(dataset: Dataset) {
  const folder = privatePath(dataset, 'consolidation', 'undo');
  const numbers = (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => Number.parseInt(name))
    .filter(Number.isInteger)
    .sort((a, b) => a - b);
  return { numbers, getStepPath: (number: number) => join(folder, `${number}.json`) };
}

function describeDecision(decision: Decision): string {
  switch (decision.type) {
    case 'merge':
      return `merged ${decision.others.map(({ id }) => id).join(', ')} into ${decision.into.id}`;
    case 'split':
      return `split ${decision.of.id} into ${decision.parts.map(({ length }) => length).join(' + ')}`;
    case 'move': {
      const { segments, to } = decision;
      const target = typeof to === 'string' ? to : to.id;
      const place = to === 'new' ? 'a new group' : target;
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

/** Applies and stores a decision, and returns a description of it. */
export const recordDecision = underDatasetLock(
  (
    dataset: Dataset,
    decision: Decision,
    { by, ...input }: Pick<Consolidation, 'basis' | 'coders'> & { by: string },
  ): string => {
    const file = readConsolidation(dataset);
    const next = applyDecision(file, decision);
    if (hashDecisions(next) === hashDecisions(file)) return 'changed nothing';
    const { basis, coders, groups, noise } = file;
    const before = { basis, coders, groups, noise };
    const step: UndoStep = { did: describeDecision(decision), before, after: hashDecisions(next) };
    const { numbers, getStepPath } = listUndoSteps(dataset);
    saveConsolidation(dataset, { ...withBuilder(file, by), ...input, ...next });
    writeAtomic(getStepPath((numbers.at(-1) ?? 0) + 1), JSON.stringify(step));
    for (const old of numbers.slice(0, 1 - maxUndoSteps)) rmSync(getStepPath(old));
    return step.did;
  },
);

/** Takes back the last `count` decisions, either all of them or none, and returns their descriptions. */
export const undoDecisions = underDatasetLock((dataset: Dataset, count: number = 1): string[] => {
  const { numbers, getStepPath } = listUndoSteps(dataset);
  if (numbers.length < count) {
    const left = numbers.length ? `only ${plural(numbers.length, 'decision')}` : 'nothing';
    throw new InputError({ message: `${left} to undo` });
  }
  const paths = numbers.toReversed().slice(0, count).map(getStepPath);
  const steps = paths.map((path) => JSON.parse(readFileSync(path, 'utf8')) as UndoStep);
  const restored = steps.reduce((file, { did, before, after }) => {
    if (hashDecisions(file) === after) return { ...file, ...before };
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
