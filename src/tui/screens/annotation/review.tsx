// The screens that list the pairs waiting for a reviewer, and take the reviewer through one pair.

import { useMemo, useState } from 'react';
import { comparePair } from '../../../authoring/inspect.js';
import { checkPairs, type PairReport } from '../../../checks/check-pairs.js';
import { loadPair } from '../../../dataset/pair/pair.js';
import type { Review } from '../../../dataset/schemas/pair.js';
import { plural } from '../../../platform/text.js';
import { listPairsToReview } from '../../../review/approvals.js';
import { questionsFor } from '../../../review/questions.js';
import { listScripts } from '../../../review/scripts.js';
import {
  openReviewDraft,
  readReviewDraft,
  refuseAuthor,
  submitReview,
  type ReviewDraft,
} from '../../../review/submit.js';
import { describePair, summarisePair } from '../../../status/pairs.js';
import { marks } from '../../../views/blocks.js';
import { isWorthReading, renderChecksForReview } from '../../../views/checks.js';
import { restyle } from '../../../views/layout.js';
import { renderCard, renderPairDetails, renderStanding } from '../../../views/pair.js';
import { renderScripts } from '../../../views/review.js';
import { styled, toPlainText, type Line, type Span } from '../../../views/spans.js';
import { renderVariantComparison } from '../../../views/variants.js';
import { Split, TextPanel, useIsWide } from '../../components/layout.js';
import { openPage, Screen } from '../../components/screen.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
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

function summariseChecks(report: PairReport | undefined): Span[] {
  if (!report) return [styled('dim', 'checking…')];
  const warnings = report.checks.filter(({ status, waived }) => status === 'warn' || waived).length;
  const noteCount = report.checks.filter(({ note }) => note).length;
  const notes = styled('dim', noteCount ? `; ${plural(noteCount, 'note')}` : '');
  if (!report.passed) return [styled('red', 'the checks do not pass'), notes];
  if (warnings) return [styled('yellow', `checks pass, with ${warnings} to read`), notes];
  return [styled('green', 'all checks pass'), notes];
}

function renderAnswer(isYes: boolean | undefined): Span {
  if (isYes === undefined) return styled('dim', '○');
  return isYes ? marks.pass : marks.fail;
}

/** Asks the questions one at a time, and then for the decision. Other reviews never show. */
function PairReview({ id }: { id: string }) {
  const studio = useStudio();
  const dataset = useDataset();
  const isWide = useIsWide();
  const reviewer = studio.user;
  const pair = useMemo(() => loadPair(dataset, id), [id]);
  refuseAuthor(pair, reviewer);
  const questions = questionsFor(pair.situation.treatment);
  const [draft, setDraft] = useState(() => readReviewDraft(dataset, pair, reviewer));
  const questionIds = questions.map((each) => each.id);
  const cursor = useQueueCursor(questionIds, Object.keys(draft.answers));
  const question = questions[cursor.index];
  const comparison = useTask('laying out the variants', (job) => comparePair(dataset, id, job), []);
  const checked = useTask(
    'running the checks',
    (job) => checkPairs(dataset, { ...job, pairs: [id] }),
    [],
  );
  const report = checked.value?.pairs[0];

  // Only a wide terminal has room to list the checks that simply passed.
  const passed = report?.checks.filter((result) => isWide && !isWorthReading(result)) ?? [];
  const checkLines: Line[] = report
    ? [
        ...renderChecksForReview(report),
        ...passed.map((result) => ['  ', marks.pass, ` ${result.id}`]),
      ]
    : checked.status;
  const checks = checkLines.length ? [styled('bold', 'Checks'), ...checkLines] : [];
  const showsCard = question?.id === 'card';
  const scroll = useScroll(question ? showsCard : 'decision');

  function renderMaterial(width: number): Line[] {
    const difference = comparison.value
      ? renderVariantComparison(comparison.value, width)
      : comparison.status;
    const material: Line[] = showsCard
      ? [
          [styled('bold', 'The fact  '), pair.spec.evidence.fact],
          ...renderCard(pair.card, pair.variants),
        ]
      : [[styled('bold', 'The risk  '), pair.spec.risk], ...difference];
    if (isWide || !checks.length) return material;
    // On a small screen the checks are out of view, so they come first when the decision is made.
    return question ? [...material, '', ...checks] : [...checks, '', ...material];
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
  const advice = canApprove
    ? 'Every answer is yes. Press a to approve.'
    : 'Not every answer is yes. Press c to ask for changes.';
  const lines = [
    [...progress, '  ', ...summariseChecks(report)],
    ...(question
      ? [styled('bold', question.text), styled('dim', question.help)]
      : [styled('bold', advice)]),
    ...(isWide ? ['', ...checks] : []),
  ];
  return (
    <Screen title={`Review ${id}`} keys={keys}>
      <Split width={46} height={7}>
        <TextPanel title={question ? `Question ${cursor.position}` : 'Decision'} lines={lines} />
        <ScrollView
          scroll={scroll}
          title={`${pair.situation.name}${pair.spec.drafted_by ? ', model-drafted' : ''}`}
          lines={renderMaterial}
        />
      </Split>
    </Screen>
  );
}
