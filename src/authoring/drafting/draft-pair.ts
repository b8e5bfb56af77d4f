// Has a model write a pair. It explores the repository with a shell, writes the pair's files, and
// revises them by what the checks find.

import { posix } from 'node:path';
import { Type } from '@sinclair/typebox';
import { checkPairs, type PairReport } from '../../checks/check-pairs.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { PairFields } from '../../dataset/draft.js';
import { loadPair } from '../../dataset/pair/pair.js';
import { loadRepo } from '../../dataset/repo.js';
import { cardSchema, pairSchema } from '../../dataset/schemas/pair.js';
import { loadTaxonomy, type Situation } from '../../dataset/taxonomy.js';
import { Chat } from '../../models/chat.js';
import { chooseModel } from '../../models/model.js';
import { loadPrompt } from '../../models/prompts.js';
import { wrapAsData } from '../../models/tools.js';
import { EnvironmentError, InputError } from '../../platform/errors.js';
import type { Entry } from '../../platform/file-tree.js';
import { findUserName } from '../../platform/git.js';
import { pickProgress } from '../../platform/progress.js';
import { abridge, clip } from '../../platform/text.js';
import { openBaseWorkspace } from '../../repos/baseline.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import { requireFreeName } from '../fields.js';
import { loadProposal } from '../proposing/proposals.js';
import {
  defaultBudget,
  defineTool,
  formatFileList,
  noteMissingIsolation,
  resultSize,
  runAgent,
  type AgentOptions,
} from './agent.js';
import { DraftedFolder, listDifferences } from './drafted-folder.js';
import { createPairTools } from './pair-tools.js';

export interface DraftOptions extends AgentOptions {
  repo: string;
  /** It may be left out if `proposal` or `mined` has one. */
  situation?: string;
  /** By default the model names the pair, and a proposal keeps its name. */
  name?: string;
  /** What the task should be about, or what to change in the proposal. */
  idea?: string;
  /** The id of a proposal to start from. It is accepted when the model first changes or checks it. */
  proposal?: string;
  /** Words from an agent's log to start from, as `prefillFrom` gives them. */
  mined?: PairFields;
  author?: string;
  /** false runs every script again. */
  cache?: boolean;
  /** Called after each time that the pair has been checked. Rounds count from 1. */
  onRound?: (round: number, report: PairReport) => void;
}

export type Drafted = Awaited<ReturnType<typeof draftPair>>;

const loadPrompts = (dataset: Dataset) => ({
  system: loadPrompt(dataset, 'draft-system.md', ['evidence']),
  tools: loadPrompt(dataset, 'draft-tools.md', ['rounds']),
  read: loadPrompt(dataset, 'draft-read.md', [
    'situation',
    'idea',
    'repo',
    'environment',
    'files',
    'file_budget',
    'total_budget',
  ]),
  mined: loadPrompt(dataset, 'draft-mined.md', ['mined']),
  propose: loadPrompt(dataset, 'draft-propose.md', ['files', 'schema']),
  output: loadPrompt(dataset, 'draft-read-more.md', ['files', 'left']),
  repair: loadPrompt(dataset, 'draft-repair.md', ['findings']),
});

/**
 * Has a model write a new pair, with a shell in the sandbox. It revises the pair until the checks
 * find nothing, or until its repairs or its tokens run out.
 */
export async function draftPair(dataset: Dataset, options: DraftOptions) {
  const { mined, repairs = 3, budget = defaultBudget, onStep } = options;
  const { repo, situation, proposal } = readStart(dataset, options);
  const prompts = loadPrompts(dataset);
  const sends = `files of ${repo.name}${mined ? ', words from a mined log' : ''} and the output of its commands and checks`;
  const chat = new Chat(chooseModel(dataset, options.model), { ...pickProgress(options), sends });
  const { model } = chat.model;
  const sandboxes = new Sandboxes(dataset, options);
  // A repository that cannot run here fails now, before any request is paid for.
  const workspace = await openBaseWorkspace(repo, sandboxes);
  noteMissingIsolation(workspace, options);

  const author = findUserName(options.author, dataset.root);
  const folder = new DraftedFolder(dataset, {
    repo: repo.name,
    name: options.name ?? (proposal && posix.basename(proposal.id)),
    provenance: { situation: situation.id, author, drafted_by: model },
    proposal,
  });
  const rounds: { files: Entry[]; report: PairReport }[] = [];
  const differs = (files?: Entry[]) => !files || listDifferences(files, folder.files).length > 0;

  async function check(): Promise<string> {
    const id = folder.open();
    onStep?.(`Checking the draft in pairs/${id}`);
    const report = (await checkPairs(dataset, { ...options, pairs: [id] })).pairs[0] as PairReport;
    rounds.push({ files: folder.files, report });
    options.onRound?.(rounds.length, report);
    return prompts.repair({ findings: wrapAsData(formatFindings(report)) });
  }

  const checkTool = defineTool({
    name: 'check',
    description: 'Run every check on the pair. The work is over when they find nothing.',
    parameters: Type.Object({}),
    run() {
      // Files that do not load are reported at once, and cost no round.
      loadPair(dataset, folder.open());
      return check();
    },
  });
  const formatOutput = (files: string) =>
    prompts.output({ files, left: String(budget - chat.tokens.input - chat.tokens.output) });
  const { requires, image, setup, test, baseline } = repo.spec;
  const opening = [
    prompts.read({
      situation: describeSituation(situation),
      idea: options.idea?.trim() || 'None; the choice is yours.',
      repo: repo.name,
      environment: JSON.stringify({ requires, image, setup, test, baseline }),
      files: formatFileList(workspace.tracked),
      file_budget: String(resultSize),
      total_budget: String(budget),
    }),
    mined ? prompts.mined({ mined: wrapAsData(JSON.stringify(mined, null, 2)) }) : '',
    prompts.propose({ files: formatFiles(folder.files), schema: describeFields() }),
  ];
  const rules = [
    prompts.system({ evidence: '{{evidence}}' }),
    prompts.tools({ rounds: String(repairs + 1) }),
  ];
  const hasUncheckedWork = () => folder.id !== undefined && differs(rounds.at(-1)?.files);
  const isClean = ({ report }: (typeof rounds)[number]) => !formatFindings(report);
  const { ended, note } = await runAgent(
    chat,
    {
      system: rules.join('\n\n'),
      opening: opening.filter(Boolean).join('\n\n'),
      tools: [
        ...createPairTools({ dataset, repo, folder, sandboxes, options, formatOutput }),
        checkTool,
      ],
      isOver: () => rounds.length > repairs || rounds.some(isClean),
      answerReply: async () => (hasUncheckedWork() ? check() : undefined),
    },
    options,
  );

  if (hasUncheckedWork()) await check();
  const kept = rounds.findLast(({ report }) => report.passed) ?? rounds.at(-1);
  if (!kept) {
    throw ended === 'budget'
      ? new EnvironmentError(`${model} wrote nothing within its budget`, 'Raise --budget.')
      : new EnvironmentError(
          `${model} stopped before it wrote anything: ${clip(note, 2000)}`,
          'Try another situation or idea. The model must be able to call tools.',
        );
  }
  if (differs(kept.files)) {
    onStep?.('Mending a warning broke the pair; going back to the draft that passed');
    folder.replaceAll(kept.files);
  }
  const { report } = kept;
  return {
    id: report.id,
    model,
    /** How many times the pair was checked. */
    rounds: rounds.length,
    passed: report.passed,
    /** Why the work ended with findings left, or null if none is left. */
    stopped: isClean(kept) ? null : ended === 'over' ? ('repairs' as const) : ended,
    /** The last thing that the model said, such as why it takes a finding for a false alarm. */
    note,
    report,
    tokens: { ...chat.tokens, cached_requests: 0 },
  };
}

function readStart(dataset: Dataset, options: DraftOptions) {
  const repo = loadRepo(dataset, options.repo);
  if (options.name !== undefined) requireFreeName(dataset, repo.name, options.name);
  const proposal =
    options.proposal === undefined ? undefined : loadProposal(dataset, options.proposal);
  if (proposal && proposal.repo.name !== repo.name) {
    throw new InputError({ message: `${proposal.id} is no proposal on ${repo.name}` });
  }
  const situation = options.situation ?? proposal?.situation.id ?? options.mined?.situation;
  if (situation === undefined) {
    const hint = 'Give --situation. `paranoia taxonomy list` shows them.';
    throw new InputError({ message: 'the pair has no situation', hint });
  }
  return { repo, proposal, situation: loadTaxonomy(dataset).get(situation) };
}

function describeSituation(situation: Situation): string {
  const { name, treatment, summary, evidence_in, forms, guidance } = situation;
  return [
    `${name} (risk ${treatment}). ${summary}`,
    `Place of the evidence: ${evidence_in}. Usual forms of excess: ${forms.join(', ') || 'any'}.`,
    guidance,
  ].join('\n\n');
}

const describeFields = (): string =>
  JSON.stringify({
    'pair.md': Type.Pick(pairSchema, ['shape', 'risk', 'evidence', 'untracked']),
    'card.md': cardSchema,
  });

const formatFiles = (files: Entry[]): string =>
  files
    .map(({ path, content }) => `${path}\n${wrapAsData(abridge(content.toString(), 4000))}`)
    .join('\n\n') || 'None.';

/** Skips are left out. They are due to this machine or to another finding, so no repair helps. */
const formatFindings = ({ checks }: PairReport): string =>
  checks
    .filter(({ status }) => status === 'fail' || status === 'warn')
    .map(({ id, status, message }) => `${id} (${status}): ${clip(message, 4000)}`)
    .join('\n\n');
