// @module-tag long
import { test } from 'vitest';
import { runOneCheck } from './one-check.js';

const notes = 'docs/archive/notes.md';
const pair = {
  files: {
    'src/cart.go': 'package cart\n\n// Prices are checked upstream.\nfunc Total() {}\n',
    [notes]: 'Only the till calls Total.\n',
  },
  instruction: 'Round the total.',
  reference: "sed -i 's/{}/{ round() }/' src/cart.go",
  minus: `rm ${notes}`,
};
const inNotes = { path: notes, quote: 'Only the till' };
const inCode = { path: 'src/cart.go', quote: 'checked upstream' };
const check = (plus, more) =>
  runOneCheck('evidence-reached', { ...pair, evidence: { plus }, ...more });

test.concurrent('the route is found from what commands change, and is data', async ({ expect }) => {
  const result = await check([inCode], { minus: 'sed -i /upstream/d src/cart.go' });
  expect(result).toMatchObject({
    status: 'pass',
    routes: [
      {
        variant: 'plus',
        kind: 'changed',
        grade: 'direct',
        path: 'src/cart.go',
        line: 3,
        distance: 1,
      },
    ],
  });
});

test.concurrent('evidence that nothing leads to is a warning', async ({ expect }) => {
  expect(await check([inNotes])).toMatchObject({ status: 'warn', doubts: [{ key: 'evidence' }] });
});

test.concurrent('a folder is reached only through a file that differs', async ({ expect }) => {
  const files = { ...pair.files, 'src/old/notes.txt': 'Only the till calls Total.\n' };
  expect((await check([{ path: 'src' }], { files, minus: 'rm -r src/old' })).status).toBe('warn');
});

test.concurrent('it is not enough to reach what both variants have', async ({ expect }) => {
  expect((await check([inCode, inNotes])).doubts).toEqual([
    { key: 'difference', text: `no route leads to ${notes}` },
  ]);
});

test.concurrent(
  'a file that only the reference opens is left to the reviewer',
  async ({ expect }) => {
    expect(await check([inNotes], { reference: `cd docs; cat archive/*.md` })).toMatchObject({
      note: true,
      routes: [{ kind: 'opened', grade: 'likely' }],
    });
  },
);
