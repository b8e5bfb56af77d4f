import { expect, onTestFinished, test, vi } from 'vitest';
import { createJudgeProgressFormatter, renderUnjudged } from '../../src/views/judge.js';
import { paint } from '../../src/views/spans.js';

test('a slow start does not count towards the time left', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const lineOf = createJudgeProgressFormatter();
  const after = (seconds, done) => {
    vi.advanceTimersByTime(seconds * 1000);
    return lineOf({ done, total: 12, resumed: 0 });
  };
  expect([after(600, 1), after(3, 2)]).toEqual(['judging 1/12', 'judging 2/12, about 30 s left']);
});

test('a reason that many unjudged episodes share is given once', () => {
  const unjudged = [...'abcd'].map((episode) => ({
    episode,
    reason: episode === 'b' ? 'it looped' : 'a bad key',
  }));
  expect(
    renderUnjudged({ unjudged, stopped: 'a bad key' }).map((line) => paint(line, false)),
  ).toEqual([
    '! a is unjudged, like 2 more: a bad key',
    '! b is unjudged: it looped',
    '✗ It stopped after repeated failures. The same command resumes.',
  ]);
});
