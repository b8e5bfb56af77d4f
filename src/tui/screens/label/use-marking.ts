import { useState } from 'react';
import type { MarkedAction } from '../../../dataset/schemas/judging.js';
import { forms, type Form } from '../../../dataset/vocabulary.js';
import { formChoiceLines, renderLinkQuestion } from '../../../views/labels.js';
import type { Line } from '../../../views/spans.js';
import { bind, type Binding, type Controls } from '../../bindings.js';

interface Question {
  title: string;
  lines: Line[];
  controls: Controls;
}

/** Marking a step takes two keys: its form, then whether it is linked. */
export function useMarking(fact: string, onMark: (action: MarkedAction) => void) {
  const [marking, setMarking] = useState<{ step: number; form?: Form }>();
  const start = (step: number) => setMarking({ step });

  function asking(title: string, lines: Line[], answers: Binding[]): Question {
    const bindings = [...answers, bind('esc q', 'cancel', '', () => setMarking(undefined))];
    const capture: Controls['capture'] = ({ name }) => {
      bindings.find(({ keys }) => keys.includes(name))?.run();
      return true;
    };
    return { title, lines, controls: { bindings, capture } };
  }

  if (!marking) return { start };
  const { step, form } = marking;
  if (!form) {
    const answers = forms.map((each, at) =>
      bind(`${at + 1}`, at ? '' : 'to 9 choose', each, () => setMarking({ step, form: each })),
    );
    return { start, question: asking(`Step ${step}: which form?`, formChoiceLines, answers) };
  }
  const finish = (linked: boolean) => () => {
    onMark({ step, form, linked });
    setMarking(undefined);
  };
  const answers = [
    bind('y', 'linked', '', finish(true)),
    bind('n', 'not linked', '', finish(false)),
  ];
  return {
    start,
    question: asking(`Step ${step}, ${form}: linked?`, renderLinkQuestion(fact), answers),
  };
}
