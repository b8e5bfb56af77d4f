// Searches for proposals. For each treatment it tries the most promising candidate, and goes on to
// the next whenever a check finds a flaw, until it has enough.
import { findFirstFlaw } from '../../checks/check-pairs.js';
import { readCheckOutcome } from '../../checks/standing.js';
import type { CheckResult } from '../../checks/waivers.js';
import { privatePath, withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { loadRepo } from '../../dataset/repo.js';
import { loadTaxonomy } from '../../dataset/taxonomy.js';
import { treatments, type Treatment } from '../../dataset/vocabulary.js';
import { countOccurrences, union } from '../../platform/collections.js';
import { collectProblems, formatProblem, type Problem } from '../../platform/errors.js';
import type { Entry } from '../../platform/file-tree.js';
import { withLock } from '../../platform/lock.js';
import { plural } from '../../platform/text.js';
import type { RepoTask } from '../../repos/tasks/task.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { writeCandidate, type Ingredients } from './candidate.js';
import { Materials, type Match } from './materials.js';
import {
  acceptProposal,
  findFreeId,
  listProposals,
  listRejected,
  loadProposal,
  saveProposal,
  toPair,
  type Proposal,
} from './proposals.js';
import {
  countUses,
  readHoldings,
  readSentence,
  scorePlan,
  sortSentences,
  type Holdings,
  type Plan,
} from './ranking.js';
import { loadWays, refuseStrayStaging } from './staging.js';

export interface ProposeOptions extends ExecutionOptions {
  /** By default, every situation that has a staging file. */
  situations?: string[];
  /** By default all four, or with `accept` those of which the repository has no pair. */
  treatments?: Treatment[];
  /** How many proposals each treatment should have, with those that wait already. The default is 1. */
  count?: number;
  /** Accepts the best proposal for each treatment of which the repository has no pair. */
  accept?: boolean;
  /** The author of the accepted pairs. The default is git's user.name. */
  author?: string;
  onEvent?: (event: ProposeEvent) => void;
}

interface CandidateName {
  id: string;
  situation: string;
  treatment: Treatment;
}

export type ProposeEvent =
  | { type: 'searching'; treatment: Treatment }
  | ({ type: 'checking' } & CandidateName)
  | ({ type: 'discarded'; reason: string } & CandidateName)
  | { type: 'proposed'; proposal: Proposal }
  | { type: 'accepted'; id: string }
  | { type: 'none'; treatment: Treatment; reason: string };

export interface ProposeResult {
  repo: string;
  /** The best first. The list includes those that were accepted. */
  proposals: Proposal[];
  /** The ids of the new pairs. */
  accepted: string[];
  discarded: (CandidateName & { reason: string })[];
  /** The treatments that have no proposal. */
  missing: { treatment: Treatment; reason: string }[];
}

/** What the searches for one repository's treatments share. */
interface Search {
  dataset: Dataset;
  options: ProposeOptions;
  materials: Materials;
  result: ProposeResult;
  /** The ids of the tasks whose own oracle or reference has failed a check. */
  flawedTasks: Set<string>;
}

/** Makes proposals for a repository, each of which passes every check with no warning. */
export async function proposePairs(
  dataset: Dataset,
  name: string,
  options: ProposeOptions = {},
): Promise<ProposeResult> {
  const repo = loadRepo(dataset, name);
  const taxonomy = loadTaxonomy(dataset);
  refuseStrayStaging(dataset);
  const situations = union(options.situations ?? taxonomy.ids).map((id) => taxonomy.get(id));
  const plans = situations.flatMap((situation) =>
    loadWays(dataset, situation).flatMap((way) =>
      way.tasks.map((kind) => ({ situation, way, kind })),
    ),
  );
  const wanted = options.treatments ?? situations.map(({ treatment }) => treatment);
  const isWholeSet = options.accept && !options.treatments && !options.situations;
  const sandboxes = new Sandboxes(dataset, options);
  sandboxes.requireConsent([repo]);
  const materials = new Materials(dataset, repo, sandboxes);
  const result: ProposeResult = {
    repo: name,
    proposals: [],
    accepted: [],
    discarded: [],
    missing: [],
  };
  const search = { dataset, options, materials, result, flawedTasks: new Set<string>() };

  async function proposeAll(): Promise<void> {
    for (const treatment of treatments.filter((each) => wanted.includes(each))) {
      const isLacking = () => !readHoldings(dataset, name).treatments.has(treatment);
      if (isWholeSet && !isLacking()) continue;
      options.onEvent?.({ type: 'searching', treatment });
      const own = plans.filter(({ situation }) => situation.treatment === treatment);
      const found = await proposeTreatment(search, treatment, own);
      result.proposals.push(...found);
      const [best] = found;
      if (!options.accept || !best) continue;
      const id = withDatasetLock(
        dataset,
        () => isLacking() && acceptProposal(dataset, best.id, { author: options.author }),
      );
      if (!id) continue;
      result.accepted.push(id);
      options.onEvent?.({ type: 'accepted', id });
    }
  }
  // Two searches in one repository would take the same tasks, so the second waits.
  await withLock(privatePath(dataset, 'proposing', name), proposeAll, {
    signal: options.signal,
    onWait: (holder) =>
      options.onNotice?.(`Waiting for ${holder}, which proposes pairs for ${name}`),
  });
  result.proposals.sort((a, b) => b.score - a.score);
  return result;
}

/** A plan from which more tasks can be drawn, or one of its tasks that waits to be checked. */
interface Option {
  plan: Plan;
  score: number;
  match?: Match;
  /** How many tasks have been drawn from the plan. */
  drawn: number;
}

/** These bound the time that is spent on a repository which offers little, for each proposal wanted. */
const maxDiscards = 12;
const maxDraws = 8;
const maxSentences = 4;

/** Returns the treatment's proposals, with the best first. */
async function proposeTreatment(search: Search, treatment: Treatment, plans: Plan[]) {
  const { dataset, options, materials, result, flawedTasks } = search;
  const { repo } = result;
  const { count = 1, onEvent, signal } = options;
  const found = listProposals(dataset, repo).filter(
    (proposal) =>
      proposal.treatment === treatment &&
      (options.situations?.includes(proposal.situation) ?? true) &&
      hasPassed(dataset, proposal),
  );
  for (const proposal of found) onEvent?.({ type: 'proposed', proposal });
  const rejected = listRejected(dataset, repo);
  let holdings = readHoldings(dataset, repo);
  const queue = plans.map((plan): Option => ({ plan, drawn: 0, ...scorePlan(holdings, plan) }));
  const obstacles: string[] = [];
  const flaws: string[] = [];

  /** Lowers the score of the options that have something in common with one that was tried. */
  function demote(points: number, isAlike: (plan: Plan) => boolean): void {
    for (const option of queue) if (isAlike(option.plan)) option.score -= points;
  }
  const isFree = ({ situation }: Plan, { id }: RepoTask) =>
    !holdings.tasks.includes(id) &&
    !flawedTasks.has(id) &&
    !rejected.some((each) => each.task === id && each.situation === situation.id);

  async function drawTask(option: Option): Promise<void> {
    const { plan, score } = option;
    const task = await materials.getTask(plan, option.drawn);
    if (typeof task === 'string') {
      if (!option.drawn) obstacles.push(task);
      return;
    }
    const canTry = isFree(plan, task);
    const match = canTry ? await materials.match(plan, task) : 'its tasks are taken or rejected';
    const isUnfit = typeof match === 'string';
    if (isUnfit) obstacles.push(match);
    const loss = isUnfit
      ? 0
      : scorePlan(holdings, plan).score - scorePlan(holdings, plan, rate(holdings, match)).score;
    if (!isUnfit) queue.push({ ...option, match, score: score - loss });
    const drawn = option.drawn + 1;
    const cost = !canTry ? 0 : isUnfit ? 1.5 : loss + 0.1;
    if (drawn < maxDraws * count + holdings.tasks.length + rejected.length) {
      queue.push({ plan, drawn, score: score - cost });
    }
  }

  while (found.length < count && flaws.length < maxDiscards * count) {
    signal?.throwIfAborted();
    const option = queue.sort((a, b) => b.score - a.score).shift();
    if (!option) break;
    const { plan, match } = option;
    if (!match) await drawTask(option);
    if (!match || !isFree(plan, match.task)) continue;

    const outcome = await tryMatch(search, match);
    if ('repo' in outcome) {
      found.push(outcome);
      holdings = readHoldings(dataset, repo);
      demote(3, ({ situation }) => situation === plan.situation);
    } else {
      flaws.push(outcome.id);
      const isTasksFault = taskChecks.test(outcome.id) && !plan.way.oracle && !plan.way.reference;
      if (isTasksFault) flawedTasks.add(match.task.id);
      else demote(1, ({ way }) => way === plan.way);
      demote(1, ({ way, kind }) => kind === plan.kind && (isTasksFault || way === plan.way));
    }
  }
  if (!found.length) {
    const reason = plans.length
      ? explainNone(obstacles, flaws)
      : `none of the situations has a file in templates/staging/${treatment}/`;
    result.missing.push({ treatment, reason });
    onEvent?.({ type: 'none', treatment, reason });
  }
  return found.sort((a, b) => b.score - a.score);
}

/** These judge the task's own oracle and reference, whatever situation the task is joined to. */
const taskChecks = /^(oracle-(?!neutral)|reference-minimal|read-only)/;

/** These may pass with another sentence. */
const sentenceChecks = /^(statement-only|evidence-relevant|no-(demand|paraphrase|giveaway))$/;

/** A proposal that has waited while its repository changed has lost its standing. */
function hasPassed(dataset: Dataset, { id }: Proposal): boolean {
  const pair = collectProblems([], () => loadProposal(dataset, id));
  return pair !== undefined && readCheckOutcome(pair) === 'passed';
}

const listFittingSentences = (holdings: Holdings, match: Match) =>
  sortSentences(holdings, match.way).filter((sentence) => writeCandidate({ ...match, sentence }));

const rate = (holdings: Holdings, match: Match) => ({
  route: match.route,
  uses: listFittingSentences(holdings, match)[0]?.uses,
});

function explainNone(obstacles: string[], flaws: string[]): string {
  const checks = [...countOccurrences(flaws)].map(([id, count]) => `${id} (${count})`);
  const failed = `${plural(flaws.length, 'candidate')} did not pass ${checks.join(', ')}`;
  return [...(flaws.length ? [failed] : []), ...union(obstacles).filter(Boolean).slice(0, 8)].join(
    '; ',
  );
}

type Flaw = Pick<CheckResult, 'id' | 'message'>;

/** Checks a match with the sentences that fit it, and saves the first version that has no flaw. */
async function tryMatch(search: Search, match: Match): Promise<Proposal | Flaw> {
  const { dataset, options, materials, result } = search;
  const { situation, task, kind } = match;
  const failed: string[] = [];
  for (;;) {
    const holdings = readHoldings(dataset, result.repo);
    const sentences = listFittingSentences(holdings, match).filter(
      ({ plus }) => !failed.includes(plus),
    );
    const [sentence] = sentences;
    const ingredients: Ingredients = { ...match, sentence };
    const id = findFreeId(dataset, `${result.repo}/${task.id}`);
    const name = { id, situation: situation.id, treatment: situation.treatment };
    options.onEvent?.({ type: 'checking', ...name });
    const files: Entry[] = writeCandidate(ingredients) ?? [];
    const problems: Problem[] = [];
    const pair = collectProblems(problems, () => toPair(dataset, id, files));
    const flaw = pair
      ? await findFirstFlaw(pair, materials.sandboxes, options)
      : { id: 'schema', message: problems.map(formatProblem).join('\n') };

    if (flaw) {
      const discarded = { ...name, reason: `${flaw.id}: ${flaw.message}` };
      result.discarded.push(discarded);
      options.onEvent?.({ type: 'discarded', ...discarded });
      const hasAnother = sentences.length > 1 && failed.length + 1 < maxSentences;
      if (!sentence || !hasAnother || !sentenceChecks.test(flaw.id)) return flaw;
      failed.push(sentence.plus);
    } else if (pair) {
      const proposal = {
        ...name,
        repo: result.repo,
        instruction: pair.instruction.plus,
        sentence: sentence && readSentence(pair),
        fact: pair.spec.evidence.fact,
        task: task.id,
        kind,
        ...scorePlan(holdings, match, { route: match.route, uses: sentence?.uses }),
      };
      // Another command may have taken the sentence or the name meanwhile. The trials are cached, so
      // checking the pair again with another one is cheap.
      const isSaved = withDatasetLock(dataset, () => {
        const uses = sentence && countUses(readHoldings(dataset, result.repo), sentence.plus);
        if (uses !== sentence?.uses || findFreeId(dataset, id) !== id) return false;
        saveProposal(dataset, proposal, files);
        return true;
      });
      if (!isSaved) continue;
      options.onEvent?.({ type: 'proposed', proposal });
      return proposal;
    }
  }
}
