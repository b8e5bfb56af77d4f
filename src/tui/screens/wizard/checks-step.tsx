import { useMemo, useState } from 'react';
import { findMendingStep } from '../../../authoring/steps.js';
import { checkIds } from '../../../checks/built-in.js';
import { checkPairs, type CheckResult } from '../../../checks/check-pairs.js';
import { describePair } from '../../../status/pairs.js';
import { marks } from '../../../views/blocks.js';
import { split } from '../../../views/layout.js';
import { renderReviews, renderStanding } from '../../../views/pair.js';
import { styled, toPlainText, type Line } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useList } from '../../hooks/use-list.js';
import { useScroll } from '../../hooks/use-scroll.js';
import { useTask } from '../../hooks/use-task.js';
import { useStudio, type Job } from '../../studio.js';
import { PairView } from '../pair-view.js';
import type { Step } from './step.js';

export function ChecksStep({ dataset, draft, set, goTo, top, size, bindings }: Step) {
  const studio = useStudio();
  const [results, setResults] = useState<CheckResult[]>([]);
  const [round, setRound] = useState(0);
  const { a, b, join } = split(size, { width: 30, height: 0 }, 0);
  const list = useList(checkIds, {
    size: a,
    text: String,
    row(id) {
      const status = results.find((result) => result.id === id)?.status;
      return [status ? marks[status] : styled('dim', '·'), ` ${id}`];
    },
  });

  async function check(job: Job) {
    setResults([]);
    const onCheck = (_: string, result: CheckResult) =>
      job.signal.aborted || setResults((earlier) => [...earlier, result]);
    const [report] = (await checkPairs(dataset, { ...job, pairs: [draft.id], onCheck })).pairs;
    const checks = report?.checks ?? [];
    setResults(checks);
    const worst = ['fail', 'warn', 'skip'].map((wanted) =>
      checks.findIndex(({ status }) => status === wanted),
    );
    list.setCursor(worst.find((at) => at >= 0) ?? 0);
    return report?.passed ? describePair(dataset, draft.id, studio.user) : null;
  }
  const { value: passed, pending } = useTask('checking', check, [round]);

  const current = results.find(({ id }) => id === list.current);
  const needsWork = current && current.status !== 'pass' && current.status !== 'skip';
  const lines = useMemo((): Line[] => {
    const jump = needsWork
      ? ['', styled('cyan', `Enter goes to the ${findMendingStep(draft, current)} step.`)]
      : [];
    const done =
      passed && !pending.length
        ? [
            '',
            styled('green', `The pair is sound: ${toPlainText(renderStanding(passed))}.`),
            'It is accepted once two people other than its author approve it: v on the home screen.',
            ...renderReviews(passed),
          ]
        : [];
    return [
      ...(current ? [current.message.replaceAll(`${draft.path}/`, '')] : []),
      ...jump,
      ...(current ? [''] : []),
      ...pending,
      ...done,
    ];
  }, [current, passed, pending]);
  const text = useScroll(lines, b, list.current);

  async function waive({ id, waived }: CheckResult): Promise<void> {
    const reason = await studio.ask(
      `Why is ${id} mistaken here? Reviewers will read it. Empty withdraws.`,
      waived,
    );
    if (reason === undefined) return;
    set({ waive: { [id]: reason } });
    setRound(round + 1);
  }
  const isWaivable = current && (current.waived ?? current.waivable);
  const own = [
    ...(current
      ? [
          bind('enter', needsWork ? 'mend' : '', 'go to the step that mends it', () =>
            goTo(findMendingStep(draft, current)),
          ),
        ]
      : []),
    ...(isWaivable
      ? [bind('w', 'waive', 'overrule this heuristic, with a reason', () => waive(current))]
      : []),
    bind('r', 'again', 'check again', () => setRound(round + 1)),
    ...(passed
      ? [
          bind('v', 'view the pair', 'see E+ and E− side by side', () =>
            studio.push(<PairView id={draft.id} />),
          ),
        ]
      : []),
  ];
  const title = pending.length
    ? `${results.length} of ${checkIds.length}`
    : passed
      ? 'Passed'
      : 'Not passed';
  const body = () => [...top, ...join(list.draw(title), text.draw(list.current ?? '', 'J/K'))];
  return (
    <Frame
      title={draft.id}
      body={body}
      controls={[{ bindings: own }, list.controls, text.aside, { bindings: bindings.slice(1) }]}
    />
  );
}
