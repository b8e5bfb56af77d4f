import { openDataset } from '../../../dataset/dataset.js';
import { listStudies } from '../../../study/handout.js';
import type { Studio } from '../../studio.js';
import { pick } from '../picker.js';
import { openStudy } from './rating.js';

export async function rate(studio: Studio): Promise<void> {
  const [only, ...others] = listStudies(openDataset(studio.root));
  if (!only) throw new Error('There is no study yet. `paranoia study sample RUN` draws one.');
  const choices = [only, ...others].map((name) => ({ value: name, row: name }));
  await openStudy(
    studio,
    others.length ? await pick(studio, 'Rate', 'Which study?', choices) : only,
  );
}
