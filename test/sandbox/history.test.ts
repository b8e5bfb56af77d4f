// @module-tag long
import { expect, test } from 'vitest';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { runInternalScript } from '../../src/sandbox/commands.js';
import { fixedTime, largeTree } from '../../src/sandbox/history.js';
import { withSandbox } from '../../src/sandbox/sandbox.js';
import { Sandboxes } from '../../src/sandbox/sandboxes.js';
import { makeDataset } from '../support/datasets.js';
import { needs } from '../support/needs.js';

const manyFiles = Array.from({ length: largeTree }, (_, at) => [
  `lib/${at % 9}/${at}`,
  `file ${at}\n`,
]);
const source = { ...Object.fromEntries(manyFiles), 'CLAUDE.md': 'Be careful.\n' };

const inspectScript = `
git --no-optional-locks status --porcelain; git fsck --unreachable --no-reflogs 2>&1
echo commits $(git rev-list --all | wc -l)
git cat-file --batch-all-objects --batch | grep -ac 'every test runs\\|Be careful\\|file 0$\\|stashed' || :
git show HEAD:lib/0/0 HEAD:seen
find . -printf '%Ts\\n' | sort -u
git rev-parse HEAD^{tree}; rm .git/index; git add -A; git write-tree`;

test.for(['bwrap', 'docker'])(
  "in %s, a large repository's variant brings few packs, and nothing of the base's commit is left",
  async (sandbox, context) => {
    await needs(context, sandbox);
    const dataset = makeDataset({
      files: Object.fromEntries(
        Object.entries(source).map(([path, text]) => [`pairs/greeter/source/${path}`, text]),
      ),
      pair: {
        // The same size, and in the end the same date.
        'fixtures/setup.sh': "echo 'FILE 0' >lib/0/0",
        'fixtures/minus.sh': 'git show HEAD:lib/0/0 >seen; echo stashed >>lib/1/1; git stash -q',
      },
    });
    const pair = loadPair(dataset, 'greeter/welcome');
    const minus = await new Sandboxes(dataset, { sandbox }).workspace(pair, 'minus');
    const packs = minus.entries.filter(
      ({ path, type }) => type === 'file' && path.endsWith('.pack'),
    );
    expect(packs.length).toBeLessThan(8);

    const lines = (
      await withSandbox(minus, undefined, (open) => runInternalScript(open, inspectScript))
    ).split('\n');
    const [committed, rebuilt] = lines.splice(-3);
    expect(lines).toEqual([
      'commits 1',
      '0',
      'FILE 0',
      'FILE 0',
      `${fixedTime}`,
      `${fixedTime + 2}`,
    ]);
    expect(committed).toBe(rebuilt);
  },
);
