// Asks which further variant a pair should gain or lose, and shows what was proposed.

import { compareFurtherVariants } from '../../../authoring/inspect.js';
import { removeVariant, varyPair } from '../../../authoring/varying/vary-pair.js';
import { readPairFolder } from '../../../dataset/pair/folder.js';
import { listFurtherFolders } from '../../../dataset/pair/further.js';
import { furtherKinds, type FurtherKind } from '../../../dataset/variants.js';
import { renderFurtherComparison, renderVaried } from '../../../views/further.js';
import { styled } from '../../../views/spans.js';
import { pick } from '../../components/picker.js';
import { openPage } from '../../components/screen.js';
import type { Studio } from '../../studio.js';

const meanings: Record<FurtherKind, string> = {
  moved: 'the fact stands in the other location',
  dispersed: 'it follows only from several places; asks your model',
  conflicting: 'a stale statement contradicts it; asks your model, if you have one',
  earlier: 'it was given in an earlier turn',
};

export async function askToVary(studio: Studio, id: string): Promise<void> {
  const names = listFurtherFolders(readPairFolder(studio.openDataset(), id));
  const act = await pick<() => Promise<void> | void>(studio, id, 'Which further variant?', [
    ...furtherKinds.map((kind) => ({
      value: () => propose(studio, id, kind, names),
      row: [kind, styled('dim', `  ${meanings[kind]}`)],
    })),
    ...names.map((name) => ({
      value() {
        const { kept } = removeVariant(studio.openDataset(), id, name);
        studio.markFilesChanged();
        studio.showMessage(`Removed ${name}. It is kept in ${kept}.`);
      },
      row: `remove ${name}`,
    })),
  ]);
  await act();
}

async function propose(studio: Studio, id: string, kind: FurtherKind, taken: string[]) {
  const name = taken.includes(kind) ? await studio.ask(`A name other than ${kind}`) : kind;
  if (name === undefined) return;
  const lines = await studio.runJob('proposing a variant', async (job) => {
    const dataset = studio.openDataset();
    const varied = await varyPair(dataset, id, { ...job, kind, name: name.trim() });
    const all = await compareFurtherVariants(dataset, id, job);
    const comparison = all.find(({ variant }) => variant.name === varied.name);
    return (width: number) =>
      comparison ? renderFurtherComparison(comparison, width) : renderVaried(varied);
  });
  if (!lines) return;
  studio.recount();
  openPage(studio, `${id}: ${name}`, lines);
}
