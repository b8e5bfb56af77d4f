import { useMemo, useState } from 'react';
import type { Candidate } from '../../../mining/screening/screenings.js';
import type { Segment } from '../../../mining/segments.js';
import { inner, panel, wrap, type Size } from '../../../views/layout.js';
import {
  renderFlags,
  renderRequest,
  renderSegmentContext,
  renderSegmentSteps,
} from '../../../views/segments.js';
import { styled } from '../../../views/spans.js';
import { bind, movement } from '../../bindings.js';
import { usePager } from '../../hooks/use-pager.js';

/** A segment under its request and flags. It opens at the first flagged step. Keys: f o c ] [ */
export function useSegment(segment: Segment, flags: Candidate['flags'], size: Size) {
  const [isFolded, setFolded] = useState(true);
  const [contextOf, setContextOf] = useState<Segment>();
  const showsContext = contextOf === segment;
  const folding = isFolded ? 'o unfolds' : undefined;
  const { width } = inner(size);
  const summary = wrap([renderRequest(segment, 2 * width - 20), ...renderFlags(flags)], width);
  const room = Math.max(2, Math.floor(size.height / 2) - 2);
  const head =
    summary.length > room ? [...summary.slice(0, room - 1), styled('dim', '…')] : summary;
  const below = { ...size, height: size.height - head.length - 2 };
  const flagged = [...new Set(flags.flatMap(({ steps }) => steps))].sort((a, b) => a - b);

  const sections = useMemo(() => renderSegmentSteps(segment, flags, folding), [segment, folding]);
  const earlier = useMemo(() => renderSegmentContext(segment, folding), [segment, folding]);
  const steps = usePager(sections, below, segment, (flagged[0] ?? 1) - 1);
  const context = usePager(earlier, below, segment);
  const pager = showsContext ? context : steps;

  function nextFlagged(): void {
    setContextOf(undefined);
    steps.goTo((flagged.find((step) => step > steps.section + 1) ?? flagged[0] ?? 1) - 1);
  }

  const bindings = [
    ...(flagged.length ? [bind('f', 'flagged', 'the next flagged step', nextFlagged)] : []),
    bind('o', isFolded ? 'unfold' : 'fold', 'unfold or fold long text', () => setFolded(!isFolded)),
    bind('c', showsContext ? 'steps' : 'context', 'the steps, or what came before them', () =>
      setContextOf(showsContext ? undefined : segment),
    ),
    bind(']', '', 'the next step', pager.next),
    bind('[', '', 'the step before', pager.previous),
    ...movement(pager.move, inner(below).height - 1),
  ];
  const draw = () => [
    ...panel(`${segment.id}  ${segment.format}`, head, { ...size, height: head.length + 2 }),
    ...(showsContext ? context.draw('Context', 'part') : steps.draw('Steps', 'step')),
  ];
  return { draw, controls: { bindings } };
}
