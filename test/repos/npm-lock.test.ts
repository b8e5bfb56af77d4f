import { expect, test } from 'vitest';
import { npmLocker } from '../../src/repos/recipes/node.js';

test("a lock names no registry's address, but keeps a URL that the project asks for", () => {
  const own = 'https://example.com/b.tgz';
  const packages = {
    '': { dependencies: { a: '^1.0.0', b: own } },
    'node_modules/a': { version: '1.0.0', resolved: 'https://me:word@example.org/download/a/1' },
    'node_modules/b': { version: '2.0.0', resolved: own },
  };
  expect(JSON.parse(npmLocker.clean(JSON.stringify({ packages }))).packages).toEqual({
    ...packages,
    'node_modules/a': { version: '1.0.0' },
  });
});
