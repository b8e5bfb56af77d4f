// @module-tag long
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findAddedLines, formatPatch, readPatch } from '../../../src/dataset/pair/patch.js';
import { git, makeRepository, writeFiles } from '../../support/datasets.js';

function applied(root, patch) {
  execFileSync('git', ['apply', '--unidiff-zero'], {
    cwd: root,
    input: formatPatch(patch),
    stdio: 'pipe',
  });
  return readFileSync(`${root}/f`, 'utf8');
}

test("git's patches survive being read and written, and added lines have their place", () => {
  const line = fc.constantFrom(
    '',
    'a',
    'b',
    '-- a/f',
    '++ b/f',
    '@@ -1 +1 @@',
    '\\ x',
    'é\r',
    '- ',
    'diff --git a/f b/f',
  );
  const text = fc.array(line, { minLength: 2, maxLength: 12 }).map((lines) => lines.join('\n'));
  const root = makeRepository({ f: '' });
  const property = fc.property(
    text,
    text,
    fc.constantFrom('-U0', '-U3'),
    (before, after, context) => {
      fc.pre(before !== after);
      git(writeFiles(root, { f: before }), 'add', 'f');
      const patch = readPatch(
        'p',
        Buffer.from(git(writeFiles(root, { f: after }), 'diff', context)),
      );
      expect(applied(writeFiles(root, { f: before }), patch)).toBe(after);
      for (const added of findAddedLines(patch.files))
        expect(after.split('\n')[added.line - 1].replace('\r', '')).toBe(added.text);
    },
  );
  fc.assert(property, { seed: 2, numRuns: 60 });
});
