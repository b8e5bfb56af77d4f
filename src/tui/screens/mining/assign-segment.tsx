import { useMemo, useState } from 'react';
import { hashDispute } from '../../../annotation/consensus.js';
import type { Dataset } from '../../../dataset/dataset.js';
import type { Assignment } from '../../../dataset/schemas/mining.js';
import { loadTaxonomy } from '../../../dataset/taxonomy.js';
import { resolveSituation, saveAssignment } from '../../../mining/coding/holdout.js';
import {
  findOwnAnnotation,
  findSegmentStatus,
  type SegmentQueue,
} from '../../../mining/coding/segment-queue.js';
import { inner, panel, split, wrap } from '../../../views/layout.js';
import { describeOpinion, renderOpinion } from '../../../views/segments.js';
import { renderSituation } from '../../../views/situation.js';
import { styled, type Line } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useList } from '../../hooks/use-list.js';
import { useSize, useStudio } from '../../studio.js';
import { Page } from '../page.js';
import { useSegment } from './use-segment.js';
import type { Stop } from './walk.js';

interface Props extends Stop {
  dataset: Dataset;
  round: SegmentQueue<Assignment>;
  settling: boolean;
}

const letters = ['a', 'b'];

/** A held-out segment beside the situations. A narrow terminal gives most room to the part in hand. */
export function AssignSegment(props: Props) {
  const { dataset, round, settling, segment, flags, title, moves, onSaved } = props;
  const studio = useStudio();
  const size = useSize();
  const [isChoosing, setChoosing] = useState(false);
  const me = { reviewer: studio.user, kind: 'person' } as const;
  const { situations, opinions, earlier } = useMemo(() => {
    const taxonomy = loadTaxonomy(dataset);
    const { independent: both, consensus } = findSegmentStatus(round, segment, me.kind);
    return {
      situations: taxonomy.ids.map((id) => taxonomy.get(id)),
      opinions: settling ? both : [],
      earlier: settling ? consensus : findOwnAnnotation(round, segment, me),
    };
  }, [segment]);
  const renamed = (each: Assignment) => ({
    ...each,
    situation: resolveSituation(dataset, each) ?? null,
  });
  const sides = opinions.slice(0, letters.length).map(renamed);
  const sideRows = sides.map((each, at): Line => [
    styled('cyan', `${letters[at]} `),
    ...renderOpinion(each),
  ]);

  const lowerHeight = isChoosing ? Math.floor(size.height * 0.55) : 3 + sides.length;
  const first = { width: Math.floor(size.width * 0.56), height: size.height - lowerHeight };
  const { a, b, join, isWide } = split(size, first);
  const showsList = isWide || isChoosing;
  const note = { ...b, height: showsList ? (isWide ? 8 + sides.length : 4) : b.height };
  const view = useSegment(segment, flags, a);
  const list = useList(situations, {
    size: { ...b, height: b.height - note.height },
    row: ({ id, summary }) => [id, styled('dim', `  ${summary}`)],
    text: ({ id, name, summary, treatment }) => `${id} ${name} ${summary} ${treatment}`,
  });

  function save(situation: string | null): void {
    const signer = { ...me, settling: settling && hashDispute(opinions) };
    saveAssignment(dataset, segment.id, signer, situation, round);
    onSaved();
  }
  const search = () => {
    setChoosing(true);
    return list.controls.bindings.find(({ keys }) => keys.includes('/'))?.run();
  };
  const choosing = [
    ...list.on('enter', 'assign', 'assign it to this situation', ({ id }) => save(id)),
    ...list.on('i', '', 'all about this situation', (situation) =>
      studio.push(<Page title={situation.name} lines={renderSituation(situation, true)} />),
    ),
  ];
  const bindings = [
    ...(showsList ? choosing : []),
    bind('/', 'search', 'search the situations', search),
    bind('tab', isChoosing ? 'segment' : 'list', 'move in the segment, or in the situations', () =>
      setChoosing(!isChoosing),
    ),
    bind('x', 'none', 'no situation fits', () => save(null)),
    ...sides.map(({ reviewer, situation }, at) =>
      bind(letters[at] ?? '', '', `settle as ${reviewer} decided`, () => save(situation)),
    ),
    ...moves,
  ];

  const heading = earlier
    ? `${settling ? 'Settled' : 'Yours'}: ${describeOpinion(renamed(earlier))}`
    : 'Which situation is it?';
  function situationPane() {
    if (!showsList) {
      const how = `/ searches the ${situations.length} situations, tab lists them, x is for none`;
      return panel(heading, [...sideRows, styled('dim', how)], note);
    }
    const { name = '', summary = '' } = list.current ?? {};
    const lines = [...(isWide ? sideRows : []), ...wrap([summary], inner(note).width)];
    return [...list.draw(heading), ...panel(name, lines, note)];
  }
  return (
    <Frame
      title={title}
      body={() => join(view.draw(), situationPane())}
      controls={[{ bindings }, ...(isChoosing ? [list.controls] : []), view.controls]}
    />
  );
}
