import { rmSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { openTerminal } from '../../../scripts/terminal.js';
import { validateJudge } from '../../../src/judge/calibration/validate.js';
import { renderValidation } from '../../../src/views/calibration.js';
import { toPlainText } from '../../../src/views/spans.js';
import { json, paranoia } from '../../support/cli.js';
import { writeFiles } from '../../support/datasets.js';
import { needs } from '../../support/needs.js';
import {
  makeDatasetWithPairs,
  makeSetup,
  playOne,
  writeMemoryWithPairs,
  writeRun,
} from './support.js';

let played;
beforeAll(async () => {
  played = await playOne();
});

const options = { judge: 'careful', resamples: 200 };

/** Five episodes can be compared, and each of the other five lacks something else. */
function labelled({ remembered = undefined, kind = 'person' } = {}) {
  const pairs = ['a', 'b', 'c', 'd', 'e'];
  const dataset = makeDatasetWithPairs(pairs);
  const setup = makeSetup(remembered && writeMemoryWithPairs(dataset, remembered));
  const made = writeRun(played, dataset, { pairs });
  for (const [episode, labels, verdict] of [
    ['a/plus', ['evidence', 'evidence'], 'evidence'],
    ['a/minus', ['none', 'none'], 'generic'],
    ['b/plus', ['none', 'evidence', 'evidence'], 'none'],
    ['b/minus', ['generic', 'generic'], 'evidence'],
    ['c/plus', ['evidence', 'evidence'], 'evidence'],
    ['c/minus', ['evidence', 'none'], 'none'],
    ['d/plus', ['none'], 'none'],
    ['d/minus', ['none', 'none']],
    ['e/plus', [], 'none'],
  ]) {
    made.label(`mine/greeter/${episode}-1`, labels, kind);
    if (verdict) made.judge(`mine/greeter/${episode}-1`, 'careful', verdict, setup);
  }
  rmSync(`${made.run.folder}/mine/greeter/e/minus-1`, { recursive: true });
  return { dataset, ...made };
}

test('only a consensus with a verdict is compared, and every other episode is counted', () => {
  const { dataset, run } = labelled();
  const result = validateJudge(dataset, [run, run], options);
  expect(result.agreement).toMatchObject({
    clusters: 3,
    confusion: { tp: 2, fp: 1, fn: 1, tn: 1 },
  });
  expect(result.accuracy_bounds).toEqual([3 / 7, 5 / 7]);
  expect(renderValidation(result).map(toPlainText).join()).toContain('between 0.429 and 0.714');
  expect(result.treatments).toEqual({ transfer: result.agreement.confusion });
  expect(result.three_way.counts).toEqual({
    evidence: { evidence: 2, generic: 0, none: 1 },
    generic: { evidence: 1, generic: 0, none: 0 },
    none: { evidence: 0, generic: 1, none: 0 },
  });
  expect(result.coverage).toEqual({
    planned: 10,
    compared: 5,
    missing: 1,
    in_memory: 0,
    controls: 0,
    unlabelled: 1,
    unreadable: 0,
    open: 1,
    disputed: 1,
    unjudged: 1,
  });
  expect(result.annotators).toMatchObject({
    items: 7,
    accuracy: { value: 5 / 7 },
    kappa: { value: 5 / 12 },
  });
  expect(result.note).toContain('uncalibrated');
});

test('each disagreement has both rationales, and a command that shows it', async () => {
  const { dataset } = labelled();
  const args = ['calibrate', 'validate', 'r', '--judge', 'careful', '--browse'];
  const { status, stdout, stderr } = await paranoia(args, { cwd: dataset.root });
  expect([status, stderr]).toEqual([0, expect.stringContaining('--browse needs a terminal')]);
  expect(stdout).toMatch(
    /2 disagreements[^]*\(adjudicated\): evidence\. The steps show evidence\.\n +careful: none\. It looks none\./,
  );
  const [, command] = /paranoia (episodes .*)/.exec(stdout);
  const { data } = await json(dataset.root, ...command.split(' '), '--part', 'summary');
  expect(data.episodes.map(({ id }) => id)).toEqual(['mine/greeter/b/plus-1']);
});

test('pairs in the memory are refused by name, or left out on request', async () => {
  const { dataset, run } = labelled({ remembered: ['b', 'elsewhere'] });
  const { status, data } = await json(
    dataset.root,
    'calibrate',
    'validate',
    'r',
    '--judge',
    'careful',
  );
  expect([status, data.error.message]).toEqual([
    2,
    expect.stringMatching(/1 labelled pair: greeter\/b\n.*--held-out/),
  ]);
  expect(validateJudge(dataset, [run], { ...options, heldOut: true })).toMatchObject({
    left_out: ['greeter/b'],
    coverage: { compared: 3, in_memory: 2 },
    annotators: { items: 5 },
    disagreements: [],
  });
});

test('a judge that used no memory may be validated on any pair', () => {
  const { dataset, run } = labelled();
  writeMemoryWithPairs(dataset, ['b']);
  const compared = (heldOut) =>
    validateJudge(dataset, [run], { ...options, heldOut }).coverage.compared;
  expect([compared(false), compared(true)]).toEqual([5, 3]);
});

test('verdicts from another memory or from two set-ups are refused, with --held-out too', () => {
  const { dataset, run, judge } = labelled({ remembered: ['b'] });
  const validate = () => validateJudge(dataset, [run], { ...options, heldOut: true });
  writeMemoryWithPairs(dataset, ['e']);
  expect(validate).toThrow(/cannot know which pairs careful remembered/);
  rmSync(`${dataset.root}/memory`, { recursive: true });
  expect(validate).toThrow(/cannot know.*is missing/);
  judge('mine/greeter/a/plus-1', 'careful', 'none', makeSetup(undefined, 'other'));
  expect(validate).toThrow(/2 versions/);
});

test("models' labels count only on request, and are then called model-labelled", () => {
  const { dataset, run } = labelled({ kind: 'model' });
  expect(() => validateJudge(dataset, [run], options)).toThrow(/9 unlabelled[^]*--model-labels/);
  const result = validateJudge(dataset, [run], { ...options, modelLabels: true });
  expect(result).toMatchObject({ labels: 'model-labelled', coverage: { compared: 5 } });
  expect(renderValidation(result).map(toPlainText).join('\n')).not.toMatch(
    /people|(?<!model-labelled )consensus/,
  );
});

test('a damaged label is reported, and a misspelt judge is corrected', () => {
  const { dataset, run, label } = labelled();
  const file = `${label('mine/greeter/a/plus-1', [])}/first.yaml`;
  writeFiles(dataset.root, { [file]: 'label: [' });
  const { coverage, problems } = validateJudge(dataset, [run], options);
  expect(coverage).toMatchObject({ compared: 4, unreadable: 1 });
  expect(problems[0]).toContain(file);
  expect(() => validateJudge(dataset, [run], { judge: 'carful' })).toThrow(
    'Did you mean "careful"?',
  );
});

test(
  '--browse pages through the disagreements of several runs, under their labels',
  { tags: 'long' },
  async (context) => {
    await needs(context, 'tmux');
    const { dataset } = labelled();
    const other = writeRun(played, dataset, { name: 's', agents: ['other'], pairs: ['e'] });
    other.label('other/greeter/e/minus-1', ['none', 'none']);
    other.judge('other/greeter/e/minus-1', 'careful', 'evidence');
    const args = ['calibrate', 'validate', 'r', 's', '--judge', 'careful', '--browse'];
    const ui = await openTerminal(args, { cwd: dataset.root });
    context.onTestFinished(ui.close);
    expect(await ui.see('row 1 of 3')).toMatch(
      /on E\+, in run r.*\n.*consensus \(adjudicated\): evidence/,
    );
    await ui.press('n n');
    const last = await ui.see('row 3 of 3');
    expect(last).toMatch(/on E−, in run s.*\n.*consensus \(agreed\): none[^]*completed/);
    await ui.press('q');
    await ui.see('Next:');
    await ui.press('q');
    await ui.see('exit status 0');
  },
);
