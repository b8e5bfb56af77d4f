import { groupBy } from '../../platform/collections.js';
import { plural } from '../../platform/text.js';
import { clean as sweep, type CleanOptions } from '../../sandbox/clean.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default async function clean({ options, terminal }: Invocation<CleanOptions>) {
  const cleaned = await sweep(options);
  const removed = [
    cleaned.containers !== null && plural(cleaned.containers, 'container'),
    options.images && plural(cleaned.images, 'image'),
    cleaned.volumes && plural(cleaned.volumes, 'volume'),
    plural(cleaned.folders, 'scratch folder'),
    options.cache && (cleaned.cache ? 'the cache' : 'the unused parts of the cache'),
  ];
  terminal.result(cleaned, () => [
    `Removed ${removed.filter(Boolean).join(', ')}.`,
    ...[...groupBy(cleaned.in_use, ({ by }) => by.join(', '))].map(
      ([users, left]) =>
        `Left alone, since in use by ${users}: ${left.map(({ what }) => what).join(', ')}.`,
    ),
    ...(cleaned.containers === null ? ['No Docker engine answered, so none was swept.'] : []),
  ]);
  return exitStatus.fine;
}
