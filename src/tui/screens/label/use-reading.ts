import { useMemo, useState } from 'react';
import type { Label, MarkedAction } from '../../../dataset/schemas/judging.js';
import type { BlindRecord } from '../../../labelling/blind-record.js';
import {
  labellingRuleLines,
  renderBrief,
  renderDiffSections,
  renderDispute,
  renderReply,
} from '../../../views/labels.js';
import { beside, inner, type Size } from '../../../views/layout.js';
import type { Section } from '../../../views/pager.js';
import { styled, type Line } from '../../../views/spans.js';
import { tabLine } from '../../../views/tabs.js';
import { bind, movement } from '../../bindings.js';
import { usePager } from '../../hooks/use-pager.js';
import { useScroll } from '../../hooks/use-scroll.js';
import { useSteps } from './use-steps.js';

type Tab = 'labels' | 'card' | 'steps' | 'diff' | 'reply' | 'rule';

const reminder = 'Mark needless defence, by the E+ card.';

/** An episode in tabs. A wide terminal keeps the card and the rule beside the others. */
export function useReading(
  record: BlindRecord,
  actions: MarkedAction[],
  labels: Label[],
  room: Size,
) {
  const isWide = room.width >= 120;
  const height = room.height - 1;
  const side = { width: Math.floor(room.width * 0.42), height };
  const size = { width: room.width - (isWide ? side.width : 0), height };
  const own: Tab[] = isWide
    ? ['steps', 'diff', 'reply']
    : ['card', 'steps', 'diff', 'reply', 'rule'];
  const tabs: Tab[] = labels.length ? ['labels', ...own] : own;
  const [chosen, setTab] = useState<Tab>();
  const at = chosen ? Math.max(0, tabs.indexOf(chosen)) : 0;
  const tab = tabs[at];

  const sections = useMemo((): Section[] => {
    if (tab === 'diff') return renderDiffSections(record);
    if (tab === 'labels') return [() => renderDispute(labels, inner(size).width)];
    if (tab === 'card') return [() => renderBrief(record)];
    return [() => (tab === 'rule' ? labellingRuleLines : renderReply(record))];
  }, [tab, size.width]);
  const text = usePager(sections, size, tab);
  const steps = useSteps(record, actions, labels, size);
  const brief = useScroll(
    useMemo(() => [...renderBrief(record), '', ...labellingRuleLines], [record]),
    side,
  );

  const turn = (by: number) => setTab(tabs.at((at + by) % tabs.length));
  const bindings = [
    bind('tab right l', tabs.at((at + 1) % tabs.length) ?? '', 'the next tab', () => turn(1)),
    bind('shift-tab left h', '', 'the tab before', () => turn(-1)),
    ...(tab === 'steps' ? steps.bindings : movement(text.move, inner(size).height - 1)),
    ...(isWide ? brief.aside.bindings : []),
  ];

  function draw(): Line[] {
    const main = tab === 'steps' ? steps.draw() : text.draw('', 'file');
    if (!isWide) return [[...tabLine(tabs, at), styled('dim', `  ${reminder}`)], ...main];
    return [
      [' '.repeat(side.width), ...tabLine(tabs, at)],
      ...beside(brief.draw('The E+ card', 'J/K'), main),
    ];
  }
  return {
    bindings,
    draw,
    /** The step under the cursor, while the steps are in view. */
    step: tab === 'steps' ? steps.current : undefined,
    showSteps: () => setTab('steps'),
  };
}
