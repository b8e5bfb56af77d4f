import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Hashes these files and folders of the checkout. */
export function fingerprint(...paths) {
  const hash = createHash('sha256');
  function add(path) {
    const full = join(root, path);
    if (!statSync(full).isDirectory()) hash.update(`${path}\0`).update(readFileSync(full));
    else for (const name of readdirSync(full).sort()) add(`${path}/${name}`);
  }
  paths.forEach(add);
  return hash.digest('hex').slice(0, 16);
}

export const buildInputs = ['src', 'package-lock.json', 'scripts/build.js', 'scripts/notices.js'];

export function readIfThere(path) {
  const full = join(root, path);
  return existsSync(full) ? readFileSync(full, 'utf8') : undefined;
}
