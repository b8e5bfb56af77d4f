import { useMemo } from 'react';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import { useStudio } from '../studio.js';

/** Opened once for a screen, since opening it again reads each repository's source again. */
export function useDataset(): Dataset {
  const { root } = useStudio();
  return useMemo(() => openDataset(root), [root]);
}
