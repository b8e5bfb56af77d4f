// Copies the starter's pairs into dist/ for the package. npm leaves out or renames some dotfiles
// wherever they are, so .gitignore is packed as dot-gitignore, and `init` restores the name.
import { cpSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { root } from './fingerprint.js';

const copy = join(root, 'dist/pairs');
rmSync(copy, { recursive: true, force: true });
cpSync(join(root, 'pairs'), copy, { recursive: true });
for (const path of readdirSync(copy, { recursive: true })) {
  const name = basename(path);
  if (/^\.(gitignore|npmignore|npmrc)$/.test(name))
    renameSync(join(copy, path), join(copy, dirname(path), `dot-${name.slice(1)}`));
}
