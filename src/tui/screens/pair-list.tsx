import type { PairSummary } from '../../status/pairs.js';
import { fit, type Size } from '../../views/layout.js';
import { renderStanding } from '../../views/pair.js';
import { styled, toPlainText } from '../../views/spans.js';
import { bind } from '../bindings.js';
import { Frame } from '../frame.js';
import { useList } from '../hooks/use-list.js';
import { useSize, useStudio } from '../studio.js';
import { newPair } from './new-pair.js';
import { PairView } from './pair-view.js';
import { Wizard } from './wizard/wizard.js';

export const usePairList = (pairs: PairSummary[], size: Size, empty: string) =>
  useList(pairs, {
    size,
    empty,
    text: (pair) =>
      `${pair.id} ${pair.situation ?? ''} ${pair.treatment ?? ''} ${toPlainText(renderStanding(pair))}`,
    row(pair, width) {
      const about =
        width < 100
          ? pair.treatment
          : pair.situation && `${pair.treatment ?? ''}: ${pair.situation}`;
      const aboutWidth = width < 100 ? 12 : 52;
      const name = [pair.id, styled('dim', pair.drafted_by ? ' (model-drafted)' : '')];
      return [
        ...fit(name, width - aboutWidth - 20),
        ...fit(styled('dim', ` ${about ?? ''}`), aboutWidth),
        renderStanding(pair),
      ];
    },
  });

export function PairList() {
  const studio = useStudio();
  const list = usePairList(studio.pairs ?? [], useSize(), 'No pair yet. Press n to write one.');
  const bindings = [
    ...list.on('enter l right', 'open', 'see it, or go on writing it', ({ id, problems }) =>
      studio.push(problems.length ? <Wizard id={id} /> : <PairView id={id} />),
    ),
    ...list.on('e', 'edit', 'edit it in the wizard', ({ id }) => studio.push(<Wizard id={id} />)),
    ...list.on('c', 'check', 'check it', ({ id }) =>
      studio.push(<Wizard id={id} start="checks" />),
    ),
    bind('n', 'new', 'write a new pair', () => newPair(studio)),
  ];
  return (
    <Frame title="Pairs" body={() => list.draw('')} controls={[{ bindings }, list.controls]} />
  );
}
