import { useMemo, useState } from 'react';
import { comparePair } from '../../authoring/inspect.js';
import { checkPairs } from '../../checks/check-pairs.js';
import { loadPair } from '../../dataset/pair/pair.js';
import type { Review as Verdict } from '../../dataset/schemas/pair.js';
import { plural } from '../../platform/text.js';
import { questionsFor } from '../../review/questions.js';
import {
  readReviewDraft,
  refuseAuthor,
  saveReviewDraft,
  submitReview,
  type ReviewDraft,
} from '../../review/submit.js';
import { describePair } from '../../status/pairs.js';
import { marks } from '../../views/blocks.js';
import { isWorthReading, renderChecksForReview } from '../../views/checks.js';
import { inner, panel, split, wrap } from '../../views/layout.js';
import { renderCard, renderStanding } from '../../views/pair.js';
import { styled, toPlainText, type Line } from '../../views/spans.js';
import { renderVariantComparison } from '../../views/variants.js';
import { bind, clamp } from '../bindings.js';
import { Frame } from '../frame.js';
import { useDataset } from '../hooks/use-dataset.js';
import { useScroll } from '../hooks/use-scroll.js';
import { useTask } from '../hooks/use-task.js';
import { useSize, useStudio } from '../studio.js';
import { readScripts, readWholePair } from './review-reading.js';

/** The questions one at a time, beside the difference, the checks and the card. No other review shows. */
export function Review({ id }: { id: string }) {
  const studio = useStudio();
  const dataset = useDataset();
  const reviewer = studio.user;
  const pair = useMemo(() => loadPair(dataset, id), [id]);
  refuseAuthor(pair, reviewer);
  const questions = questionsFor(pair.situation.treatment);
  const [notes, setNotes] = useState(() => readReviewDraft(dataset, pair, reviewer));
  const [at, setAt] = useState(
    () => questions.filter((question) => question.id in notes.answers).length,
  );
  const question = questions[at];
  const comparison = useTask('laying out the variants', (job) => comparePair(dataset, id, job), []);
  const checked = useTask(
    'running the checks',
    (job) => checkPairs(dataset, { ...job, pairs: [id] }),
    [],
  );
  const report = checked.value?.pairs[0];

  const { a, b, join, isWide } = split(useSize(), { width: 56, height: 7 });
  const results = useMemo((): Line[] => {
    if (!report) return checked.pending;
    const clean = report.checks.filter((result) => isWide && !isWorthReading(result));
    return [
      ...renderChecksForReview(report),
      ...clean.map((result) => ['  ', marks.pass, ` ${result.id}`]),
    ];
  }, [report, checked.pending, isWide]);
  const view = question ? (question.id === 'card' ? 'card' : 'difference') : 'decision';
  const material = useMemo((): Line[] => {
    const shown: Line[] =
      view === 'card'
        ? [[styled('bold', 'The fact  '), pair.spec.evidence.fact], ...renderCard(pair.card)]
        : [
            [styled('bold', 'The risk  '), pair.spec.risk],
            ...(comparison.value
              ? renderVariantComparison(comparison.value, inner(b).width)
              : comparison.pending),
          ];
    if (isWide || !results.length) return shown;
    const checks = [styled('bold', 'Checks'), ...results];
    // On a small screen they lie below the fold, so they come first where the decision is made.
    return view === 'decision' ? [...checks, '', ...shown] : [...shown, '', ...checks];
  }, [comparison.value, comparison.pending, results, view, b.width]);
  const text = useScroll(material, b, view);

  function keep(changes: Partial<ReviewDraft>): void {
    saveReviewDraft(dataset, id, reviewer, { ...notes, ...changes });
    setNotes({ ...notes, ...changes });
  }

  function answer(key: string, yes: boolean): void {
    keep({ answers: { ...notes.answers, [key]: yes } });
    setAt(at + 1);
  }

  async function submit(decision: Verdict['decision']): Promise<void> {
    const onEdit = (comment: string) => keep({ comment });
    const comment =
      decision === 'approve'
        ? ''
        : await studio.ask('What should the author change?', notes.comment, {
            multiline: true,
            onEdit,
          });
    if (comment === undefined) return;
    submitReview(dataset, id, { reviewer, kind: 'person', ...notes, decision, comment });
    await studio.work('saving', () => studio.refresh());
    studio.pop();
    studio.tell(`Saved. ${id}: ${toPlainText(renderStanding(describePair(dataset, id)))}.`);
  }

  const isSound = questions.every((each) => notes.answers[each.id]);
  const bindings = [
    ...(question
      ? [
          bind('y', 'yes', 'yes', () => answer(question.id, true)),
          bind('n', 'no', 'no', () => answer(question.id, false)),
        ]
      : []),
    ...(isSound ? [bind('a', 'approve', 'approve this version', () => submit('approve'))] : []),
    bind('c', 'ask for changes', 'ask for changes, with a comment', () =>
      submit('request-changes'),
    ),
    bind('p', 'pair', 'read the whole pair, with its runs and waivers', () =>
      readWholePair(studio, id),
    ),
    bind('s', 'scripts', 'read its oracle, and all else that it executes', () =>
      readScripts(studio, id),
    ),
    bind('left h', 'previous', 'the question before', () =>
      setAt(clamp(at - 1, 0, questions.length)),
    ),
    bind('right l', '', 'the next question', () => setAt(clamp(at + 1, 0, questions.length))),
  ];

  function body() {
    const progress = questions.flatMap(({ id: key }, place) => {
      const mark =
        key in notes.answers ? marks[notes.answers[key] ? 'pass' : 'fail'] : styled('dim', '○');
      return [place === at ? styled('inverse', toPlainText(mark)) : mark, ' '];
    });
    const warnings = report?.checks.filter(
      ({ status, waived }) => status === 'warn' || waived,
    ).length;
    const remarks = report?.checks.filter(({ note }) => note).length;
    const noted = remarks ? styled('dim', `; ${plural(remarks, 'note')}`) : '';
    const outcome = !report
      ? styled('dim', 'checking…')
      : report.passed
        ? styled(
            warnings ? 'yellow' : 'green',
            warnings ? `checks pass, with ${warnings} to read` : 'all checks pass',
          )
        : styled('red', 'the checks do not pass');
    const asked: Line[] = question
      ? [styled('bold', question.text), styled('dim', question.help)]
      : [
          styled(
            'bold',
            isSound
              ? 'Every answer is yes. Press a to approve.'
              : 'Not every answer is yes. Press c to ask for changes.',
          ),
        ];
    const lines = [
      [...progress, '  ', outcome, noted],
      ...asked,
      ...(isWide ? ['', styled('bold', 'Checks'), ...results] : []),
    ];
    const title = question ? `Question ${at + 1} of ${questions.length}` : 'Decision';
    const about = `${pair.situation.name}${pair.spec.drafted_by ? ', model-drafted' : ''}`;
    return join(panel(title, wrap(lines, inner(a).width), a), text.draw(about));
  }
  return <Frame title={`Review ${id}`} body={body} controls={[{ bindings }, text.controls]} />;
}
