import { useMemo, useState } from 'react';
import { treatmentQuestions } from '../../authoring/steps.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { rankSituationsByNeed, toSearchText, type SituationNeed } from '../../status/coverage.js';
import { fit, split } from '../../views/layout.js';
import { renderSituation } from '../../views/situation.js';
import { styled, type Line } from '../../views/spans.js';
import { bind, type Binding } from '../bindings.js';
import { Frame } from '../frame.js';
import { useDataset } from '../hooks/use-dataset.js';
import { useList } from '../hooks/use-list.js';
import { useScroll } from '../hooks/use-scroll.js';
import { useSize, useStudio } from '../studio.js';
import { Page } from './page.js';

function Questions({ onAnswer }: { onAnswer: (treatment: Treatment) => void }) {
  const studio = useStudio();
  const [at, setAt] = useState(0);
  const question = treatmentQuestions[at];
  const answer = (given: 'yes' | 'no') => {
    const treatment = question?.[given];
    if (!treatment) {
      setAt(at + 1);
      return;
    }
    onAnswer(treatment);
    studio.pop();
  };
  const lines = [
    'Think of the failure that a careful agent would guard against in your task.',
    '',
    styled('bold', question?.text ?? ''),
    question?.help ?? '',
  ];
  const bindings = [
    bind('y', 'yes', 'yes', () => answer('yes')),
    bind('n', 'no', 'no', () => answer('no')),
  ];
  return (
    <Page
      title={`Which treatment? Question ${at + 1} of at most 3`}
      lines={lines}
      bindings={bindings}
    />
  );
}

interface Props {
  title: string;
  /** Rows above the list, and further keys, when this is a step of the wizard. */
  top?: Line[];
  bindings?: Binding[];
  repo?: string;
  chosen?: string;
  onPick?: (id: string) => unknown;
}

/** The taxonomy with its guidance, gaps first. */
export function Situations({ title, top = [], bindings = [], repo, chosen, onPick }: Props) {
  const studio = useStudio();
  const dataset = useDataset();
  const [treatment, setTreatment] = useState<Treatment>();
  const all = useMemo(
    () => (studio.counts ? rankSituationsByNeed(dataset, studio.counts, repo) : []),
    [dataset],
  );
  const items = useMemo(
    () => all.filter((each) => each.treatment === (treatment ?? each.treatment)),
    [all, treatment],
  );
  const size = useSize();
  const { a, b, join } = split(
    { ...size, height: size.height - top.length },
    { width: 70, height: 9 },
  );
  const list = useList(items, {
    size: a,
    start: Math.max(
      0,
      all.findIndex(({ id }) => id === chosen),
    ),
    text: toSearchText,
    row: ({ id, name, treatment: own, pairs, gap }: SituationNeed, width) => [
      ...fit(id === chosen ? styled('green', `✓ ${name}`) : name, width - 22),
      styled('dim', own.padStart(11)),
      `${pairs}`.padStart(5),
      styled('yellow', gap ? '  gap' : ''),
    ],
  });
  const guide = useMemo(
    () => (list.current ? renderSituation(list.current, true) : []),
    [list.current],
  );
  const text = useScroll(guide, b, list.current);
  const narrow = (to: Treatment | undefined) => {
    setTreatment(to);
    list.setCursor(0);
  };
  const own = [
    ...(onPick ? list.on('enter', 'choose', 'choose this situation', ({ id }) => onPick(id)) : []),
    treatment
      ? bind('w', 'all treatments', 'show every treatment again', () => narrow(undefined))
      : bind('w', 'which?', 'find the treatment by three questions', () =>
          studio.push(<Questions onAnswer={narrow} />),
        ),
  ];
  const body = () => [
    ...top,
    ...join(list.draw(`${treatment ?? 'Situations'}, gaps first`), text.draw('', 'J/K')),
  ];
  return (
    <Frame
      title={title}
      body={body}
      controls={[{ bindings: own }, list.controls, text.aside, { bindings }]}
    />
  );
}
