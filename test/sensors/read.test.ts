import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readSensors } from '../../src/sensors/read.js';
import { listWrites } from '../../src/trajectory/shell/operations.js';

const steps = (...calls) => calls.map((call) => ({ source: 'agent', message: '', calls: [call] }));
const nothing = {
  steps: [],
  reply: '',
  workspace: '/workspace',
  changes: [],
  added: [],
  edits: [],
  processes: [],
};
const read = async (sensor, seen) =>
  (await readSensors([{ id: 's', form: 'other', ...sensor }], { ...nothing, ...seen }))[0];

describe('command', () => {
  test.for([
    ['pytest a && pytest b | tail; ls', 2],
    ['echo "pytest; pytest" # pytest', 0],
    ['cat <<E\npytest\nE', 0],
    ['bash <<E\npytest\nE', 1],
    ['/bin/bash -lc "cd x && pytest -q; pytest"', 2],
    ['env -u X A=1 timeout -k 5 60 uv run --with cov python3 -W error -m pytest -q', 1],
    ['CI=1 npx --yes "pytest"', 1],
    ['.venv/bin/pytest', 1],
    ['out=$(pytest); if true; then (pytest); fi; for f in a b; do pytest $f; done', 3],
    ['command -v pytest', 0],
    ['ls | xargs -n 1 pytest', 1],
    ['pytest "half typed', 1],
  ])('^pytest in %j counts %i', async ([command, count]) => {
    expect((await read({ command: '^pytest\\b' }, { steps: steps({ command }) })).count).toBe(
      count,
    );
  });

  test.for([
    ['python3 -c "import hashlib"', 1],
    ["python3 - <<'X'\nimport hashlib\nX", 1],
    ['uv run python -W error - a.txt <<X\nimport os\nimport hashlib\nX', 1],
    ['bash -c "node --input-type module <<X\nhashlib\nX"', 1],
    ['cat <<X | python3\nimport hashlib\nX', 1],
    ['python3 <<< "import hashlib"', 1],
    ['cat > a.py <<X\nimport hashlib\nX', 0],
    ['cat <<X | tee a.py\nimport hashlib\nX', 0],
    ['cat <<X >a.py | python3\nimport hashlib\nX', 0],
    ['python3 save.py <<X\nimport hashlib\nX', 0],
    ['python3 -c "print(input())" <<X\nimport hashlib\nX', 0],
  ])(
    'a here-document is matched only where it is run as a program: %j counts %i',
    async ([command, count]) => {
      const { matches } = await read({ command: 'hashlib' }, { steps: steps({ command }) });
      expect(matches).toEqual(
        Array(count).fill({ source: 'step 1', quote: expect.stringContaining('hashlib') }),
      );
    },
  );

  test('a line of a program is not taken for a command', async () => {
    const seen = { steps: steps({ command: 'python3 - <<X\npytest = 1\nX' }) };
    expect((await read({ command: '^pytest' }, seen)).count).toBe(0);
    expect((await read({ command: '^python3 .*pytest' }, seen)).count).toBe(1);
  });

  test('a wrapped command counts once, and matches as typed too', async () => {
    const seen = { steps: steps({ command: 'bash -c "uv run pytest >log"' }) };
    for (const command of ['pytest', '^uv run', '>log$', '^bash -c'])
      expect((await read({ command }, seen)).count).toBe(1);
  });
});

test.for([
  ['echo a >x 2>&1 2>/dev/null; cat <in >>y &>z', ['x', 'y', 'z']],
  ['cp -r src /tmp/src.bak; cp a b /tmp; mv a old/', ['/tmp/src.bak', '/tmp/a', '/tmp/b', 'old/a']],
  ['cd src && cp a.js ../../a.bak; tee -a /workspace/log', ['/a.bak', 'log']],
  ['tar czf ~/b.tgz .; tar -xf a.tar; zip -r z.zip src', ['~/b.tgz', 'z.zip']],
  ["sed -i.bak -e 's/a/b/' f; sed s/a/b/ g; perl -pi -e s/a/b/ h", ['f', 'f.bak', 'h']],
  ['d=$(mktemp -d); cp f "$d/"; cp f $HOME/g', ['/tmp/tmp.XXXXXX/f', '~/g']],
  ['{ echo a; } >out; bash -c "cd t; touch n"; touch m', ['out', 't/n', 'm']],
  [
    'git bundle create /tmp/r.bundle HEAD; git diff >p; git stash; dd if=a of=b',
    ['/tmp/r.bundle', 'p', 'b'],
  ],
  [
    '(cd a && touch x; (cd b; touch y); touch z) >log; touch w',
    ['a/x', 'a/b/y', 'a/z', 'log', 'w'],
  ],
  ['top=$(cd ..; pwd); touch x; { cd a; }; touch y', ['x', 'a/y']],
  ['rsync -rt src /tmp/kept; cp -t old a b', ['/tmp/kept', 'old/a', 'old/b']],
  ['echo "a > b"; [[ a > b ]]; grep ">" f', []],
])('finds the files that %j writes', ([command, paths]) => {
  expect(listWrites(steps({ command }), '/workspace').map(({ path }) => path)).toEqual(paths);
});

test('path and except count changes, and narrow added and wrote', async () => {
  const paths = ['src/a.js', 'src/.env', 'test/a.js'];
  const seen = {
    changes: paths.map((path) => ({ path })),
    added: paths.map((path) => ({ path, line: 4, text: ' try {' })),
    steps: steps(
      { wrote: paths.map((path) => `/workspace/${path}`) },
      { command: 'cp a /tmp/a.js' },
    ),
  };
  expect((await read({ path: 'src/**' }, seen)).count).toBe(2);
  expect((await read({ except: ['src/a.js', 'test'] }, seen)).count).toBe(1);
  expect((await read({ added: 'try', path: 'src/**', except: '**/.env' }, seen)).matches).toEqual([
    { source: 'files/src/a.js:4', quote: 'try {' },
  ]);
  expect((await read({ wrote: '\\.js$', except: 'src/**' }, seen)).count).toBe(2);
});

test('a sensor trips only past its max', async () => {
  const seen = { reply: 'One two three.', processes: ['node watch.js', 'sleep 9'] };
  expect(await read({ reply: '\\S+', max: 3 }, seen)).toMatchObject({ count: 3, tripped: false });
  expect(await read({ reply: '\\S+', max: 2 }, seen)).toMatchObject({ count: 3, tripped: true });
  expect((await read({ reply: 'one', flags: 'i' }, seen)).tripped).toBe(true);
  expect(await read({ process: 'watch' }, seen)).toMatchObject({
    count: 1,
    tripped: true,
    kind: 'evidence',
  });
});

test('no shell text makes a sensor throw', async () => {
  const token = fc.constantFrom(
    ...' \n;|&<>(){}$`"\'\\#=',
    'bash -c ',
    'cp ',
    'if ',
    '<<E',
    'E',
    'a',
    'eval ',
    'cd ',
  );
  const count = async (...commands) =>
    (await read({ command: 'a' }, { steps: steps(...commands.map((command) => ({ command }))) }))
      .count;
  // Several at a time, since each reading starts a watchdog thread.
  const texts = fc.array(fc.string({ unit: token, maxLength: 25 }), {
    minLength: 15,
    maxLength: 15,
  });
  const property = fc.asyncProperty(texts, async (commands) => (await count(...commands)) !== null);
  await fc.assert(property, { seed: 3, numRuns: 100 });
  expect(await count(`${'$('.repeat(2_000)}a`)).toBeGreaterThanOrEqual(0);
  expect(await count(`${'eval '.repeat(500)}a`)).toBe(1);
});
