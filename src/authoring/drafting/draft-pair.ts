import type { PairReport } from '../../checks/check-pair.js';
import { checkPairs } from '../../checks/check-pairs.js';
import type { Dataset } from '../../dataset/dataset.js';
import { loadRepo, type Repo } from '../../dataset/repo.js';
import { loadTaxonomy } from '../../dataset/taxonomy.js';
import { Chat, type Tokens } from '../../models/chat.js';
import { chooseModel } from '../../models/model.js';
import { hasContent } from '../../platform/file-tree.js';
import { isAssistantFile } from '../../sandbox/assistant-files.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { baseFiles } from '../base-files.js';
import { checkFreeName } from '../editing/new-pair.js';
import { whoAmI } from '../identity.js';
import { Conversation } from './conversation.js';
import { claimFolder } from './draft-folder.js';
import type { Tree } from './edits.js';
import { findingsIn, unappliedReport } from './findings.js';
import { pairFilesOf, type PairFiles } from './pair-files.js';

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
  tokens: Tokens;
}

/** No variant has the assistant files, so the model neither sees nor edits them. */
async function treeOf(repo: Repo, sandboxes: Sandboxes): Promise<Tree> {
  const files = (await baseFiles(repo, sandboxes)).filter(hasContent);
  return new Map(files.filter(({ path }) => !isAssistantFile(path)).map((f) => [f.path, f]));
}

async function check(dataset: Dataset, id: string, options: DraftOptions): Promise<PairReport> {
  options.onStep?.(`Checking the draft in pairs/${id}`);
  const { pairs } = await checkPairs(dataset, { ...options, pairs: [id] });
  return pairs.find((report) => report.id === id) as PairReport;
}

/** Has a model write a new pair, and repair it until the checks are content. Each draft is saved. */
export async function draftPair(dataset: Dataset, options: DraftOptions): Promise<Drafted> {
  const { name, idea, repairs = 3, cache, signal, onStep, onRound } = options;
  const repo = loadRepo(dataset, options.repo);
  const situation = loadTaxonomy(dataset).get(options.situation);
  if (name !== undefined) checkFreeName(dataset, repo.name, name);
  const sends = `files of ${repo.name} and the output of its checks`;
  const chat = new Chat(chooseModel(dataset, options.model), { sends, cache, signal, onStep });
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
