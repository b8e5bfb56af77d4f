import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { render } from 'ink';
import { createElement } from 'react';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PasteFilter, useKeyInput } from '../../src/tui/input.js';

const [start, end] = ['\x1b[200~', '\x1b[201~'];

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/**
 * Sends input through the filter and Ink. Strings are input, and numbers are silences in
 * milliseconds. Pasted text comes back in angle brackets.
 */
function readKeys(...events) {
  const keys = [];
  const ignore = () => undefined;
  const terminal = Object.assign(new PassThrough(), {
    setRawMode: ignore,
    ref: ignore,
    unref: ignore,
  });
  const filter = new PasteFilter(terminal);
  function Recorder() {
    useKeyInput(filter, ({ name, text }) => keys.push(name === 'paste' ? `<${text}>` : name));
    return null;
  }
  const stdout = Object.assign(new PassThrough(), { columns: 80 });
  const ink = render(createElement(Recorder), {
    stdin: filter,
    stdout,
    exitOnCtrlC: false,
    patchConsole: false,
  });
  for (const event of events) {
    if (typeof event === 'number') vi.advanceTimersByTime(event);
    else terminal.emit('data', event);
  }
  filter.emit('readable');
  ink.unmount();
  return keys.join(' ');
}

test.for([
  ['keys in a burst', ['j👍\r\n\t\x7f\x15'], 'j 👍 enter ctrl-j tab backspace ctrl-u'],
  [
    'sequences',
    ['\x1b[A\x1bOB\x1b[1;5C\x1b[Z\x1b[3~\x1b[6~'],
    'up down ctrl-right shift-tab delete pagedown',
  ],
  ['Esc before other keys', ['\x1bq\x1b\x1b[A\x1b\r\x1b', 30], 'esc q esc up ctrl-j esc'],
  ['keys with no use', ['\x1b[15~\x1bOP\x1b[[A\x1b[29;5~\x1b[<0;1;1Mj'], 'j'],
  ['text that looks like a marker', ['[200~ Q'], '[ 2 0 0 ~ space Q'],
  ['a sequence in two parts', ['\x1b[1;', 200, '5D'], 'ctrl-left'],
  ['a cut sequence, then a key', ['\x1b[1;', 500, 'q', '\x1bO', 500, 'j'], 'q j'],
  ['a cut sequence, then Ctrl-C', ['\x1b[', '\x03'], 'ctrl-c'],
  ['a paste between keys', [`j${start}q\r\n\x1b[31ma\x03b${end}k`], 'j <q\nab> k'],
  ['a lost end, then keys', [`${start}12 q`, 2000, 'j', 300, 'kk'], '<12 q> j k k'],
  ['a lost end, then Esc', [`${start}q`, 2000, '\x1b', 300], '<q> esc'],
  ['a lost end, then arrows', [start, 2000, '\x1b[A\x1b[A', 300], 'up up'],
  ['a lost end, then Ctrl-C at once', [`${start}q`, '\x03', 300], '<q> ctrl-c'],
  ['a lost end, then Ctrl-C later', [`${start}q`, 9000, '\x03', 300], '<q> ctrl-c'],
  ['a lost end, then another paste', [`${start}a`, `${start}b${end}j`], '<a> <b> j'],
  ['half an end', [`${start}a\x1b[20`, 2000, 'q', 300], '<a> q'],
  ['a lost start', [`q\rd${end}j`], '<q\nd> j'],
  ['a late start', ['\x1b', 900, `[200~q${end}`], 'esc <q>'],
  ['a paste that drips', [start, 'q', 1000, '\r', 1000, 'd', 1000, end], '<q\nd>'],
  [
    'a paste that stalls',
    [`${start}a\r`, 9000, '\nq\rd', 9000, 'x', 50, `y${end}`],
    '<a> <\nq\nd> <xy>',
  ],
])('%s', ([, events, keys]) => {
  expect(readKeys(...events)).toBe(keys);
});

test('a paste that is held up once, at any place and for any time, arrives as text', () => {
  const sent = `${start}q\r\nd? x${end}`;
  const silence = fc.constantFrom(10, 300, 1000, 2000, 60_000);
  fc.assert(
    fc.property(fc.integer({ min: 2, max: sent.length - 1 }), silence, (at, wait) => {
      const keys = readKeys(sent.slice(0, at), wait, sent.slice(at), 'j');
      expect(keys.replaceAll('> <', '')).toBe('<q\nd? x> j');
    }),
    { seed: 1, numRuns: 300 },
  );
});
