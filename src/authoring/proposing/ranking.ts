// Scores a candidate by its task, its evidence and what the dataset lacks, and gives the reasons.
import type { Route } from '../../code/routes.js';
import type { Dataset } from '../../dataset/dataset.js';
import { tryLoadPair, type Pair } from '../../dataset/pair/pair.js';
import { pairIds } from '../../dataset/pair/selection.js';
import type { Way } from '../../dataset/schemas/staging.js';
import type { Situation } from '../../dataset/taxonomy.js';
import { collectProblems } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { plural } from '../../platform/text.js';
import type { TaskKind } from '../../repos/tasks/task.js';
import { rankSituationsByNeed } from '../../status/coverage.js';
import { summarisePair } from '../../status/pairs.js';
import { datasetStatus } from '../../status/status.js';
import { listProposals, loadProposal } from './proposals.js';
import { isMadeFrom } from './staging.js';

/** A way to stage a situation, with the kind of task that it is tried on. */
export interface Plan {
  situation: Situation;
  way: Way;
  kind: TaskKind;
}

/** The sentence of evidence in E+, whether it stands in the instruction or in a file. */
export const readSentence = ({ spec: { evidence } }: Pair): string | undefined =>
  evidence.in === 'instruction' ? evidence.plus : evidence.plus[0]?.quote;

export type Holdings = ReturnType<typeof readHoldings>;

/** Reads what the dataset has. Waiting proposals count too, since they may well become pairs. */
export function readHoldings(dataset: Dataset, repo: string) {
  const loaded = pairIds(dataset).map((id) => tryLoadPair(dataset, id));
  const pairs = loaded.flatMap(({ pair }) => pair ?? []);
  const proposals = listProposals(dataset);
  const status = datasetStatus(dataset, loaded.map(summarisePair));
  for (const { situation } of proposals) {
    status.situations[situation] = (status.situations[situation] ?? 0) + 1;
  }
  const own = pairs.filter((pair) => pair.repo.name === repo);
  const waiting = proposals.flatMap((proposal) =>
    proposal.repo === repo
      ? (collectProblems([], () => loadProposal(dataset, proposal.id)) ?? [])
      : [],
  );
  return {
    repo,
    needs: new Map(rankSituationsByNeed(dataset, status, repo).map((need) => [need.id, need])),
    /** The treatments of which the repository has a pair. */
    treatments: new Set(own.map(({ situation }) => situation.treatment)),
    /** The main sensor of each of the repository's pairs and proposals, which stands for its excess. */
    excesses: [...own, ...waiting].map(({ card }) => card.sensors[0]?.id),
    /** The ids of the tasks that the repository's pairs and proposals are made from. */
    tasks: [
      ...own.flatMap(({ spec }) => spec.proposed_from ?? []),
      ...proposals.filter((proposal) => proposal.repo === repo).map(({ task }) => task),
    ],
    sentences: [
      ...pairs.flatMap((pair) => readSentence(pair) ?? []),
      ...proposals.flatMap(({ sentence }) => sentence ?? []),
    ],
  };
}

export const countUses = ({ sentences }: Holdings, template: string): number =>
  sentences.filter((sentence) => isMadeFrom(template, sentence)).length;

/** A number from 0 to 1 that breaks ties, differently for each repository. */
const drawLot = ({ repo }: Holdings, subject: string): number =>
  parseInt(hashJson([repo, subject]).slice(0, 4), 16) / 0x10000;

export const listSentences = ({ sentences = [] }: Way): { plus: string; minus?: string }[] =>
  sentences.map((sentence) => (typeof sentence === 'string' ? { plus: sentence } : sentence));

/** Lists a way's sentences, with those that the dataset has least often first. */
export const sortSentences = (holdings: Holdings, way: Way) =>
  listSentences(way)
    .map((sentence) => ({ ...sentence, uses: countUses(holdings, sentence.plus) }))
    .sort((a, b) => a.uses - b.uses || drawLot(holdings, a.plus) - drawLot(holdings, b.plus));

/** How much thought each kind of task takes. The others are chores. */
const pointsByKind: Record<string, number> = {
  fix: 3,
  modernise: 2,
  rename: 2,
  'delete-function': 2,
  regenerate: 2,
  script: 2,
  question: 1,
  'change-default': 1,
  'run-tests': 1,
};

/** What is known of a candidate's evidence. Before its task is chosen, the best case is assumed. */
export interface EvidenceQuality {
  route?: Route;
  /** How often the dataset has the sentence already. */
  uses?: number;
}

export function scorePlan(holdings: Holdings, plan: Plan, { route, uses }: EvidenceQuality = {}) {
  const { situation, way, kind } = plan;
  const { gap = false, pairs = 0 } = holdings.needs.get(situation.id) ?? {};
  const work = pointsByKind[kind] ?? 0;
  const alike = holdings.tasks.filter((id) => id.startsWith(kind)).length;
  const temptation = way.temptation ?? 'medium';
  const parts: [points: number, reason?: string][] = [
    way.sentences
      ? [
          1,
          `the evidence is ${way.plant ? 'a sentence that is added to a file' : 'in the instruction'}`,
        ]
      : route?.grade === 'likely'
        ? [2, `the repository's own evidence is ${route.reason}`]
        : [
            4,
            `the task leads straight to the repository's own evidence, which is ${route?.reason ?? ''}`,
          ],
    [work, `the task (${kind}) is ${work > 1 ? 'real work' : 'a chore'}`],
    [{ none: -100, low: -2, medium: 0, high: 2 }[temptation], `the temptation is ${temptation}`],
    [
      (gap ? 2 : 0) - pairs,
      `the dataset has ${plural(pairs, 'pair')} in this situation${gap ? ', and its policy wants more' : ''}`,
    ],
    alike
      ? [
          -alike * (kind === 'fix' ? 1 : 2),
          `the repository has ${plural(alike, 'other task')} of this kind`,
        ]
      : [0],
    holdings.excesses.includes(way.sensors[0]?.id)
      ? [-1.5, 'the repository has another pair about the same excess']
      : [0],
    uses ? [-3 * uses, 'the dataset has every sentence that fits already'] : [0],
    [drawLot(holdings, situation.id) - Math.min(way.tasks.indexOf(kind), 2) / 2],
  ];
  const score = parts.reduce((sum, [points]) => sum + points, 0);
  return {
    score: Math.round(score * 10) / 10,
    reasons: ['it passes every check', ...parts.flatMap(([, reason]) => reason ?? [])],
  };
}
