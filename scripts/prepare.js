// Builds the parts of the package that are out of date. npm runs this script before it packs.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildInputs, fingerprint, readIfThere, root } from './fingerprint.js';

// npm builds a git URL with a second npm, which inherits -g. Both then write to the same folder
// at once, and leave at best a link to a deleted clone.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') {
  console.error('npm cannot build a git URL under -g. Pack it first:');
  console.error('  npm install -g "./$(npm pack --silent --allow-git=all GIT_URL)"');
  process.exit(2);
}

await import('./setup.js');

const id = fingerprint(...buildInputs, 'pairs', 'scripts/starter.js', 'scripts/types.js');
if (readIfThere('dist/package-id') !== id) {
  await import('./starter.js');
  await import('./types.js');
  writeFileSync(join(root, 'dist/package-id'), id);
}
