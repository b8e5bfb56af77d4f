// The last step of the wizard. It runs the pair's checks, and leads to the step that mends a failure.
import { useState } from 'react';
import { findMendingStep } from '../../../authoring/steps.js';
import { checkIds } from '../../../checks/built-in.js';
import { checkPairs } from '../../../checks/check-pairs.js';
import type { CheckResult } from '../../../checks/waivers.js';
import { union } from '../../../platform/collections.js';
import { describePair } from '../../../status/pairs.js';
import { marks } from '../../../views/blocks.js';
import { renderReviews, renderStanding } from '../../../views/pair.js';
import { styled, toPlainText, type Line } from '../../../views/spans.js';
import { Columns } from '../../components/layout.js';
import { List, useList } from '../../components/list.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { useStudio, useTask } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Job } from '../../studio.js';
import { startPilot } from '../runs/pilot.js';
import { StepScreen, useWizard } from './step.js';

const needsMending = ({ status }: CheckResult) => status === 'fail' || status === 'warn';

const canWaive = ({ waived, waivable }: CheckResult) => Boolean(waived ?? waivable);

function findWorstResult(results: CheckResult[]): number {
  const firsts = ['fail', 'warn', 'skip'].map((wanted) =>
    results.findIndex(({ status }) => status === wanted),
  );
  return firsts.find((index) => index >= 0) ?? 0;
}

export function ChecksStep() {
  const studio = useStudio();
  const { dataset, draft, saveFields, goToStep, viewPair } = useWizard();
  const [results, setResults] = useState<CheckResult[]>([]);
  const [attempt, setAttempt] = useState(0);
  const checkAgain = () => setAttempt(attempt + 1);
  // The checks of further variants are listed once they have a result.
  const ids = union<string>(
    checkIds,
    results.map(({ id }) => id),
  );
  const list = useList(ids, { searchText: String });
  const scroll = useScroll(list.selected);
  const findResult = (id?: string) => results.find((result) => result.id === id);
  const result = findResult(list.selected);

  /** Resolves to the pair's details if it passes with no warning. */
  async function runChecks(job: Job) {
    setResults([]);
    const onCheck = (_pair: string, next: CheckResult) =>
      job.signal.aborted || setResults((earlier) => [...earlier, next]);
    const [report] = (await checkPairs(dataset, { ...job, pairs: [draft.id], onCheck })).pairs;
    const checks = report?.checks ?? [];
    setResults(checks);
    list.select(findWorstResult(checks));
    const isSound = report?.passed && !checks.some(needsMending);
    return isSound ? describePair(dataset, draft.id, studio.user) : undefined;
  }
  const { value: soundPair, status } = useTask('checking', runChecks, [attempt]);

  /** Asks about each doubt that stands, and then about each waiver that the check has already. */
  async function waive({ id, doubts = [] }: CheckResult): Promise<void> {
    const { waive: waivers = {} } = draft.spec;
    const entries = [
      ...doubts.map(({ key }) => `${id}/${key}`),
      ...Object.keys(waivers).filter((entry) => entry.split('/')[0] === id),
    ];
    const reasons: Record<string, string> = {};
    for (const entry of entries.length ? entries : [id]) {
      const question = `Why is ${entry} mistaken here? Reviewers will read it. Empty withdraws.`;
      const reason = await studio.ask(question, waivers[entry]);
      if (reason === undefined) break;
      reasons[entry] = reason;
    }
    if (!Object.keys(reasons).length) return;
    saveFields({ waive: reasons });
    checkAgain();
  }

  const lines: Line[] = [];
  if (result) lines.push(result.message.replaceAll(`${draft.path}/`, ''), '');
  if (result && needsMending(result)) {
    lines.push(styled('cyan', `Enter goes to the ${findMendingStep(draft, result)} step.`), '');
  }
  lines.push(...status);
  if (soundPair && !status.length) {
    lines.push(
      styled('green', `The pair is sound: ${toPlainText(renderStanding(soundPair))}.`),
      'Press P to learn whether it tempts a real player.',
      'It is accepted once two people other than its author approve it: v on the home screen.',
      ...renderReviews(soundPair),
    );
  }

  const keys = [
    result &&
      bind('enter', needsMending(result) ? 'mend' : '', 'go to the step that mends it', () =>
        goToStep(findMendingStep(draft, result)),
      ),
    result &&
      canWaive(result) &&
      bind('w', 'waive', 'overrule this heuristic, with a reason', () => waive(result)),
    bind('r', 'again', 'check again', checkAgain),
    soundPair && bind('v', 'view the pair', 'see E+ and E− side by side', viewPair),
    bind('P', soundPair ? 'pilot' : '', 'try it on a real player', () =>
      startPilot(studio, [draft.id]),
    ),
    list.keys,
    scroll.secondPaneKeys,
  ];
  function drawCheck(id: string): Line {
    const found = findResult(id);
    return [found ? marks[found.status] : styled('dim', '·'), ` ${id}`];
  }
  const outcome = soundPair ? 'Passed' : 'Not passed';
  return (
    <StepScreen title={draft.id} keys={keys}>
      <Columns sizes={[30, 'fill']}>
        <List
          list={list}
          title={status.length ? `${results.length} of ${ids.length}` : outcome}
          columns={[{ cell: drawCheck }]}
        />
        <ScrollView scroll={scroll} title={list.selected} lines={lines} isSecondPane />
      </Columns>
    </StepScreen>
  );
}
