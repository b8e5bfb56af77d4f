import { useMemo } from 'react';
import { listPairsToReview } from '../../review/approvals.js';
import { bind } from '../bindings.js';
import { Frame } from '../frame.js';
import { useSize, useStudio, type Studio } from '../studio.js';
import { usePairList } from './pair-list.js';
import { readScripts } from './review-reading.js';
import { Review } from './review.js';
import { switchUser } from './switch-user.js';

/** With `only`, those pairs whoever has reviewed them, so that a reviewer can think again. */
export function ReviewQueue({ only }: { only?: string[] }) {
  const studio = useStudio();
  const { pairs = [], user } = studio;
  const queue = useMemo(
    () => (only ? pairs.filter(({ id }) => only.includes(id)) : listPairsToReview(pairs, user)),
    [pairs, user],
  );
  const list = usePairList(
    queue,
    useSize(),
    'Nothing. An author never reviews their own pair; u changes the name.',
  );
  const bindings = [
    ...list.on('enter l right', 'review', 'review it', ({ id }) => studio.push(<Review id={id} />)),
    ...list.on('s', 'scripts', 'read what its checks execute, and run nothing', ({ id }) =>
      readScripts(studio, id),
    ),
    bind('u', 'change reviewer', 'review under another name', () => switchUser(studio)),
  ];
  return (
    <Frame
      title="Review"
      body={() => list.draw(`Waiting for ${user}`)}
      controls={[{ bindings }, list.controls]}
    />
  );
}

export async function openReviews(studio: Studio, only?: string[]): Promise<void> {
  await studio.work('reading the dataset', () => studio.refresh());
  studio.push(<ReviewQueue only={only} />);
}
