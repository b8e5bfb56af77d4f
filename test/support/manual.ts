import { readFileSync } from 'node:fs';
import { bundled } from '../../src/platform/locations.js';

/** The fenced blocks of a page that are in these languages. */
export const blocksOf = (page, languages) =>
  [...readFileSync(bundled(page), 'utf8').matchAll(/^(`{3,})(\w*)\n([^]*?)^\1$/gm)]
    .filter(([, , language]) => new RegExp(`^(${languages})$`).test(language))
    .map(([, , , block]) => block);
