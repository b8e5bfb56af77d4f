import { openDataset } from '../../dataset/dataset.js';
import { loadPair, tryLoadPair } from '../../dataset/pair/pair.js';
import { selectPair, selectPairs } from '../../dataset/pair/selection.js';
import { InputError } from '../../platform/errors.js';
import { findUserName } from '../../platform/git.js';
import {
  alreadyReviewed,
  explainNotWaiting,
  isReviewedByModel,
  listPairsToReview,
} from '../../review/approvals.js';
import { questionsFor } from '../../review/questions.js';
import { listScripts } from '../../review/scripts.js';
import { submitReview } from '../../review/submit.js';
import { describePair, summarisePair } from '../../status/pairs.js';
import { marks } from '../../views/blocks.js';
import { renderStanding } from '../../views/pair.js';
import { renderReviewQueue, renderScripts } from '../../views/review.js';
import type { Line } from '../../views/spans.js';
import { exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

interface Flags extends ExecutionFlags {
  as?: string;
  model?: boolean;
  list?: boolean;
  scripts?: boolean;
  yes?: string[];
  no?: string[];
  approve?: boolean;
  requestChanges?: string;
  hash?: string;
}

function submit({ args, options, folder, terminal }: Invocation<Flags>): number {
  const [name, ...more] = args;
  if (name === undefined || more.length)
    throw new InputError({ message: 'a decision is about one pair', hint: 'Name it.' });
  const dataset = openDataset(folder);
  const pair = loadPair(dataset, selectPair(dataset, name));
  const all = questionsFor(pair.situation.treatment).map(({ id }) => id);
  const given = (ids: string[] = [], answer: boolean) =>
    ids
      .flatMap((list) => (list === 'all' ? all : list.split(',')))
      .map((id) => [id, answer] as const);
  const { file } = submitReview(dataset, pair.id, {
    reviewer: findUserName(options.as, dataset.root),
    kind: options.model ? 'model' : 'person',
    content_hash: options.hash ?? pair.hash,
    answers: Object.fromEntries([...given(options.yes, true), ...given(options.no, false)]),
    decision: options.approve ? 'approve' : 'request-changes',
    comment: options.requestChanges,
  });
  const now = describePair(dataset, pair.id);
  const { accepted, approvals } = now;
  terminal.result({ id: pair.id, file, accepted, approvals }, () => [
    [`Saved ${file}. ${pair.id}: `, renderStanding(now)],
    ...(options.model
      ? ["It is a model's review, so it is not one of the two that accept a pair."]
      : []),
    ...(options.approve && now.checks !== 'passed'
      ? [`It must pass \`paranoia check\` too, and any change to it voids this review.`]
      : []),
  ]);
  return exitStatus.fine;
}

function list({ args, options, folder, terminal }: Invocation<Flags>): number {
  const dataset = openDataset(folder);
  const reviewer = findUserName(options.as, dataset.root);
  const all = selectPairs(dataset, args).map((id) => {
    const loaded = tryLoadPair(dataset, id);
    const summary = summarisePair(loaded);
    const isDone = options.model && loaded.pair && isReviewedByModel(loaded.pair, reviewer);
    return { summary, reason: isDone ? alreadyReviewed : explainNotWaiting(summary, reviewer) };
  });
  const open = all.flatMap(({ summary, reason }) => (reason ? [] : summary));
  const pairs = listPairsToReview(open, reviewer).map((pair) => ({
    ...pair,
    questions: pair.treatment ? questionsFor(pair.treatment) : [],
  }));
  const others = all.flatMap(({ summary, reason }) => (reason ? { pair: summary.id, reason } : []));
  const queue = { reviewer, pairs, left_out: others };
  terminal.result(queue, () => renderReviewQueue(queue, { model: options.model }));
  return exitStatus.fine;
}

function showScripts({ args, folder, terminal }: Invocation<Flags>): number {
  const dataset = openDataset(folder);
  const loaded = selectPairs(dataset, args).map((id) => tryLoadPair(dataset, id));
  const scripts = listScripts(loaded.flatMap(({ pair }) => pair ?? []));
  const unread = loaded.flatMap(({ id, pair }) => (pair ? [] : id));
  terminal.result({ scripts, unread }, () => [
    ...renderScripts(scripts),
    ...unread.map((id): Line => [
      marks.warn,
      ` ${id} does not load, so its scripts are not shown.`,
    ]),
    'Nothing was run. These scripts can also run the code of the repository and of the patches.',
  ]);
  return exitStatus.fine;
}

export default async function review(invocation: Invocation<Flags>) {
  const { args, options, folder, terminal } = invocation;
  if (options.scripts) return showScripts(invocation);
  if (options.approve ?? options.requestChanges !== undefined) return submit(invocation);
  if (options.yes ?? options.no)
    throw new InputError({
      message: 'answers need a decision',
      hint: 'Add --approve or --request-changes.',
    });
  if (options.list || options.model || !terminal.isInteractive) return list(invocation);
  const only = selectPairs(openDataset(folder), args);
  const [{ default: studio }, { openReviews }] = await Promise.all([
    import('./studio.js'),
    import('../../tui/screens/annotation/review.js'),
  ]);
  return studio(invocation, (opened) => openReviews(opened, args.length ? only : undefined));
}
