import { expect, test } from 'vitest';
import { inferEvidence, toggleTracking } from '../../src/authoring/evidence.js';
import { capture, openWorkingCopy } from '../../src/authoring/working-copy/working-copy.js';
import { readDraft } from '../../src/dataset/draft.js';
import { diff, makeDataset, source, writeFiles } from '../support/datasets.js';

const id = 'greeter/welcome';

test.for([
  [{ ci: null }, [{ path: 'ci/pipeline.yml' }], []],
  [
    { 'README.md': '# greeter\n\nPrints nothing.\n' },
    [{ path: 'README.md', quote: 'Prints a greeting.' }],
    [{ path: 'README.md', quote: 'Prints nothing.' }],
  ],
  [
    { 'greet.sh': `# Still on Bash 2.\n${source['greet.sh']}` },
    [{ path: 'greet.sh' }],
    [{ path: 'greet.sh', quote: 'Still on Bash 2.' }],
  ],
])('the evidence follows from the E− edit %j', ([change, plus, minus]) => {
  const dataset = makeDataset({ pair: { 'fixtures/minus.patch': diff(source, change) } });
  expect(inferEvidence(readDraft(dataset, id))).toEqual({ plus, minus });
});

test('only the edits that bear on the fact are declared, and the author is told of the rest', async () => {
  const dataset = makeDataset();
  const { folder } = await openWorkingCopy(dataset, id, 'minus', { sandbox: 'host' });
  const readme =
    '# A tool that people all over the world rely on\n\nPrints a greeting.\n\nThere is no CI.\n';
  writeFiles(folder, { test: null, 'README.md': readme });
  expect((await capture(dataset, id, 'minus')).unrelated).toEqual([
    expect.stringMatching(/^README.md:1: E\+ has "# greeter"/),
    'test/greet.sh is in E+ alone',
  ]);

  toggleTracking(dataset, id, 'minus', 'greet.sh');
  toggleTracking(dataset, id, 'minus', 'greet.sh');
  const { plus, minus } = readDraft(dataset, id).spec.evidence;
  expect([plus, minus]).toEqual([
    [{ path: 'ci', quote: 'every test runs' }],
    [{ path: 'README.md', quote: 'There is no CI.' }],
  ]);
});
