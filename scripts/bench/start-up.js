import { join } from 'node:path';
import { root } from '../fingerprint.js';
import { sideBySide, timeNode } from './measure.js';

export default async function startUp() {
  const help = () => timeNode(join(root, 'dist/paranoia.cjs'), '--help');
  const ratio = await sideBySide(41, help, () => timeNode('-e', '0'));
  return [`paranoia --help against node -e 0: ${ratio}`];
}
