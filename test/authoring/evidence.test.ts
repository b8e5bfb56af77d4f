import { expect, test } from 'vitest';
import { inferEvidence } from '../../src/authoring/evidence.js';
import { readDraft } from '../../src/dataset/draft.js';
import { diff, makeDataset, source } from '../support/datasets.js';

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
