import { renderTable } from '../../views/blocks.js';
import { styled } from '../../views/spans.js';
import type { Binding } from '../bindings.js';
import { keyName } from '../frame.js';
import { Page } from './page.js';

export function Help({ bindings }: { bindings: Binding[] }) {
  const taken = new Set<string>();
  const rows = bindings.flatMap(({ keys, does }) => {
    const free = keys.filter((key) => !taken.has(key));
    for (const key of keys) taken.add(key);
    return free.length && does ? [[styled('cyan', free.map(keyName).join(' ')), does]] : [];
  });
  const lines = [
    ...renderTable([], [...rows, [styled('cyan', 'ctrl-c'), 'quit at once']]),
    '',
    'Each change is saved as you make it.',
  ];
  return <Page title="Keys" lines={lines} />;
}
