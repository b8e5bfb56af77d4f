import { openDataset } from '../../dataset/dataset.js';
import { freezeRelease } from '../../release/freeze.js';
import { renderFrozenRelease } from '../../views/release.js';
import { bind } from '../bindings.js';
import type { Studio } from '../studio.js';
import { Page } from './page.js';
import { pick } from './picker.js';

/** Shows what a release would hold, and freezes it on a key. */
export async function release(studio: Studio): Promise<void> {
  const unreviewed = await pick(studio, 'Release', 'Which pairs?', [
    { value: false, row: 'those that are accepted' },
    { value: true, row: 'all that pass their checks; the card says that they are not reviewed' },
  ]);
  const freeze = (dryRun: boolean, name?: string) =>
    studio.work('checking the pairs', (job) =>
      freezeRelease(openDataset(studio.root), {
        ...job,
        unreviewed,
        dryRun,
        name,
        onPair: ({ id }, { done, total }) => job.onStep(`[${done}/${total}] checked ${id}`),
      }),
    );
  const plan = await freeze(true);
  if (!plan) return;
  const confirm = bind('enter', 'freeze', 'name the release, and write it', async () => {
    const name = await studio.ask('Its name', plan.release.name);
    const frozen = name ? await freeze(false, name.trim()) : undefined;
    if (!frozen) return;
    studio.pop();
    studio.push(<Page title="Release" lines={renderFrozenRelease(frozen)} />);
  });
  studio.push(<Page title="Release" lines={renderFrozenRelease(plan)} bindings={[confirm]} />);
}
