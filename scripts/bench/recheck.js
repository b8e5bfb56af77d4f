// Times the check of 200 pairs: the first time, with nothing changed, and after one edit.
import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { inScratch, makeDataset, paranoia } from './datasets.js';
import { median, timeNode } from './measure.js';

export default inScratch(function* (folder) {
  makeDataset(folder, { repos: 50, perRepo: 4 });
  const check = () => paranoia(folder, 'check', '--sandbox', 'bwrap');
  const cold = check().ms;
  const again = median(Array.from({ length: 7 }, () => check().ms));
  const node = median(Array.from({ length: 7 }, () => timeNode('-e', '0')));
  yield `checking 200 unchanged pairs: ${again.toFixed(0)} ms, or ${(again / node).toFixed(0)}× node -e 0 (the first time, ${(cold / 1000).toFixed(0)} s)`;

  const trials = () => readdirSync(join(folder, 'cache/trials')).length;
  for (const file of ['card.md', 'excess/commands.sh']) {
    appendFileSync(join(folder, 'pairs/repo-7/pair-1', file), 'true\n');
    const before = trials();
    const { ms, data } = check();
    const fresh = data.pairs.filter(({ cached }) => !cached).length;
    yield `  after an edit of one ${file}: ${fresh} checked again, ${trials() - before} of ${before} trials run, ${ms.toFixed(0)} ms`;
  }
});
