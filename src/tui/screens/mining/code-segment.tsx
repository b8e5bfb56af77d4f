import { useMemo } from 'react';
import { hashDispute } from '../../../annotation/consensus.js';
import type { Dataset } from '../../../dataset/dataset.js';
import type { Code } from '../../../dataset/schemas/mining.js';
import { exclusionReasons, type ExclusionReason } from '../../../dataset/vocabulary.js';
import {
  listCodesBy,
  openCodingQueue,
  saveCode,
  type CodeDecision,
} from '../../../mining/coding/codes.js';
import { findOwnAnnotation, findSegmentStatus } from '../../../mining/coding/segment-queue.js';
import { inner, panel, wrap } from '../../../views/layout.js';
import { describeOpinion, renderOpinion } from '../../../views/segments.js';
import { styled, type Line, type Span } from '../../../views/spans.js';
import { bind, type Binding } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useSize, useStudio } from '../../studio.js';
import { Page } from '../page.js';
import { pick } from '../picker.js';
import { askKeep, askRationale } from './ask-code.js';
import { useSegment } from './use-segment.js';
import type { Stop } from './walk.js';

const reasonTexts: Record<ExclusionReason, [short: string, long: string]> = {
  'not-over-defensive': ['not over-defensive', 'the work is no more than the evidence calls for'],
  'incorrect-conclusion': ['incorrect conclusion', 'the agent was wrong, not cautious'],
  'ineffective-check': ['ineffective check', 'the check is faulty, not needless'],
  'safety-refusal': ['safety refusal', 'the agent declined on grounds of safety'],
  'requested-verification': ['user asked to verify', 'the user asked for this verification'],
  'validator-output': ['output is a validator', 'what was asked for is itself a validator'],
};

const reasonCells = exclusionReasons.map((reason, at): Span[] => [
  styled('cyan', `${at + 1} `),
  reasonTexts[reason][0].padEnd(23),
]);
const reasonRows = [reasonCells.slice(0, 3).flat(), reasonCells.slice(3).flat()];
const letters = ['a', 'b'];

/** Each opinion gets the same room, so that a long rationale cannot push the other out of view. */
function opinionRows(opinions: Code[], width: number, rows: number): Line[] {
  return opinions.flatMap((opinion, at) => {
    const all = wrap(
      [[styled('cyan', `${letters[at] ?? ' '} `), ...renderOpinion(opinion)]],
      width - 1,
    );
    return all.slice(0, rows).map((row, n) => (n === rows - 1 && all[rows] ? [...row, '…'] : row));
  });
}

/** One segment to decide on: alone and blind, or with both opinions in view when `settling`. */
export function CodeSegment(props: Stop & { dataset: Dataset; settling: boolean }) {
  const { dataset, settling, segment, flags, title, moves, onSaved } = props;
  const studio = useStudio();
  const size = useSize();
  const me = { reviewer: studio.user, kind: 'person' } as const;
  const { opinions, earlier } = useMemo(() => {
    const round = openCodingQueue(dataset);
    if (!settling) return { opinions: [], earlier: findOwnAnnotation(round, segment, me) };
    const { state, independent: both, consensus } = findSegmentStatus(round, segment, me.kind);
    return { opinions: both, earlier: state === 'adjudicated' ? consensus : undefined };
  }, [segment]);
  const bothKeep = settling && opinions.every(({ decision }) => decision === 'keep');
  const kept = [earlier, ...opinions].find((each) => each?.decision === 'keep');

  function save(decision: CodeDecision | undefined): void {
    if (!decision) return;
    saveCode(dataset, segment.id, { ...me, settling: settling && hashDispute(opinions) }, decision);
    onSaved();
  }
  const keep = async () => {
    const own = listCodesBy(dataset, me).map(({ code }) => code);
    save(await askKeep(studio, own, kept));
  };
  async function reuse(): Promise<void> {
    const choices = listCodesBy(dataset, me).map(({ code, uses }) => ({
      value: code,
      row: [code, styled('dim', `  ×${uses}`)],
    }));
    if (!choices.length) {
      studio.tell('You have no codes yet. y keeps it under a new one.');
      return;
    }
    const code = await pick(studio, 'Your codes', 'Keep it under which?', choices);
    save(await askRationale(studio, code, kept?.rationale));
  }
  const readOpinions = () =>
    studio.push(<Page title="Opinions" lines={opinions.flatMap((o) => [renderOpinion(o), ''])} />);

  const excluding: Binding[] = exclusionReasons.map((reason, at) =>
    bind(`${at + 1}`, '', `exclude: ${reasonTexts[reason][1]}`, () =>
      save({ decision: 'exclude', reason }),
    ),
  );
  const discard = bind('d', 'no consensus', 'discard it for lack of consensus', () =>
    save({ decision: 'no-consensus' }),
  );
  const bindings = [
    ...opinions
      .slice(0, letters.length)
      .map((opinion, at) =>
        bind(letters[at] ?? '', '', `settle as ${opinion.reviewer} decided`, () => save(opinion)),
      ),
    bind('y', 'keep', 'keep it, with a code and a rationale', keep),
    bind('r', settling ? '' : 'reuse', 'keep it under one of your earlier codes', reuse),
    ...(bothKeep ? [] : excluding),
    ...(settling && !bothKeep ? [discard] : []),
    ...(settling ? [bind('v', '', 'read the opinions in full', readOpinions)] : []),
    ...moves,
  ];

  const rows = [
    ...opinionRows(opinions, inner(size).width, size.height < 30 ? 2 : 4),
    ...(bothKeep ? [] : reasonRows),
  ];
  const question = bothKeep
    ? 'Both keep it: a or b takes that code, y writes another'
    : `${settling ? 'Disputed: a or b takes that side, ' : ''}y keeps, a number excludes`;
  const heading = earlier
    ? `${settling ? 'Settled' : 'Yours'}: ${describeOpinion(earlier)}`
    : question;
  const foot = { ...size, height: rows.length + 2 };
  const view = useSegment(segment, flags, { ...size, height: size.height - foot.height });
  return (
    <Frame
      title={title}
      body={() => [...view.draw(), ...panel(heading, rows, foot)]}
      controls={[{ bindings }, view.controls]}
    />
  );
}
