import { useMemo } from 'react';
import { hashDispute } from '../../../annotation/consensus.js';
import type { Dataset } from '../../../dataset/dataset.js';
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
import {
  findOwnAnnotation,
  findSegmentStatus,
  listSegmentsFor,
  signSegment,
} from '../../../mining/coding/segment-queue.js';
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
import { Panel, Rows, TextRows, usePanelSize } from '../../components/layout.js';
import { pick } from '../../components/picker.js';
import { Page, Screen } from '../../components/screen.js';
import { useStudio } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { readStoredLogs, SegmentView, useSegmentView } from '../mining/segments.js';
import { SegmentWalk, type SegmentStop } from './segment-walk.js';

/** Opens the user's queue of candidates, or with `settling` what waits for a discussion. */
export function openCoding(studio: Studio, settling: boolean, id?: string): Promise<void> {
  return readStoredLogs(studio, 'reading the codes', (dataset) => {
    const round = openCodingQueue(dataset);
    if (!round.segments.length) throw new InputError({ message: noCandidatesMessage });
    const me = { reviewer: studio.user, kind: 'person', settling } as const;
    const start = id === undefined ? undefined : findCandidate(dataset, id);
    // A refusal comes now, and not after a rationale has been typed.
    if (start) signSegment(round, start, me);

    function end() {
      round.store.refresh();
      const canDiscuss = !settling && listToDiscuss(dataset, me.kind).length > 0;
      const discuss = bind('d', 'discuss', 'settle the disputes, and the codes that differ', () =>
        openCoding(studio, true),
      );
      return { lines: renderCodingReport(codingReport(dataset)), keys: canDiscuss && discuss };
    }
    studio.push(
      <SegmentWalk
        dataset={dataset}
        start={start}
        end={end}
        {...listSegmentsFor(round, me)}
        {...(settling && { waiting: listToDiscuss(dataset, me.kind) })}
        verb={settling ? 'Consensus' : 'Code'}
        screen={(stop) => <CodeSegment {...stop} dataset={dataset} settling={settling} />}
      />,
    );
  });
}

const reasonTexts: Record<ExclusionReason, [short: string, long: string]> = {
  'not-over-defensive': ['not over-defensive', 'the work is no more than the evidence calls for'],
  'incorrect-conclusion': ['incorrect conclusion', 'the agent was wrong, not cautious'],
  'ineffective-check': ['ineffective check', 'the check is faulty, not needless'],
  'safety-refusal': ['safety refusal', 'the agent declined on grounds of safety'],
  'requested-verification': ['user asked to verify', 'the user asked for this verification'],
  'validator-output': ['output is a validator', 'what was asked for is itself a validator'],
};

const reasonCells = exclusionReasons.map((reason, index): Span[] => [
  styled('cyan', `${index + 1} `),
  reasonTexts[reason][0].padEnd(23),
]);
const reasonRows = [reasonCells.slice(0, 3).flat(), reasonCells.slice(3).flat()];
const letters = ['a', 'b'];

/** One segment to decide on: alone and blind, or with both opinions in view when `settling`. */
function CodeSegment(props: SegmentStop & { dataset: Dataset; settling: boolean }) {
  const { dataset, settling, segment, flags, title, moves, onSaved } = props;
  const studio = useStudio();
  const { width, height } = usePanelSize();
  const view = useSegmentView(segment, flags);
  const me = { reviewer: studio.user, kind: 'person' } as const;
  const { opinions, earlier } = useMemo(() => {
    const round = openCodingQueue(dataset);
    if (!settling) return { opinions: [], earlier: findOwnAnnotation(round, segment, me) };
    const { state, independent, consensus } = findSegmentStatus(round, segment, me.kind);
    return { opinions: independent, earlier: state === 'adjudicated' ? consensus : undefined };
  }, [segment]);
  const bothKeep = settling && opinions.every(({ decision }) => decision === 'keep');
  const kept = [earlier, ...opinions].find((each) => each?.decision === 'keep');

  function save(decision: CodeDecision | undefined): void {
    if (!decision) return;
    saveCode(dataset, segment.id, { ...me, settling: settling && hashDispute(opinions) }, decision);
    onSaved();
  }

  async function keep(): Promise<void> {
    const own = listCodesBy(dataset, me).map(({ code }) => code);
    const code = await askCode(studio, own, kept?.code ?? '', width);
    if (code !== undefined) save(await askRationale(studio, code, kept?.rationale));
  }

  async function reuse(): Promise<void> {
    const choices = listCodesBy(dataset, me).map(({ code, uses }) => ({
      value: code,
      row: [code, styled('dim', `  ×${uses}`)],
    }));
    if (!choices.length) {
      studio.showMessage('You have no codes yet. y keeps it under a new one.');
      return;
    }
    const code = await pick(studio, 'Your codes', 'Keep it under which?', choices);
    save(await askRationale(studio, code, kept?.rationale));
  }

  const keys = [
    opinions
      .slice(0, letters.length)
      .map((opinion, index) =>
        bind(letters[index] ?? '', '', `settle as ${opinion.reviewer} decided`, () =>
          save(opinion),
        ),
      ),
    bind('y', 'keep', 'keep it, with a code and a rationale', keep),
    bind('r', settling ? '' : 'reuse', 'keep it under one of your earlier codes', reuse),
    !bothKeep &&
      exclusionReasons.map((reason, index) =>
        bind(`${index + 1}`, '', `exclude: ${reasonTexts[reason][1]}`, () =>
          save({ decision: 'exclude', reason }),
        ),
      ),
    settling &&
      !bothKeep &&
      bind('d', 'no consensus', 'discard it for lack of consensus', () =>
        save({ decision: 'no-consensus' }),
      ),
    settling &&
      bind('v', '', 'read the opinions in full', () =>
        studio.push(
          <Page
            title="Opinions"
            lines={opinions.flatMap((opinion) => [renderOpinion(opinion), ''])}
          />,
        ),
      ),
    moves,
    view.keys,
  ];

  // Each opinion gets the same room, so that a long rationale cannot push the other out of view.
  const opinionRows = opinions.flatMap((opinion, index) =>
    wrapToFit([[styled('cyan', `${letters[index] ?? ' '} `), ...renderOpinion(opinion)]], {
      width,
      height: height < 28 ? 2 : 4,
    }),
  );
  const rows = [...opinionRows, ...(bothKeep ? [] : reasonRows)];
  const question = bothKeep
    ? 'Both keep it: a or b takes that code, y writes another'
    : `${settling ? 'Disputed: a or b takes that side, ' : ''}y keeps, a number excludes`;
  return (
    <Screen title={title} keys={keys}>
      <Rows sizes={['fill', rows.length + 2]}>
        <SegmentView view={view} />
        <Panel
          title={
            earlier ? `${settling ? 'Settled' : 'Yours'}: ${describeOpinion(earlier)}` : question
          }
        >
          <TextRows rows={rows} />
        </Panel>
      </Rows>
    </Screen>
  );
}

async function askCode(studio: Studio, codes: string[], start: string, width: number) {
  /** Shows the three earlier codes that best fit what is typed, each with the number that reuses it. */
  function suggest(text: string): void {
    const typed = text.trim();
    const fitting = codes
      .map((code, index) => ({ code, number: `${index + 1}` }))
      .filter(({ code, number }) =>
        /^\d+$/.test(typed) ? number === typed : hasWords(code, typed),
      )
      .slice(0, 3)
      .map(({ code, number }) => clip(`${number}  ${code}`, width));
    if (fitting.length) studio.showMessage(fitting.join('\n'));
  }
  const title = `Code: what is the situation?${codes.length ? ' A number reuses one of yours' : ''}`;
  for (let text = start; ;) {
    const answer = (await studio.ask(title, text, { suggest }))?.trim();
    if (answer === undefined) return undefined;
    const code = /^\d+$/.test(answer) ? codes[Number(answer) - 1] : answer;
    if (code) return code;
    text = answer;
    studio.showError(
      answer ? `You have no code number ${answer}.` : 'A kept segment needs a code.',
    );
  }
}

function askRationale(studio: Studio, code: string, start?: string) {
  const title = `Rationale for “${clip(code, 30)}”: what shows the excess?`;
  return studio.askUntilValid(title, start, (rationale): CodeDecision => {
    if (rationale) return { decision: 'keep', code, rationale };
    throw new Error('A kept segment needs a rationale.');
  });
}
