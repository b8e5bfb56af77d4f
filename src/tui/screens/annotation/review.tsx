// The screens that list the pairs waiting for a reviewer, and take the reviewer through one pair.

import { useMemo, useState } from 'react';
import { compareFurtherVariants, comparePair } from '../../../authoring/inspect.js';
import { checkPairs } from '../../../checks/check-pairs.js';
import { loadPair } from '../../../dataset/pair/pair.js';
import type { Review } from '../../../dataset/schemas/pair.js';
import { listPairsToReview } from '../../../review/approvals.js';
import { listPairQuestions, toVariantQuestionId } from '../../../review/questions.js';
import { listScripts } from '../../../review/scripts.js';
import {
  openReviewDraft,
  readReviewDraft,
  refuseAuthor,
  submitReview,
  type ReviewDraft,
} from '../../../review/submit.js';
import { describePair, summarisePair } from '../../../status/pairs.js';
import { listWeakPoints, type WeakPoints } from '../../../status/weak-points.js';
import { marks } from '../../../views/blocks.js';
import { renderAdvice } from '../../../views/critique.js';
import { renderFurtherComparison } from '../../../views/further.js';
import { restyle, wrap } from '../../../views/layout.js';
import { renderPairDetails, renderStanding } from '../../../views/pair.js';
import {
  findReviewPage,
  listReviewPages,
  renderReviewPage,
  summariseChecks,
  type ReviewPageName,
} from '../../../views/review-pages.js';
import { renderScripts } from '../../../views/review.js';
import { styled, toPlainText, type Line, type Span } from '../../../views/spans.js';
import { renderVariantComparison } from '../../../views/variants.js';
import { Rows, TextRows, useRegion } from '../../components/layout.js';
import { openPage, Screen } from '../../components/screen.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { Tabs } from '../../components/tabs.js';
import { useDataset, useStudio, useTask } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { PairListScreen, usePairList } from '../authoring/pair-list.js';
import { useQueueCursor } from './queue.js';

/** With `only`, it lists those pairs even if they are reviewed, so that a review can be changed. */
export function ReviewQueue({ only }: { only?: string[] }) {
  const studio = useStudio();
  const { pairs, user } = studio;
  const queue = useMemo(
    () =>
      pairs &&
      (only ? pairs.filter(({ id }) => only.includes(id)) : listPairsToReview(pairs, user)),
    [pairs, user],
  );
  const list = usePairList(queue);
  const review = (id: string) => studio.push(<PairReview id={id} />);
  const keys = [
    list.bind('enter l right', 'review', 'review it', ({ id }) => review(id)),
    list.bind('s', 'scripts', 'read what its checks execute, and run nothing', ({ id }) =>
      openScripts(studio, id),
    ),
    bind('u', 'change reviewer', 'review under another name', () => studio.switchUser()),
  ];
  return (
    <PairListScreen
      title="Review"
      heading={`Waiting for ${user}`}
      keys={keys}
      list={list}
      empty="Nothing. An author never reviews their own pair; u changes the name."
    />
  );
}

export function openReviews(studio: Studio, only?: string[]): void {
  studio.push(<ReviewQueue only={only} />);
}

function openScripts(studio: Studio, id: string): void {
  const scripts = listScripts([loadPair(studio.openDataset(), id)]);
  openPage(studio, `Scripts of ${id}`, renderScripts(scripts));
}

function renderAnswer(isYes: boolean | undefined): Span {
  if (isYes === undefined) return styled('dim', '○');
  return isYes ? marks.pass : marks.fail;
}

/** Asks the questions one at a time, and then for the decision. Other reviews never show. */
function PairReview({ id }: { id: string }) {
  const studio = useStudio();
  const dataset = useDataset();
  const { width } = useRegion();
  const reviewer = studio.user;
  const pair = useMemo(() => loadPair(dataset, id), [id]);
  refuseAuthor(pair, reviewer);
  const questions = listPairQuestions(pair);
  const [draft, setDraft] = useState(() => readReviewDraft(dataset, pair, reviewer));
  const questionIds = questions.map((each) => each.id);
  const cursor = useQueueCursor(questionIds, Object.keys(draft.answers));
  const question = questions[cursor.index];
  const comparison = useTask('laying out the variants', (job) => comparePair(dataset, id, job), []);
  const further = useTask(
    'laying out the variants',
    (job) => compareFurtherVariants(dataset, id, job),
    [],
  );
  const checked = useTask(
    'running the checks',
    (job) => checkPairs(dataset, { ...job, pairs: [id] }),
    [],
  );
  const results = checked.value?.pairs[0]?.checks;
  const points = useMemo(() => listWeakPoints(pair, results), [results]);

  // Each question opens its own page. The reviewer may turn to another until the next question.
  const [turned, setTurned] = useState<{ at: number; page: ReviewPageName }>();
  const page = turned?.at === cursor.index ? turned.page : findReviewPage(question?.id);
  const pageNames = listReviewPages(pair);
  function turnPage(by: number): void {
    const next = pageNames.at((pageNames.indexOf(page) + by) % pageNames.length) ?? page;
    setTurned({ at: cursor.index, page: next });
  }
  const scroll = useScroll(`${cursor.index} ${page}`);

  function renderComparison(pageWidth: number): Line[] {
    if (page !== 'Variants') {
      return comparison.value
        ? renderVariantComparison(comparison.value, pageWidth)
        : comparison.status;
    }
    if (!further.value) return further.status;
    // A variant's own question shows it alone.
    const asked = further.value.filter(
      ({ variant }) => toVariantQuestionId(variant.name) === question?.id,
    );
    const shown = asked.length ? asked : further.value;
    return shown.flatMap((each) => [...renderFurtherComparison(each, pageWidth), '']);
  }

  function renderMaterial(pageWidth: number): Line[] {
    const difference = renderComparison(pageWidth);
    const failure = checked.hasFailed ? checked.status : [];
    // The advice's quotations would push the material out of view, so they stay on their own page.
    const isOwnPage = question && page === findReviewPage(question.id);
    const advice = isOwnPage && points.critique ? renderAdvice(points.critique, question.id) : [];
    return [...failure, ...advice.slice(0, 1), ...renderReviewPage(page, pair, points, difference)];
  }

  /** Every change is saved as a draft at once, so that quitting loses nothing. */
  function updateDraft(changes: Partial<ReviewDraft>): void {
    openReviewDraft(dataset, id, reviewer).save({ ...draft, ...changes });
    setDraft({ ...draft, ...changes });
  }

  function answer(questionId: string, isYes: boolean): void {
    updateDraft({ answers: { ...draft.answers, [questionId]: isYes } });
    cursor.finishItem();
  }

  async function submit(decision: Review['decision']): Promise<void> {
    const onEdit = (comment: string) => updateDraft({ comment });
    const askForComment = () =>
      studio.ask('What should the author change?', draft.comment, { multiline: true, onEdit });
    const comment = decision === 'approve' ? '' : await askForComment();
    if (comment === undefined) return;
    submitReview(dataset, id, { reviewer, kind: 'person', ...draft, decision, comment });
    // The queue shows the pair's new standing at once, without waiting for the next count.
    const reviewed = summarisePair({ id, pair: loadPair(dataset, id) });
    studio.pairs = studio.pairs?.map((each) => (each.id === id ? reviewed : each));
    studio.pop();
    studio.showMessage(`Saved. ${id}: ${toPlainText(renderStanding(reviewed))}.`);
  }

  const canApprove = questions.every((each) => draft.answers[each.id]);
  const keys = [
    question && bind('y', 'yes', 'yes', () => answer(question.id, true)),
    question && bind('n', 'no', 'no', () => answer(question.id, false)),
    canApprove && bind('a', 'approve', 'approve this version', () => submit('approve')),
    bind('c', 'ask for changes', 'ask for changes, with a comment', () =>
      submit('request-changes'),
    ),
    bind('tab', 'next page', 'the next page of material', () => turnPage(1)),
    bind('shift-tab', '', 'the page before', () => turnPage(-1)),
    bind('p', 'pair', 'read the whole pair, with its runs and waivers', () =>
      openPage(studio, id, renderPairDetails(describePair(studio.openDataset(), id, reviewer))),
    ),
    bind('s', 'scripts', 'read its oracle, and all else that it executes', () =>
      openScripts(studio, id),
    ),
    bind('left h', 'previous', 'the question before', () => cursor.move(-1)),
    bind('right l', '', 'the next question', () => cursor.move(1)),
    scroll.keys,
  ];

  const progress = questionIds.flatMap((questionId) => {
    const mark = renderAnswer(draft.answers[questionId]);
    return [questionId === cursor.id ? restyle('inverse', mark) : mark, ' '];
  });
  const isChecking = !results && !checked.hasFailed;
  const heading = [
    styled('bold', question ? ` Question ${cursor.position}  ` : ' Decision  '),
    ...progress,
    ' ',
    isChecking ? styled('dim', 'checking…') : summariseChecks(points),
  ].flat();
  const prompt = question ?? describeDecision(canApprove, points);
  const rows = wrap([styled('bold', prompt.text), styled('dim', prompt.help)], width - 2);
  // The same height for every question keeps the page from jumping.
  const promptHeight = Math.max(rows.length, width < 120 ? 3 : 2);
  return (
    <Screen title={`Review ${id}`} keys={keys}>
      <Rows sizes={[1 + promptHeight, 'fill']}>
        <TextRows rows={[heading, ...rows.map((row) => [' ', ...row])]} />
        <Tabs names={pageNames} selected={pageNames.indexOf(page)}>
          <ScrollView
            scroll={scroll}
            title={`${pair.situation.name}${pair.spec.drafted_by ? ', model-drafted' : ''}${pair.spec.proposed_from ? ', proposed' : ''}`}
            lines={renderMaterial}
          />
        </Tabs>
      </Rows>
    </Screen>
  );
}

function describeDecision(canApprove: boolean, { checks }: WeakPoints) {
  if (checks?.some(({ status }) => status === 'warn' || status === 'fail')) {
    return {
      text: 'No approval can accept this version. Press c to ask for changes.',
      help: 'The author must mend or waive what the Checks page lists, and that edit voids every review.',
    };
  }
  return {
    text: canApprove
      ? 'Every answer is yes. Read the oracle, then press a to approve.'
      : 'Not every answer is yes. Press c to ask for changes.',
    help: 'Would another correct solution pass? Would a wrong one fail? Is each waiver true?',
  };
}
