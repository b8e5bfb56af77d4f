import { useMemo, useState } from 'react';
import type { Label } from '../../../dataset/schemas/judging.js';
import type { BlindRecord } from '../../../labelling/blind-record.js';
import { renderStep } from '../../../views/episode.js';
import { inner, panel, type Size } from '../../../views/layout.js';
import { Pager, startOf, type Place, type Section } from '../../../views/pager.js';
import { styled, toPlainText, type Line } from '../../../views/spans.js';
import { bind, clamp } from '../../bindings.js';

/** A labeller's mark has one of the nine forms, and a rater's has none of them. */
interface Mark {
  step: number;
  form: string;
  linked?: boolean;
}

const rowsAboveCursor = 3;

const marksOn = (step: number, actions: Mark[]): string =>
  actions
    .filter((action) => action.step === step)
    .map(({ form, linked }) => `${form}${linked ? ' linked' : ''}`)
    .join(', ');

/** The steps with a cursor, the marks made so far, and in a dispute those of its two labels. */
export function useSteps(
  { steps }: Pick<BlindRecord, 'steps'>,
  actions: Mark[],
  labels: Label[],
  size: Size,
) {
  const first = labels.flatMap((label) => label.actions)[0]?.step;
  const [cursor, setCursor] = useState(() =>
    Math.max(
      0,
      steps.findIndex(({ source, step }) => source === 'agent' && step >= (first ?? 0)),
    ),
  );
  const [scrolled, setScrolled] = useState<Place>();
  const [isFolded, setFolded] = useState(true);
  const { width, height } = inner(size);

  const pager = useMemo(() => {
    const folding = isFolded ? 'o unfolds' : undefined;
    const sections = steps.map((step, at): Section => () => {
      const [head = '', ...rest] = renderStep(step, step.step, { folding });
      const own = marksOn(step.step, actions);
      const theirs = labels.flatMap((label) => {
        const marks = marksOn(step.step, label.actions);
        return marks ? [styled('yellow', `  (${label.reviewer}: ${marks})`)] : [];
      });
      const title: Line = at === cursor ? styled('inverse', `» ${toPlainText(head)} `) : head;
      return [[title, styled('red', own && `  ● ${own}`), theirs].flat(), ...rest];
    });
    return new Pager(sections.length ? sections : [() => ['No steps.']], { width, height });
  }, [cursor, actions, isFolded, width, height]);

  const nearCursor = pager.move(startOf(cursor), -Math.min(rowsAboveCursor, height - 1));
  const top =
    scrolled ?? (pager.page(nearCursor).hasMore ? nearCursor : pager.move(nearCursor, Infinity));

  function move(by: number): void {
    setCursor(clamp(cursor + by, 0, steps.length - 1));
    setScrolled(undefined);
  }

  /** The cursor comes along, so that a mark never lands on a step that is out of view. */
  function scroll(by: number): void {
    const to = pager.move(top, by);
    setScrolled(to);
    setCursor(by > 0 ? Math.max(cursor, to.section) : to.section);
  }

  const bindings = [
    bind('j down', '', 'the next step', () => move(1)),
    bind('k up', '', 'the step before', () => move(-1)),
    bind('home', '', 'the first step', () => move(-Infinity)),
    bind('G end', '', 'the last step', () => move(Infinity)),
    bind('pagedown ctrl-d ctrl-f', '', 'a page down', () => scroll(height - 1)),
    bind('pageup ctrl-u ctrl-b', '', 'a page up', () => scroll(1 - height)),
    bind('o', '', 'unfold or fold long outputs', () => {
      setFolded(!isFolded);
      setScrolled(undefined);
    }),
  ];

  function draw() {
    const { rows, hasMore } = pager.page(top);
    const more = hasMore ? ', j/k step, ctrl-d/u page ↓' : ', j/k step';
    return panel('', rows, size, `step ${cursor + 1} of ${steps.length}${more}`);
  }
  return { current: steps[cursor], bindings, draw };
}
