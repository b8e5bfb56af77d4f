import { openDataset } from '../../dataset/dataset.js';
import { plural } from '../../platform/text.js';
import { exportHf, type HfOptions } from '../../release/hugging-face.js';
import { marks } from '../../views/blocks.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default async function exportToHf(invocation: Invocation<HfOptions & { pair?: string[] }>) {
  const { args, options, folder, terminal } = invocation;
  const written = await exportHf(openDataset(folder), args[0] ?? '', {
    ...options,
    pairs: options.pair,
  });
  const unproved = written.not_passed.length;
  terminal.result(written, () => [
    `Wrote ${plural(written.pairs, 'pair')} (${written.release}) and their card to ${written.folder}`,
    ...(unproved
      ? [
          [
            marks.warn,
            ` ${unproved} of them failed or have not been checked. \`paranoia release\` takes only those that pass.`,
          ],
        ]
      : []),
  ]);
  return exitStatus.fine;
}
