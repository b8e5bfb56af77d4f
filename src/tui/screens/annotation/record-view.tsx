// Shows a blind record in tabs, for labelling and for rating. The `steps` tab has a cursor, with
// which the user chooses a step to mark. Every other tab is text that scrolls.

import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { Label } from '../../../dataset/schemas/judging.js';
import type { BlindRecord } from '../../../labelling/blind-record.js';
import { clamp } from '../../../views/layout.js';
import { Pager, sectionStart, type RowPosition, type Section } from '../../../views/pager.js';
import { styled, toPlainText, type Line } from '../../../views/spans.js';
import { renderStep } from '../../../views/steps.js';
import { Panel, TextRows, usePanelSize } from '../../components/layout.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { Tabs } from '../../components/tabs.js';
import { bind } from '../../keys.js';

/** A labeller's mark has a form of excess, and a rater's just says "unnecessary". */
interface StepMark {
  step: number;
  form: string;
  linked?: boolean;
}

interface MarkedSteps {
  steps: BlindRecord['steps'];
  /** The index of the last request. The steps before it cannot be marked. */
  lastRequest?: number;
  /** The user's own marks. */
  marks: StepMark[];
  /** In an adjudication, the two labels whose marks are shown beside the user's. */
  disputed?: Label[];
}

/** Keeps the selected tab and the positions in it. One of `tabs` must be "steps". */
export function useRecordView(tabs: string[], markedSteps: MarkedSteps) {
  // The tab is kept by name, because a resize can add or remove other tabs.
  const [chosen, chooseTab] = useState<string>();
  const index = chosen ? Math.max(0, tabs.indexOf(chosen)) : 0;
  const tab = tabs[index] ?? 'steps';
  const scroll = useScroll(tab);
  const stepList = useStepList(markedSteps);

  /** Gives the number of the step under the cursor. From another tab, it turns to the steps. */
  function chooseStepToMark(): number | undefined {
    const { selected } = stepList;
    if (tab !== 'steps' || !selected) {
      chooseTab('steps');
      return undefined;
    }
    if (selected.source !== 'agent') throw new Error(`Step ${selected.step} is not the agent's.`);
    if (stepList.cursor < (markedSteps.lastRequest ?? 0)) {
      throw new Error(`Step ${selected.step} belongs to an earlier request, and does not count.`);
    }
    return selected.step;
  }

  const findTab = (by: number) => tabs.at((index + by) % tabs.length);
  return {
    tabs,
    tab,
    scroll,
    stepList,
    chooseStepToMark,
    /** The number of the step under the cursor, while the steps are in view. */
    selectedStep: tab === 'steps' ? stepList.selected?.step : undefined,
    keys: [
      bind('tab right l', findTab(1) ?? '', 'the next tab', () => chooseTab(findTab(1))),
      bind('shift-tab left h', '', 'the tab before', () => chooseTab(findTab(-1))),
      tab === 'steps' ? stepList.keys : scroll.keys,
    ],
  };
}

interface RecordViewProps {
  view: ReturnType<typeof useRecordView>;
  /** Renders any tab other than the steps. */
  renderTab: (tab: string, width: number) => Section[];
  note?: string;
}

export function RecordView({ view, renderTab, note }: RecordViewProps) {
  const { tabs, tab, scroll, stepList } = view;
  const { width } = usePanelSize();
  const sections = useMemo(() => tab !== 'steps' && renderTab(tab, width), [tab, width]);
  return (
    <Tabs names={tabs} selected={tabs.indexOf(tab)} note={note}>
      {sections ? (
        <ScrollView scroll={scroll} sections={sections} sectionName="file" />
      ) : (
        <StepList list={stepList} />
      )}
    </Tabs>
  );
}

const describeMarks = (step: number, marks: StepMark[]): string =>
  marks
    .filter((mark) => mark.step === step)
    .map(({ form, linked }) => `${form}${linked ? ' linked' : ''}`)
    .join(', ');

function useStepList({ steps, lastRequest = 0, marks, disputed = [] }: MarkedSteps) {
  // The cursor starts on the first disputed step, or else on the agent's first step that counts.
  const [cursor, setCursor] = useState(() => {
    const firstMarked = disputed.flatMap(({ actions }) => actions)[0]?.step ?? lastRequest + 1;
    const index = steps.findIndex(({ source, step }) => source === 'agent' && step >= firstMarked);
    return Math.max(0, index);
  });
  // This is set after the user turns a page. Otherwise the view follows the cursor.
  const [scrolledTo, setScrolledTo] = useState<RowPosition>();
  const [isFolded, setFolded] = useState(true);
  // Only `StepList` knows its size, so it leaves its pager here for the keys to use.
  const shown = useRef<{ pager: Pager; top: RowPosition }>(undefined);

  const sections = useMemo(() => {
    const unfoldHint = isFolded ? 'o unfolds' : undefined;
    return steps.map((step, index): Section => () => {
      const [head = '', ...body] = renderStep(step, step.step, {
        unfoldHint,
        isEarlier: index < lastRequest,
      });
      const ownMarks = describeMarks(step.step, marks);
      const disputedMarks = disputed.map(({ reviewer, actions }) => {
        const text = describeMarks(step.step, actions);
        return styled('yellow', text && `  (${reviewer}: ${text})`);
      });
      const title: Line = index === cursor ? styled('inverse', `» ${toPlainText(head)} `) : head;
      return [[title, styled('red', ownMarks && `  ● ${ownMarks}`), disputedMarks].flat(), ...body];
    });
  }, [cursor, marks, isFolded]);

  function moveCursor(by: number): void {
    setCursor(clamp(cursor + by, 0, steps.length - 1));
    setScrolledTo(undefined);
  }

  /** The cursor moves with the page, so that a mark never lands on a step that is out of view. */
  function turnPage(direction: 1 | -1): void {
    if (!shown.current) return;
    const { pager, top } = shown.current;
    const target = pager.move(top, direction * (pager.size.height - 1));
    setScrolledTo(target);
    setCursor(direction > 0 ? Math.max(cursor, target.section) : target.section);
  }

  const keys = [
    bind('j down', '', 'the next step', () => moveCursor(1)),
    bind('k up', '', 'the step before', () => moveCursor(-1)),
    bind('home', '', 'the first step', () => moveCursor(-Infinity)),
    bind('G end', '', 'the last step', () => moveCursor(Infinity)),
    bind('pagedown ctrl-d ctrl-f', '', 'a page down', () => turnPage(1)),
    bind('pageup ctrl-u ctrl-b', '', 'a page up', () => turnPage(-1)),
    bind('o', '', 'unfold or fold long outputs', () => {
      setFolded(!isFolded);
      setScrolledTo(undefined);
    }),
  ];
  return { selected: steps[cursor], cursor, sections, scrolledTo, shown, keys };
}

const rowsAboveCursor = 3;

function StepList({ list }: { list: ReturnType<typeof useStepList> }) {
  const { cursor, sections, scrolledTo, shown } = list;
  const size = usePanelSize();
  const pager = useMemo(
    () => new Pager(sections.length ? sections : [() => ['No steps.']], size),
    [sections, size.width, size.height],
  );
  const nearCursor = pager.move(sectionStart(cursor), -Math.min(rowsAboveCursor, size.height - 1));
  // Near the end of the steps, the view stops at the last full page.
  const top =
    scrolledTo ??
    (pager.getPage(nearCursor).hasMore ? nearCursor : pager.move(nearCursor, Infinity));
  useLayoutEffect(() => {
    shown.current = { pager, top };
  });
  const { rows, hasMore } = pager.getPage(top);
  const note = `step ${cursor + 1} of ${sections.length}, j/k step${hasMore ? ', ctrl-d/u page ↓' : ''}`;
  return (
    <Panel note={note}>
      <TextRows rows={rows} />
    </Panel>
  );
}
