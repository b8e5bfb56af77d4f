import { openDataset } from '../../dataset/dataset.js';
import { loadPair } from '../../dataset/pair/pair.js';
import { listScripts } from '../../review/scripts.js';
import { describePair } from '../../status/pairs.js';
import { renderPairDetails } from '../../views/pair.js';
import { renderScripts } from '../../views/review.js';
import type { Studio } from '../studio.js';
import { Page } from './page.js';

export function readScripts(studio: Studio, id: string): void {
  const scripts = listScripts([loadPair(openDataset(studio.root), id)]);
  studio.push(<Page title={`Scripts of ${id}`} lines={renderScripts(scripts)} />);
}

export function readWholePair(studio: Studio, id: string): void {
  const details = describePair(openDataset(studio.root), id, studio.user);
  studio.push(<Page title={id} lines={renderPairDetails(details)} />);
}
