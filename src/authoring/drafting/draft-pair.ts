import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkPairs, type PairReport } from '../../checks/check-pairs.js';
import { fail, skip } from '../../checks/check.js';
import { withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { loadRepo, type Repo } from '../../dataset/repo.js';
import { loadTaxonomy } from '../../dataset/taxonomy.js';
import { checkIds } from '../../dataset/vocabulary.js';
import { Chat, type ChatTokens } from '../../models/chat.js';
import { chooseModel } from '../../models/model.js';
import { writeAtomic } from '../../platform/atomic.js';
import { errorCode, InputError } from '../../platform/errors.js';
import { hasContent } from '../../platform/file-tree.js';
import { sha256 } from '../../platform/hash.js';
import { clip } from '../../platform/text.js';
import { readBaseFiles } from '../../repos/build.js';
import { isAssistantFile } from '../../sandbox/assistant-files.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { checkFreeName } from '../fields.js';
import { whoAmI } from '../identity.js';
import { Conversation } from './conversation.js';
import { pairFilesOf, type FileMap, type PairFiles } from './pair-files.js';

export interface DraftFolder {
  id: string;
  /** Replaces the earlier draft in one turn of the event loop, so no signal lands half-way. */
  save(files: PairFiles): void;
}

/** Makes a new folder called `name`, or else name-2 and so on. Making it is what claims it. */
export function claimFolder({ root }: Dataset, repo: string, name: string): DraftFolder {
  for (let number = 1; ; number++) {
    const id = `${repo}/${name}${number > 1 ? `-${number}` : ''}`;
    const folder = join(root, 'pairs', id);
    try {
      mkdirSync(folder);
    } catch (error) {
      if (errorCode(error) === 'EEXIST') continue;
      throw error;
    }
    let saved: PairFiles = new Map();
    function save(files: PairFiles): void {
      const isEdited = (path: string) =>
        existsSync(join(folder, path)) &&
        sha256(readFileSync(join(folder, path))) !== sha256(saved.get(path) ?? '');
      const edited = [...saved.keys(), ...files.keys()].find(isEdited);
      if (edited) {
        const [file, hint] = [`pairs/${id}/${edited}`, 'The pair stays as you left it.'];
        throw new InputError({ file, message: 'it was edited while the model was drafting', hint });
      }
      for (const path of saved.keys())
        if (!files.has(path)) rmSync(join(folder, path), { force: true });
      for (const [path, content] of files) writeAtomic(join(folder, path), content);
      saved = files;
    }
    return { id, save: (files) => withDatasetLock({ root }, () => save(files)) };
  }
}

/** The report on a draft some of whose edits could not be made. Nothing of it is run. */
export const unappliedReport = (id: string, problems: string[]): PairReport => ({
  id,
  passed: false,
  content_hash: null,
  sandbox: null,
  cached: false,
  seconds: 0,
  checks: checkIds.map((check) => ({
    id: check,
    ...(check === 'fixture-applies'
      ? fail(['these edits could not be made, and are left out', ...problems].join('\n'))
      : skip('fixture-applies must pass first')),
  })),
});

/** What the model could mend. A skip is due to this machine or to another finding, so it is not. */
export const findingsIn = ({ checks }: PairReport): string =>
  checks
    .filter(({ status }) => status === 'fail' || status === 'warn')
    .map(({ id, status, message }) => `${id} (${status}): ${clip(message, 4000)}`)
    .join('\n\n');

export interface DraftOptions extends ExecutionOptions {
  repo: string;
  situation: string;
  /** By default the model names the pair. */
  name?: string;
  /** A name under `models` in paranoia.yaml. By default the first. */
  model?: string;
  /** What the task should be about. */
  idea?: string;
  author?: string;
  /** How often findings go back to the model. By default 3. */
  repairs?: number;
  /** false asks the model and runs every script again. */
  cache?: boolean;
  /** Called for each draft, from 1, once it is saved and checked. */
  onRound?: (round: number, report: PairReport) => void;
}

export interface Drafted {
  id: string;
  /** The model's id, as in `drafted_by`. */
  model: string;
  /** The first draft and its repairs. */
  rounds: number;
  passed: boolean;
  report: PairReport;
  tokens: ChatTokens;
}

/** No variant has the assistant files, so the model neither sees nor edits them. */
async function treeOf(repo: Repo, sandboxes: Sandboxes): Promise<FileMap> {
  const files = (await readBaseFiles(repo, sandboxes)).filter(hasContent);
  return new Map(files.filter(({ path }) => !isAssistantFile(path)).map((f) => [f.path, f]));
}

async function check(dataset: Dataset, id: string, options: DraftOptions): Promise<PairReport> {
  options.onStep?.(`Checking the draft in pairs/${id}`);
  const { pairs } = await checkPairs(dataset, { ...options, pairs: [id] });
  return pairs.find((report) => report.id === id) as PairReport;
}

/** Has a model write a new pair, and repair it until the checks are content. Each draft is saved. */
export async function draftPair(dataset: Dataset, options: DraftOptions): Promise<Drafted> {
  const { name, idea, repairs = 3, cache, signal, onStep, onNotice, onRound } = options;
  const repo = loadRepo(dataset, options.repo);
  const situation = loadTaxonomy(dataset).get(options.situation);
  if (name !== undefined) checkFreeName(dataset, repo.name, name);
  const sends = `files of ${repo.name} and the output of its checks`;
  const chat = new Chat(chooseModel(dataset, options.model), {
    sends,
    cache,
    signal,
    onStep,
    onNotice,
  });
  const { model } = chat.model;
  const conversation = new Conversation(dataset, chat);
  const author = whoAmI(options.author, dataset.root);
  const origin = { situation: situation.id, author, drafted_by: model };
  const tree = await treeOf(repo, new Sandboxes(dataset, options));

  let proposal = await conversation.propose({ repo, tree, situation, idea });
  let draft = await pairFilesOf(proposal, tree, origin);
  const folder = claimFolder(dataset, repo.name, name ?? proposal.name);
  const { id } = folder;
  let sound: { files: PairFiles; report: PairReport } | undefined;

  for (let round = 1; ; round++) {
    const { files, problems } = draft;
    folder.save(files);
    let report = problems.length
      ? unappliedReport(id, problems)
      : await check(dataset, id, options);
    onRound?.(round, report);
    if (report.passed) sound = { files, report };

    const findings = findingsIn(report);
    if (!findings || round > repairs) {
      if (sound && !report.passed) {
        onStep?.('Mending a warning broke the pair; going back to the draft that passed');
        folder.save(sound.files);
        report = sound.report;
      }
      return { id, model, rounds: round, passed: report.passed, report, tokens: chat.tokens };
    }
    onStep?.(`Asking ${model} for repair ${round} of ${repairs}`);
    proposal = await conversation.repair(findings);
    draft = await pairFilesOf(proposal, tree, origin);
  }
}
