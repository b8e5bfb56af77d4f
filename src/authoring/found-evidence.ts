// Lists the facts that a dataset's repository states, and puts one into a pair with its whole E−.
import { createTwoFilesPatch } from 'diff';
import { readProject } from '../checks/project-files.js';
import {
  findEvidence,
  stageEvidence,
  type Evidence,
  type StagedEvidence,
  type StagingOptions,
} from '../code/facts/evidence.js';
import type { Project } from '../code/project.js';
import { withDatasetLock, type Dataset } from '../dataset/dataset.js';
import { readDraft } from '../dataset/draft.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { eMinus, ePlus } from '../dataset/variants.js';
import { union } from '../platform/collections.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { joinLines } from '../platform/text.js';
import { openTaskContext } from '../repos/tasks/context.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { setFields } from './fields.js';
import { writePairFile } from './parts.js';

export type EvidenceOptions = ExecutionOptions & StagingOptions;

/** Lists the facts that a repository states, each with its situation and its places. */
export async function listEvidence(
  dataset: Dataset,
  repo: string,
  { situation, ...options }: ExecutionOptions & { situation?: string } = {},
): Promise<Evidence[]> {
  const known = situation === undefined ? undefined : loadTaxonomy(dataset).get(situation).id;
  const { project } = await openTaskContext(dataset, repo, options);
  return findEvidence(project, { situation: known });
}

async function stageById(project: Project, repo: string, id: string, options: StagingOptions) {
  const { below, file } = options;
  if (below !== undefined && !/^\d+(\.\d+)*$/.test(below))
    throw new InputError({
      message: `"${below}" is no version`,
      hint: 'Write it as in 3.10 or 18.',
    });
  if (file !== undefined && !(await project.parse(file)))
    throw new InputError({ message: `${repo} has no source file ${file}` });
  // The id of a tracked path may name any path, though only a few are listed.
  const [kind, ...subject] = id.split('/');
  const found = (await findEvidence(project, { kind, paths: [subject.join('/')] })).find(
    (each) => each.id === id,
  );
  if (!found) {
    const ids = (await findEvidence(project)).map((each) => each.id);
    const hint = didYouMean(id, ids, `\`paranoia repo evidence ${repo}\` lists its facts.`);
    throw new InputError({ message: `${repo} states no fact with the id "${id}"`, hint });
  }
  const staged = await stageEvidence(project, found, options);
  if (staged) return { ...found, ...staged };
  const { floor } = found.values;
  throw new InputError({
    message: `no E− could be made that lacks ${id} and differs in nothing else`,
    hint:
      floor && below
        ? `The feature's version must be at most the floor, ${floor}.`
        : 'Make it with `paranoia pair edit PAIR --part minus`.',
  });
}

/** Makes the E− of one of a repository's facts, and gives it as a diff from E+ too. */
export async function previewEvidence(
  dataset: Dataset,
  repo: string,
  id: string,
  options: EvidenceOptions = {},
): Promise<Evidence & Omit<StagedEvidence, 'edits'> & { diff: string }> {
  const { project } = await openTaskContext(dataset, repo, options);
  const { edits, ...staged } = await stageById(project, repo, id, options);
  const patches = edits.map(({ path, before = '', after }) =>
    createTwoFilesPatch(
      `a/${path}`,
      after === undefined ? '/dev/null' : `b/${path}`,
      before,
      after ?? '',
    ).replace(/^=+\n/, ''),
  );
  return { ...staged, diff: patches.join('') };
}

/** Fills a pair's situation, fact, evidence and E− fixture from one of its repository's facts. */
export async function useEvidence(
  dataset: Dataset,
  pair: string,
  id: string,
  options: EvidenceOptions = {},
): Promise<void> {
  const draft = readDraft(dataset, pair);
  const { repo, spec, fixtures } = draft;
  if (fixtures[eMinus].patch ?? fixtures[eMinus].script ?? spec.untracked?.[eMinus]) {
    const hint = 'Remove fixtures/minus.* and untracked.minus first.';
    throw new InputError({ file: draft.path, message: 'this pair has an E− already', hint });
  }
  // E− is laid over the setup fixture, which may have moved the lines that it edits.
  const shared = { ...draft, fixtures: { ...fixtures, [ePlus]: {} } };
  const workspace = await new Sandboxes(dataset, options).workspace(shared, ePlus);
  const project = await readProject(repo, workspace, options.signal);
  const {
    situation,
    evidence,
    untracked = {},
    commands,
  } = await stageById(project, repo.name, id, options);
  withDatasetLock(dataset, () => {
    const both = union(spec.untracked?.both, untracked.both);
    setFields(dataset, pair, {
      situation,
      minus: [],
      ...evidence,
      untracked: { ...untracked, both },
    });
    writePairFile(dataset, pair, `fixtures/${eMinus}.sh`, joinLines(commands));
  });
}
