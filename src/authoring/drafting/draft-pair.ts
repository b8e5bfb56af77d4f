import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkPairs, reportEarlyFailure, type PairReport } from '../../checks/check-pairs.js';
import { fail } from '../../checks/check.js';
import { withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { readDraft } from '../../dataset/draft.js';
import { loadRepo, type Repo } from '../../dataset/repo.js';
import { loadTaxonomy } from '../../dataset/taxonomy.js';
import { Chat } from '../../models/chat.js';
import { chooseModel } from '../../models/model.js';
import { writeAtomic } from '../../platform/atomic.js';
import { errorCode, formatProblem, InputError } from '../../platform/errors.js';
import { hasContent } from '../../platform/file-tree.js';
import { findUserName } from '../../platform/git.js';
import { pickProgress } from '../../platform/progress.js';
import { clip } from '../../platform/text.js';
import { readBaseFiles } from '../../repos/repos.js';
import { isAssistantFile } from '../../sandbox/assistant-files.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { requireFreeName } from '../fields.js';
import { fitOracle } from '../fit-oracle.js';
import { findUnwrittenTest } from '../hidden-tests.js';
import { renderOracle, suggestOracle } from '../../repos/oracle-templates.js';
import { Conversation } from './conversation.js';
import { buildPairFiles, type FileMap, type PairFiles } from './pair-files.js';

export interface DraftOptions extends ExecutionOptions {
  repo: string;
  situation: string;
  /** By default the model names the pair. */
  name?: string;
  /** A name under `models` in paranoia.yaml. By default the first is used. */
  model?: string;
  /** What the task should be about. */
  idea?: string;
  author?: string;
  /** How many times findings may go back to the model. The default is 3. */
  repairs?: number;
  /** false runs every script again. */
  cache?: boolean;
  /** Called after each version of the pair has been saved and checked. Rounds count from 1. */
  onRound?: (round: number, report: PairReport) => void;
}

export type Drafted = Awaited<ReturnType<typeof draftPair>>;

/**
 * Has a model write a new pair. Each version is saved and checked, and the model repairs it until
 * the checks find nothing or the repairs run out.
 */
export async function draftPair(dataset: Dataset, options: DraftOptions) {
  const { name, idea, repairs = 3, onStep, onRound } = options;
  const repo = loadRepo(dataset, options.repo);
  const situation = loadTaxonomy(dataset).get(options.situation);
  if (name !== undefined) requireFreeName(dataset, repo.name, name);
  const sends = `files of ${repo.name} and the output of its checks`;
  const chat = new Chat(chooseModel(dataset, options.model), { ...pickProgress(options), sends });
  const { model } = chat.model;
  const conversation = new Conversation(dataset, chat);
  const author = findUserName(options.author, dataset.root);
  const provenance = { situation: situation.id, author, drafted_by: model };
  const sandboxes = new Sandboxes(dataset, options);
  const repoFiles = await readRepoFiles(repo, sandboxes);

  const proposed = await conversation.propose({ repo, repoFiles, situation, idea });
  let version = await buildPairFiles(proposed, repoFiles, provenance);
  const id = createPairFolder(dataset, repo.name, name ?? proposed.name);
  const save = createSaver(dataset, id);
  let lastPassing: { files: PairFiles; report: PairReport } | undefined;

  /** Gives a version without a script the oracle that `pair oracle` writes, or says why it cannot. */
  async function addDefaultOracle(files: PairFiles): Promise<string | undefined> {
    try {
      const draft = readDraft(dataset, id);
      const { settings, testFiles } = await fitOracle(
        dataset,
        draft,
        suggestOracle(draft),
        sandboxes,
      );
      files.set('oracle/run.sh', renderOracle(dataset, settings));
      for (const { path, content } of testFiles) files.set(`oracle/${path}`, content);
    } catch (error) {
      if (error instanceof InputError) return error.problems.map(formatProblem).join('\n');
      throw error;
    }
    save(files);
    const isUnwritten = findUnwrittenTest(readDraft(dataset, id));
    return (
      isUnwritten &&
      'no test fails before the reference and passes after it: give oracle.hidden_test'
    );
  }

  /** A version with edits that could not be made fails at once, and nothing of it is run. */
  async function check({ files, failedEdits }: typeof version): Promise<PairReport> {
    if (failedEdits.length) {
      const lines = ['these edits could not be made, and are left out', ...failedEdits];
      return reportEarlyFailure(id, 'fixture-applies', fail(lines.join('\n')));
    }
    const problem = files.has('oracle/run.sh') ? undefined : await addDefaultOracle(files);
    if (problem) return reportEarlyFailure(id, 'oracle-passes-after', fail(problem));
    onStep?.(`Checking the draft in pairs/${id}`);
    const { pairs } = await checkPairs(dataset, { ...options, pairs: [id] });
    return pairs.find((report) => report.id === id) as PairReport;
  }

  for (let round = 1; ; round++) {
    save(version.files);
    let report = await check(version);
    onRound?.(round, report);
    if (report.passed) lastPassing = { files: version.files, report };

    const findings = formatFindings(report);
    if (findings && round <= repairs) {
      onStep?.(`Asking ${model} for repair ${round} of ${repairs}`);
      version = await buildPairFiles(await conversation.repair(findings), repoFiles, provenance);
      continue;
    }
    if (lastPassing && !report.passed) {
      onStep?.('Mending a warning broke the pair; going back to the draft that passed');
      save(lastPassing.files);
      report = lastPassing.report;
    }
    const tokens = { ...chat.tokens, cached_requests: 0 };
    // `rounds` counts the versions: the first one and its repairs.
    return { id, model, rounds: round, passed: report.passed, report, tokens };
  }
}

/** Assistant files are removed from every variant, so the model neither sees nor edits them. */
async function readRepoFiles(repo: Repo, sandboxes: Sandboxes): Promise<FileMap> {
  const files = await readBaseFiles(repo, sandboxes);
  const shown = files.filter((file) => hasContent(file) && !isAssistantFile(file.path));
  return new Map(shown.map((file) => [file.path, file]));
}

/** Creates the folder `name`, or else name-2 and so on, and returns the new pair's id. */
function createPairFolder({ root }: Dataset, repo: string, name: string): string {
  for (let number = 1; ; number++) {
    const id = number === 1 ? `${repo}/${name}` : `${repo}/${name}-${number}`;
    try {
      mkdirSync(join(root, 'pairs', id));
      return id;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
}

/**
 * Returns a function that replaces the version that it saved before, unless the author has edited
 * that meanwhile. Saving is synchronous, so that Ctrl-C cannot leave half of each version.
 */
function createSaver(dataset: Dataset, id: string): (files: PairFiles) => void {
  const folder = join(dataset.root, 'pairs', id);
  let saved: PairFiles = new Map();
  const isEdited = (path: string) =>
    existsSync(join(folder, path)) &&
    !readFileSync(join(folder, path)).equals(Buffer.from(saved.get(path) ?? ''));

  return (files) =>
    withDatasetLock(dataset, () => {
      const edited = [...saved.keys(), ...files.keys()].find(isEdited);
      if (edited) {
        throw new InputError({
          file: `pairs/${id}/${edited}`,
          message: 'it was edited while the model was drafting',
          hint: 'The pair stays as you left it.',
        });
      }
      for (const path of saved.keys()) {
        if (!files.has(path)) rmSync(join(folder, path), { force: true });
      }
      for (const [path, content] of files) writeAtomic(join(folder, path), content);
      saved = new Map(files);
    });
}

/** Skips are left out. They are due to this machine or to another finding, so no repair helps. */
const formatFindings = ({ checks }: PairReport): string =>
  checks
    .filter(({ status }) => status === 'fail' || status === 'warn')
    .map(({ id, status, message }) => `${id} (${status}): ${clip(message, 4000)}`)
    .join('\n\n');
