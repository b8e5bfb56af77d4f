import { whoAmI } from '../../authoring/identity.js';
import { listPairs } from '../../authoring/inventory.js';
import { describePair } from '../../authoring/pair-details.js';
import { openDataset } from '../../dataset/dataset.js';
import { InputError } from '../../dataset/errors.js';
import { loadPair } from '../../dataset/pair.js';
import { selectPair, selectPairs } from '../../dataset/selection.js';
import { submitReview } from '../../review/pair-review.js';
import { questionsFor } from '../../review/questions.js';
import { reviewQueue } from '../../review/queue.js';
import { styled } from '../../tui/spans.js';
import { standingSpan } from '../../tui/views/pair.js';
import { table } from '../../tui/views/table.js';
import { exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

interface Flags extends ExecutionFlags {
  as?: string;
  model?: boolean;
  list?: boolean;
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
    reviewer: whoAmI(options.as, dataset.root),
    kind: options.model ? 'model' : 'person',
    content_hash: options.hash ?? pair.hash,
    answers: Object.fromEntries([...given(options.yes, true), ...given(options.no, false)]),
    decision: options.approve ? 'approve' : 'request-changes',
    comment: options.requestChanges,
  });
  const now = describePair(dataset, pair.id);
  const { accepted, approvals } = now;
  terminal.result({ id: pair.id, file, accepted, approvals }, () => [
    [`Saved ${file}. ${pair.id}: `, standingSpan(now)],
  ]);
  return exitStatus.fine;
}

function list({ args, options, folder, terminal }: Invocation<Flags>): number {
  const dataset = openDataset(folder);
  const reviewer = whoAmI(options.as, dataset.root);
  const queue = reviewQueue(listPairs(dataset, args), reviewer);
  const pairs = queue.map((pair) => ({
    ...pair,
    questions: pair.treatment ? questionsFor(pair.treatment) : [],
  }));
  const [first] = pairs;
  terminal.result({ reviewer, pairs }, () =>
    first
      ? [
          ...table(
            [`waiting for ${reviewer}`, ''],
            pairs.map((pair) => [pair.id, standingSpan(pair)]),
          ),
          '',
          ...table(
            [`questions on ${first.id}`, ''],
            first.questions.map(({ id, text }) => [styled('cyan', id), text]),
          ),
        ]
      : [`Nothing is waiting for ${reviewer}.`],
  );
  return exitStatus.fine;
}

export default async function review(invocation: Invocation<Flags>) {
  const { args, options, folder, terminal } = invocation;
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
    import('../../tui/screens/review-queue.js'),
  ]);
  return studio(invocation, (opened) => openReviews(opened, args.length ? only : undefined));
}
