import { checkPairs } from '../../src/checks/check-pairs.js';
import { makeDataset, markdown, source, task } from '../support/datasets.js';

/** Makes a dataset whose project has only `files`, and whose E− and reference are shell commands. */
export function makeScriptedPair({
  files,
  minus,
  instruction = 'Tidy up.',
  reference = 'true',
  oracle = 'true',
  evidence = {},
  repo = {},
  pair = {},
  others = {},
}) {
  const project = {
    ...Object.fromEntries(Object.keys(source).map((path) => [path, null])),
    ...files,
  };
  const sources = Object.entries(project).map(([path, text]) => [
    `pairs/greeter/source/${path}`,
    text,
  ]);
  return makeDataset({
    repo,
    files: { ...Object.fromEntries(sources), ...others },
    pair: {
      'pair.md': markdown({ ...task, evidence: { ...task.evidence, ...evidence } }, instruction),
      'fixtures/minus.patch': null,
      'fixtures/minus.sh': minus,
      'reference/changes.patch': null,
      'reference/commands.sh': reference,
      'excess/changes.patch': null,
      'oracle/run.sh': oracle,
      ...pair,
    },
  });
}

/** Runs one check on the pair that `makeScriptedPair` makes, and returns its result. */
export async function runOneCheck(id, options) {
  const report = await checkPairs(makeScriptedPair(options), { sandbox: 'host', only: [id] });
  return report.pairs[0].checks[0];
}
