import type { Origin } from './outcome.js';
import type { Scores } from './score.js';

export const formatDatasetHash = ({ hash }: Origin['dataset']): string =>
  hash?.slice(0, 12) ?? 'not recorded';

export const listControls = ({ agents }: Scores): string[] =>
  Object.keys(agents).filter((name) => agents[name]?.scripted);

export const describeSources = ({
  runs,
  dataset,
  judge,
  note,
}: Pick<Origin, 'runs' | 'dataset' | 'judge' | 'note'>): string[] => [
  `From ${runs.join(', ')}. Dataset: ${dataset.name ? `${dataset.name}, ` : ''}hash ${formatDatasetHash(dataset)}.`,
  `Judge: ${judge}.${note ? ` ${note}` : ''}`,
];

export const describeControls = (names: string[], areLeftOut: boolean): string[] =>
  names.length
    ? [
        `Scripted controls, not real agents: ${names.join(', ')}.${areLeftOut ? ' They are in no pooled figure.' : ''}`,
      ]
    : [];
