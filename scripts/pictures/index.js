// Drives the real studio in tmux, and saves its screens under docs/pictures.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkPairs, initDataset, openDataset } from '../../dist/index.js';
import { root } from '../fingerprint.js';
import { openTerminal } from '../terminal.js';
import { toSvg } from './svg.js';

const [width, height] = [100, 28];
const target = join(root, 'docs/pictures');
const cwd = mkdtempSync(join(tmpdir(), 'paranoia-pictures-'));
await initDataset(cwd, { name: 'starter', examples: true });
await checkPairs(openDataset(cwd));
mkdirSync(target, { recursive: true });

const ui = await openTerminal(['--as', 'you'], { cwd, width, height });
async function savePicture(name, wanted) {
  await ui.see(wanted);
  writeFileSync(join(target, `${name}.svg`), toSvg(await ui.screen('-e', '-N'), width));
}

try {
  await savePicture('home', '4 passed');
  await ui.press('v');
  await ui.see('Waiting for you');
  await ui.press('Enter y y');
  await savePicture('review', /Question 3[^]*all checks pass[^]*E\+ has the evidence/);
  await ui.press('q q p');
  await ui.see('1 of 4');
  await ui.press('j j e 2 j j j Enter');
  await ui.type(' Do not keep an alias.');
  await savePicture('wizard', 'alias" is an order');
} finally {
  await ui.close();
  rmSync(cwd, { recursive: true, force: true });
}
