import { compareFurtherVariants } from '../../authoring/inspect.js';
import { readCheckResults } from '../../checks/standing.js';
import type { Dataset } from '../../dataset/dataset.js';
import { listWrittenVariants } from '../../dataset/pair/view.js';
import { loadPair, tryLoadPair, type Pair } from '../../dataset/pair/pair.js';
import { selectPair, selectPairs } from '../../dataset/pair/selection.js';
import { InputError } from '../../platform/errors.js';
import {
  alreadyReviewed,
  explainNotWaiting,
  isReviewedByModel,
  listPairsToReview,
} from '../../review/approvals.js';
import { listPairQuestions } from '../../review/questions.js';
import { listScripts } from '../../review/scripts.js';
import { submitReview } from '../../review/submit.js';
import {
  describeFurther,
  describePair,
  summarisePair,
  type PairSummary,
} from '../../status/pairs.js';
import { listWeakPoints } from '../../status/weak-points.js';
import { renderWarning } from '../../views/blocks.js';
import { renderFurtherComparison, renderFurtherVariant } from '../../views/further.js';
import { renderStanding } from '../../views/pair.js';
import { renderWeakPoints } from '../../views/review-pages.js';
import { renderReviewQueue, renderScripts } from '../../views/review.js';
import { annotatorFlags, identifyAnnotator, listFlag, shouldOpenScreen } from '../annotating.js';
import {
  argument,
  defineCommand,
  flag,
  repeatableFlag,
  type CommandResult,
  type Values,
} from '../command.js';
import { sandboxFlag } from '../flags.js';
import { runStudio } from './start.js';

const reviewFlags = {
  ...annotatorFlags('reviewer', 'review'),
  list: listFlag("the queue, and its first pair's weak points and questions"),
  scripts: flag('--scripts', 'print what checking them would execute, and run nothing', {
    conflicts: ['--list', '--yes', '--no', '--approve', '--request-changes'],
  }),
  yes: repeatableFlag('--yes <ids>', 'the questions answered yes, or "all"'),
  no: repeatableFlag('--no <ids>', 'the questions answered no'),
  approve: flag('--approve', 'approve it', { conflicts: ['--request-changes'] }),
  requestChanges: flag('--request-changes <comment>', 'ask for changes'),
  hash: flag('--hash <hash>', 'the content hash that was reviewed; any other is refused'),
  sandbox: sandboxFlag,
};

type ReviewOptions = Values<typeof reviewFlags>;

export const reviewCommand = defineCommand({
  name: 'review',
  description: 'review pairs, full-screen or by flags',
  args: { patterns: argument('[pair...]', 'ids or globs (default: all that wait for you)') },
  flags: reviewFlags,
  async run(invocation) {
    const { args, options, dataset } = invocation;
    if (options.approve || options.requestChanges !== undefined) {
      return saveReview(dataset, args.patterns, options);
    }
    if (options.yes ?? options.no) {
      const hint = 'Add --approve or --request-changes.';
      throw new InputError({ message: 'answers need a decision', hint });
    }
    const ids = selectPairs(dataset, args.patterns);
    if (options.scripts) return showScripts(dataset, ids);
    if (!shouldOpenScreen(invocation))
      return listQueue(dataset, ids, { ...options, ...invocation.progress });
    const { openReviews } = await import('../../tui/screens/annotation/review.js');
    const only = args.patterns.length ? ids : undefined;
    return runStudio(invocation, (studio) => openReviews(studio, only));
  },
});

function saveReview(dataset: Dataset, patterns: string[], options: ReviewOptions): CommandResult {
  const [pattern] = patterns;
  if (pattern === undefined || patterns.length > 1) {
    throw new InputError({ message: 'a decision is about one pair', hint: 'Name it.' });
  }
  const pair = loadPair(dataset, selectPair(dataset, pattern));
  const allQuestions = listPairQuestions(pair).map(({ id }) => id);
  const toAnswers = (lists: string[] = [], answer: boolean) =>
    lists
      .flatMap((list) => (list === 'all' ? allQuestions : list.split(',')))
      .map((question) => [question, answer] as const);
  const { file } = submitReview(dataset, pair.id, {
    ...identifyAnnotator(options, dataset),
    content_hash: options.hash ?? pair.hash,
    answers: Object.fromEntries([...toAnswers(options.yes, true), ...toAnswers(options.no, false)]),
    decision: options.approve ? 'approve' : 'request-changes',
    comment: options.requestChanges,
  });

  const details = describePair(dataset, pair.id);
  return {
    data: { id: pair.id, file, accepted: details.accepted, approvals: details.approvals },
    render: () => [
      [`Saved ${file}. ${pair.id}: `, renderStanding(details)],
      options.model && "It is a model's review, so it is not one of the two that accept a pair.",
      options.approve &&
        details.checks !== 'passed' &&
        'It must pass `paranoia check` with no unwaived warning too, and any change to it voids this review.',
    ],
  };
}

/** Only a pair that has been checked here is laid out, so that listing never runs a stranger's scripts. */
async function showFurtherVariants(dataset: Dataset, pair: Pair, options: ReviewOptions) {
  const width = process.stdout.columns || 120;
  const parts = readCheckResults(pair)?.every(({ status }) => status !== 'fail')
    ? (await compareFurtherVariants(dataset, pair.id, options)).map((each) =>
        renderFurtherComparison(each, width),
      )
    : listWrittenVariants(pair).map(describeFurther).map(renderFurtherVariant);
  return parts.flatMap((lines, index) => (index ? ['', ...lines] : lines));
}

async function listQueue(
  dataset: Dataset,
  ids: string[],
  options: ReviewOptions,
): Promise<CommandResult> {
  const { reviewer } = identifyAnnotator(options, dataset);
  const waiting: PairSummary[] = [];
  const leftOut: { pair: string; reason: string }[] = [];
  for (const id of ids) {
    const loaded = tryLoadPair(dataset, id);
    const summary = summarisePair(loaded);
    const isDone = options.model && loaded.pair && isReviewedByModel(loaded.pair, reviewer);
    const reason = isDone ? alreadyReviewed : explainNotWaiting(summary, reviewer);
    if (reason) leftOut.push({ pair: id, reason });
    else waiting.push(summary);
  }
  const listed = listPairsToReview(waiting, reviewer).map((summary) => {
    const pair = loadPair(dataset, summary.id);
    return { summary, pair, points: listWeakPoints(pair) };
  });
  const pairs = listed.map(({ summary, pair, points }) => ({
    ...summary,
    questions: listPairQuestions(pair),
    weak_points: points,
  }));
  const queue = { reviewer, pairs, left_out: leftOut };
  const [first] = listed;
  const further = first ? await showFurtherVariants(dataset, first.pair, options) : [];
  const weakPoints = first ? renderWeakPoints(first.pair, first.points, further) : [];
  return { data: queue, render: () => renderReviewQueue(queue, weakPoints, options) };
}

function showScripts(dataset: Dataset, ids: string[]): CommandResult {
  const loaded = ids.map((id) => tryLoadPair(dataset, id));
  const scripts = listScripts(loaded.map(({ pair }) => pair).filter((pair) => pair !== undefined));
  const unread = loaded.filter(({ pair }) => !pair).map(({ id }) => id);
  return {
    data: { scripts, unread },
    render: () => [
      ...renderScripts(scripts),
      ...unread.map((id) => renderWarning(`${id} does not load, so its scripts are not shown.`)),
      'Nothing was run. These scripts can also run the code of the repository and of the patches.',
    ],
  };
}
