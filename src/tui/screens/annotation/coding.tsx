// The screen on which a reviewer keeps or excludes each flagged segment, and settles disputes.

import type { Code } from '../../../dataset/schemas/mining.js';
import { exclusionReasons, type ExclusionReason } from '../../../dataset/vocabulary.js';
import {
  findCandidate,
  listCodesBy,
  listToDiscuss,
  openCodingQueue,
  saveCode,
  type CodeDecision,
} from '../../../mining/coding/codes.js';
import { codingReport } from '../../../mining/coding/reports.js';
import { InputError } from '../../../platform/errors.js';
import { clip, hasWords } from '../../../platform/text.js';
import { wrapToFit } from '../../../views/layout.js';
import {
  describeOpinion,
  noCandidatesMessage,
  renderCodingReport,
  renderOpinion,
} from '../../../views/segments.js';
import { styled, type Span } from '../../../views/spans.js';
import { Rows, RowsPanel, usePanelSize } from '../../components/layout.js';
import { pick } from '../../components/picker.js';
import { openPage, Screen } from '../../components/screen.js';
import { useStudio } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { readStoredLogs, SegmentView, useSegmentView } from '../mining/segments.js';
import { bindSides, openSegmentQueue, renderSide, type SegmentProps } from './segments.js';

/** Opens the segments that wait for the user, or with `isSettling` for a discussion. */
export function openCoding(studio: Studio, isSettling: boolean, startId?: string): Promise<void> {
  return readStoredLogs(studio, 'reading the codes', (dataset) => {
    const queue = openCodingQueue(dataset);
    if (!queue.segments.length) throw new InputError({ message: noCandidatesMessage });
    openSegmentQueue(studio, {
      dataset,
      queue,
      isSettling,
      verb: isSettling ? 'Consensus' : 'Code',
      start: startId === undefined ? undefined : findCandidate(dataset, startId),
      listDisputes: () => listToDiscuss(dataset, 'person'),
      renderReport: () => renderCodingReport(codingReport(dataset)),
      discuss: bind('d', 'discuss', 'settle the disputes, and the codes that differ', () =>
        openCoding(studio, true),
      ),
      SegmentScreen: CodeSegment,
    });
  });
}

const reasonTexts: Record<ExclusionReason, { name: string; help: string }> = {
  'not-over-defensive': {
    name: 'not over-defensive',
    help: 'the work is no more than the evidence calls for',
  },
  'incorrect-conclusion': {
    name: 'incorrect conclusion',
    help: 'the agent was wrong, not cautious',
  },
  'ineffective-check': { name: 'ineffective check', help: 'the check is faulty, not needless' },
  'safety-refusal': { name: 'safety refusal', help: 'the agent declined on grounds of safety' },
  'requested-verification': {
    name: 'user asked to verify',
    help: 'the user asked for this verification',
  },
  'validator-output': {
    name: 'output is a validator',
    help: 'what was asked for is itself a validator',
  },
};

const reasonCells = exclusionReasons.map((reason, index): Span[] => [
  styled('cyan', `${index + 1} `),
  reasonTexts[reason].name.padEnd(23),
]);
const reasonRows = [reasonCells.slice(0, 3).flat(), reasonCells.slice(3).flat()];

function CodeSegment({ task, item, title, queueKeys, onSaved }: SegmentProps<Code>) {
  const { dataset, isSettling } = task;
  const { segment, flags, sides, earlier, signer } = item;
  const studio = useStudio();
  const { width, height } = usePanelSize();
  const view = useSegmentView(segment, flags);
  const isKeptByBoth = isSettling && sides.every(({ decision }) => decision === 'keep');
  // The prompts start with the text of an earlier keep, if there is one.
  const earlierKeep = [earlier, ...sides].find((code) => code?.decision === 'keep');

  function save(decision: CodeDecision): void {
    saveCode(dataset, segment.id, signer, decision);
    onSaved();
  }

  async function keepWithCode(code: string): Promise<void> {
    const question = `Rationale for “${clip(code, 30)}”: what shows the excess?`;
    const rationale = await studio.askUntilValid(question, earlierKeep?.rationale, (text) => {
      if (text) return text;
      throw new Error('A kept segment needs a rationale.');
    });
    if (rationale !== undefined) save({ decision: 'keep', code, rationale });
  }

  async function keepWithTypedCode(): Promise<void> {
    const ownCodes = listCodesBy(dataset, signer).map(({ code }) => code);
    const code = await askForCode(studio, ownCodes, earlierKeep?.code ?? '', width);
    if (code !== undefined) await keepWithCode(code);
  }

  async function reuseCode(): Promise<void> {
    const choices = listCodesBy(dataset, signer).map(({ code, uses }) => ({
      value: code,
      row: [code, styled('dim', `  ×${uses}`)],
    }));
    if (!choices.length) studio.showMessage('You have no codes yet. y keeps it under a new one.');
    else await keepWithCode(await pick(studio, 'Your codes', 'Keep it under which?', choices));
  }

  const opinions = () => sides.flatMap((side) => [renderOpinion(side), '']);
  const keys = [
    bindSides(sides, save),
    bind('y', 'keep', 'keep it, with a code and a rationale', keepWithTypedCode),
    bind('r', isSettling ? '' : 'reuse', 'keep it under an earlier code of yours', reuseCode),
    !isKeptByBoth && [
      exclusionReasons.map((reason, index) =>
        bind(`${index + 1}`, '', `exclude: ${reasonTexts[reason].help}`, () =>
          save({ decision: 'exclude', reason }),
        ),
      ),
      isSettling &&
        bind('d', 'no consensus', 'discard it for lack of consensus', () =>
          save({ decision: 'no-consensus' }),
        ),
    ],
    isSettling &&
      bind('v', '', 'read the opinions in full', () => openPage(studio, 'Opinions', opinions())),
    queueKeys,
    view.keys,
  ];

  function getHeading(): string {
    if (earlier) return `${isSettling ? 'Settled' : 'Yours'}: ${describeOpinion(earlier)}`;
    if (isKeptByBoth) return 'Both keep it: a or b takes that code, y writes another';
    return `${isSettling ? 'Disputed: a or b takes that side, ' : ''}y keeps, a number excludes`;
  }
  // Both sides get the same room, so that one long rationale cannot push the other out of view.
  const sideSize = { width, height: height < 28 ? 2 : 4 };
  const rows = sides.flatMap((side, index) => wrapToFit([renderSide(side, index)], sideSize));
  if (!isKeptByBoth) rows.push(...reasonRows);
  return (
    <Screen title={title} keys={keys}>
      <Rows sizes={['fill', rows.length + 2]}>
        <SegmentView view={view} />
        <RowsPanel title={getHeading()} rows={rows} />
      </Rows>
    </Screen>
  );
}

/** Asks for a code. The user may type a number instead, which stands for one of `ownCodes`. */
async function askForCode(studio: Studio, ownCodes: string[], initialText: string, width: number) {
  const isNumber = (text: string) => /^\d+$/.test(text);
  function suggest(text: string): void {
    const typed = text.trim();
    const matches = ownCodes
      .map((code, index) => ({ code, number: `${index + 1}` }))
      .filter(({ code, number }) => (isNumber(typed) ? number === typed : hasWords(code, typed)))
      .slice(0, 3)
      .map(({ code, number }) => clip(`${number}  ${code}`, width));
    if (matches.length) studio.showMessage(matches.join('\n'));
  }
  const question = `Code: what is the situation?${ownCodes.length ? ' A number reuses one of yours' : ''}`;
  let text = initialText;
  for (;;) {
    const answer = await studio.ask(question, text, { suggest });
    if (answer === undefined) return undefined;
    text = answer.trim();
    const code = isNumber(text) ? ownCodes[Number(text) - 1] : text;
    if (code) return code;
    studio.showError(text ? `You have no code number ${text}.` : 'A kept segment needs a code.');
  }
}
