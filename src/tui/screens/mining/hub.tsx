import { useMemo, useState } from 'react';
import { openDataset } from '../../../dataset/dataset.js';
import { funnelOf, type Funnel } from '../../../mining/funnel.js';
import { errorMessage } from '../../../platform/errors.js';
import { fit, inner, panel, restyled, split, wrap } from '../../../views/layout.js';
import { renderFunnel, suggestMiningStep } from '../../../views/mining.js';
import { styled, type Line } from '../../../views/spans.js';
import { bind, clamp, movement } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useScreen, useSize, type Studio } from '../../studio.js';
import { switchUser } from '../switch-user.js';
import { openCoding } from './coding.js';
import { openConsolidation } from './consolidation.js';
import { openHoldout } from './holdout.js';
import { importFlow, screenFlow } from './intake.js';
import { browse } from './segment-list.js';

const steps: [key: string, name: string, does: string, open: (studio: Studio) => unknown][] = [
  ['i', 'import', 'store logs, de-identified', importFlow],
  ['s', 'screen', 'flag segments that may be over-defensive', screenFlow],
  ['b', 'browse', 'read the segments, and start a pair from one', browse],
  ['c', 'code', 'keep or exclude each candidate, alone', (studio) => openCoding(studio, false)],
  ['d', 'discuss', 'settle what two reviewers differ on', (studio) => openCoding(studio, true)],
  ['o', 'hold out', 'set a sample aside, and later assign it', (studio) => openHoldout(studio)],
  ['m', 'cluster', 'merge, split and name situations', openConsolidation],
];

function read(root: string): Funnel | string {
  try {
    return funnelOf(openDataset(root));
  } catch (error) {
    return errorMessage(error);
  }
}

export function MiningHub() {
  const { studio, isOnTop } = useScreen();
  // Screens above this one change the files with every key, and a large store is slow to count.
  const funnel = useMemo(() => (isOnTop ? read(studio.root) : ''), [isOnTop, studio.revision]);
  const [cursor, setCursor] = useState(0);
  const { a, b, join } = split(useSize(), { width: 66, height: steps.length + 2 });
  const bindings = [
    bind('enter l right', 'open', 'take this step', () => steps[cursor]?.[3](studio)),
    ...steps.map(([key, , does, open]) => bind(key, '', does, () => open(studio))),
    bind('D', '', 'settle the held-out segments that two differ on', () =>
      openHoldout(studio, true),
    ),
    bind('u', 'user', 'work under another name', () => switchUser(studio)),
    ...movement((by) => setCursor(clamp(cursor + by, 0, steps.length - 1)), steps.length),
  ];

  function glance(): Line[] {
    if (typeof funnel === 'string') return [styled('red', funnel)];
    const { text, key } = suggestMiningStep(funnel);
    return [
      ...renderFunnel(funnel, inner(b).width),
      '',
      [styled('green', `Next: ${text}.`), ' Press ', styled('cyan', key), '.'],
    ];
  }

  function body() {
    const rows = steps.map(([key, name, does], at): Line => {
      const mark = at === cursor ? '› ' : '  ';
      const line = [mark, styled('cyan', `${key} `), styled('bold', name.padEnd(10)), does];
      return at === cursor ? restyled('inverse', fit(line, inner(a).width)) : line;
    });
    return join(panel('Steps', rows, a), panel('Funnel', wrap(glance(), inner(b).width), b));
  }
  return <Frame title="Mine" body={body} controls={[{ bindings }]} />;
}
