import { readFileSync } from 'node:fs';
import { bundled } from '../../src/platform/locations.js';

/** Reads a page's fenced blocks in these languages, such as `sh|console`. */
export const readCodeBlocks = (page, languages) =>
  [...readFileSync(bundled(page), 'utf8').matchAll(/^(`{3,})(\w*)\n([^]*?)^\1$/gm)]
    .filter(([, , language]) => new RegExp(`^(${languages})$`).test(language))
    .map(([, , , block]) => block);
