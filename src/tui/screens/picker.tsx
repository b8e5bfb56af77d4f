import { toPlainText, type Line } from '../../views/spans.js';
import { Frame } from '../frame.js';
import { useList } from '../hooks/use-list.js';
import { useSize, useStudio, type Studio } from '../studio.js';

interface Choice<T> {
  value: T;
  row: Line;
}

function Picker<T>({
  title,
  question,
  choices,
  onPick,
}: {
  title: string;
  question: string;
  choices: Choice<T>[];
  onPick: (value: T) => void;
}) {
  const studio = useStudio();
  const list = useList(choices, {
    size: useSize(),
    row: ({ row }) => row,
    text: ({ row }) => toPlainText(row),
  });
  const bindings = list.on('enter l right', 'choose', 'choose this one', ({ value }) => {
    studio.pop();
    onPick(value);
  });
  return (
    <Frame
      title={title}
      body={() => list.draw(question)}
      controls={[{ bindings }, list.controls]}
    />
  );
}

/** Resolves with the choice. Going back leaves it unresolved, which ends the flow that asked. */
export const pick = <T,>(
  studio: Studio,
  title: string,
  question: string,
  choices: Choice<T>[],
): Promise<T> =>
  new Promise((onPick) => studio.push(<Picker {...{ title, question, choices, onPick }} />));
