import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { Label } from '../../../dataset/schemas/judging.js';
import type { BlindRecord } from '../../../labelling/blind-record.js';
import { renderStep } from '../../../views/episode.js';
import { clamp } from '../../../views/layout.js';
import { Pager, sectionStart, type RowPosition, type Section } from '../../../views/pager.js';
import { styled, toPlainText, type Line } from '../../../views/spans.js';
import { Panel, TextRows, usePanelSize } from '../../components/layout.js';
import { bind } from '../../keys.js';

/** A labeller's mark has one of the nine forms, and a rater's has none of them. */
interface Mark {
  step: number;
  form: string;
  linked?: boolean;
}

const rowsAboveCursor = 3;

const describeMarks = (step: number, actions: Mark[]): string =>
  actions
    .filter((action) => action.step === step)
    .map(({ form, linked }) => `${form}${linked ? ' linked' : ''}`)
    .join(', ');

/** The steps with a cursor, the marks made so far, and in a dispute the marks of its two labels. */
export function useStepList(
  { steps }: Pick<BlindRecord, 'steps'>,
  actions: Mark[],
  labels: Label[],
) {
  const firstMarked = labels.flatMap((label) => label.actions)[0]?.step ?? 0;
  const [cursor, setCursor] = useState(() =>
    Math.max(
      0,
      steps.findIndex(({ source, step }) => source === 'agent' && step >= firstMarked),
    ),
  );
  const [scrolledTo, setScrolledTo] = useState<RowPosition>();
  const [isFolded, setFolded] = useState(true);
  const view = useRef<{ pager: Pager; top: RowPosition }>(undefined);

  const sections = useMemo(() => {
    const folding = isFolded ? 'o unfolds' : undefined;
    return steps.map((step, index): Section => () => {
      const [head = '', ...rest] = renderStep(step, step.step, { folding });
      const own = describeMarks(step.step, actions);
      const theirs = labels.map((label) => {
        const text = describeMarks(step.step, label.actions);
        return styled('yellow', text && `  (${label.reviewer}: ${text})`);
      });
      const title: Line = index === cursor ? styled('inverse', `» ${toPlainText(head)} `) : head;
      return [[title, styled('red', own && `  ● ${own}`), theirs].flat(), ...rest];
    });
  }, [cursor, actions, isFolded]);

  function move(by: number): void {
    setCursor(clamp(cursor + by, 0, steps.length - 1));
    setScrolledTo(undefined);
  }

  /** The cursor comes along, so that a mark never lands on a step that is out of view. */
  function turnPage(direction: 1 | -1): void {
    if (!view.current) return;
    const { pager, top } = view.current;
    const target = pager.move(top, direction * (pager.size.height - 1));
    setScrolledTo(target);
    setCursor(direction > 0 ? Math.max(cursor, target.section) : target.section);
  }

  const keys = [
    bind('j down', '', 'the next step', () => move(1)),
    bind('k up', '', 'the step before', () => move(-1)),
    bind('home', '', 'the first step', () => move(-Infinity)),
    bind('G end', '', 'the last step', () => move(Infinity)),
    bind('pagedown ctrl-d ctrl-f', '', 'a page down', () => turnPage(1)),
    bind('pageup ctrl-u ctrl-b', '', 'a page up', () => turnPage(-1)),
    bind('o', '', 'unfold or fold long outputs', () => {
      setFolded(!isFolded);
      setScrolledTo(undefined);
    }),
  ];
  return { selected: steps[cursor], cursor, sections, scrolledTo, view, keys };
}

export function StepList({ steps }: { steps: ReturnType<typeof useStepList> }) {
  const { cursor, sections, scrolledTo, view } = steps;
  const size = usePanelSize();
  const pager = useMemo(
    () => new Pager(sections.length ? sections : [() => ['No steps.']], size),
    [sections, size.width, size.height],
  );
  const nearCursor = pager.move(sectionStart(cursor), -Math.min(rowsAboveCursor, size.height - 1));
  const top =
    scrolledTo ??
    (pager.getPage(nearCursor).hasMore ? nearCursor : pager.move(nearCursor, Infinity));
  useLayoutEffect(() => {
    view.current = { pager, top };
  });
  const { rows, hasMore } = pager.getPage(top);
  return (
    <Panel
      note={`step ${cursor + 1} of ${sections.length}, j/k step${hasMore ? ', ctrl-d/u page ↓' : ''}`}
    >
      <TextRows rows={rows} />
    </Panel>
  );
}
