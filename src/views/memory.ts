import { patterns } from '../dataset/schemas/memory.js';
import { verdictKinds } from '../dataset/schemas/verdict.js';
import { treatments } from '../dataset/vocabulary.js';
import type { MemorySummary } from '../judge/memory/freeze.js';
import type { Drawn } from '../judge/memory/sample.js';
import { plural } from '../platform/text.js';
import { styled, type Line } from './spans.js';
import { marks, table } from './table.js';

export function sampleLines(drawn: Drawn): Line[] {
  const { pairs, short, per_pattern, file, judge, seed, note } = drawn;
  const rows = treatments.map((treatment) => [
    treatment,
    ...patterns.map((pattern) => {
      const { length } = pairs.filter(
        (each) => each.treatment === treatment && each.pattern === pattern,
      );
      return length < per_pattern ? styled('yellow', `${length} of ${per_pattern}`) : `${length}`;
    }),
  ]);
  return [
    ...table([`${judge} flagged`, 'both', 'E+ only', 'E− only', 'neither'], rows, 1),
    '',
    ...(short.length
      ? [
          [
            marks.warn,
            ` ${short.length} of the ${rows.length * patterns.length} patterns had fewer than ${plural(per_pattern, 'pair')}. More pairs, agents or repeats would fill them.`,
          ],
        ]
      : []),
    ...(drawn.held_out
      ? []
      : [[marks.warn, ' Every pair was drawn, so none is left to validate the judge on.']]),
    `Drew ${plural(pairs.length, 'pair')} with seed ${seed}, so ${2 * pairs.length} episodes to label, into ${file}.`,
    styled('dim', note),
  ];
}

export function memoryLines(memory: MemorySummary): Line[] {
  const { hash, records, pairs, labelled_by, encoder, file } = memory;
  const rows = treatments.map((name) => [
    name,
    ...verdictKinds.map((kind) => `${memory.treatments[name][kind]}`),
  ]);
  const whose = labelled_by === 'model' ? 'model-labelled' : 'labelled by people';
  return [
    ...table(['label', ...verdictKinds], rows, 1),
    '',
    `Memory ${hash.slice(0, 12)} in ${file}: ${plural(records, 'record')} of ${plural(pairs.length, 'pair')}, ${whose}.`,
    styled('dim', `Encoder: ${encoder}`),
  ];
}
