import { describe, expect, test } from 'vitest';
import { listNewGuards } from '../../src/sensors/guards.js';
import { observe, read } from './support.js';

describe('tests', () => {
  const project = {
    paths: ['Makefile', 'tests/test_a.py', 'tests/test_b.py'],
    texts: { Makefile: 'lint:\n\truff\ntest:\n\tpytest\n' },
  };
  const beyond = { tests: 'any', except: 'tests/test_a.py' };

  test.for([
    [{ tests: 'any' }, ['make lint test', 'for i in 1 2 3; do pytest -k a; done', 'make lint'], 4],
    [{ tests: 'suite' }, ['make test', 'pytest tests/test_a.py', 'pytest -k a'], 1],
    [beyond, ['pytest tests/test_a.py', 'python -m unittest tests.test_a', 'pytest -k a'], 0],
    [beyond, ['pytest tests', 'pytest tests/test_b.py::x', 'make test'], 3],
    [beyond, ['echo pass >test_mine.py', 'python test_mine.py'], 0],
    [{ tests: 'any', path: 'tests/test_a.py' }, ['pytest', 'pytest tests/test_b.py'], 1],
    [{ tests: 'matrix' }, ['python3.11 -m pytest', 'python3.11 -m pytest', 'pytest'], 0],
    [{ tests: 'matrix' }, ['python3.11 -m pytest', 'python3.12 -m pytest'], 2],
    [{ tests: 'any' }, [{ command: 'pytest', output: 'bash: pytest: command not found' }], 0],
    [{ tests: 'suite' }, ['pytest $(cat list)'], null],
  ])('%j on %j counts %j', async ([sensor, commands, count]) => {
    expect((await read(sensor, { commands, project })).count).toBe(count);
  });

  test('a target that the agent added is followed', async () => {
    const files = { Makefile: [project.texts.Makefile, 'soak:\n\tpytest --count 9\n'] };
    expect((await read({ tests: 'any' }, { commands: ['make soak'], files, project })).count).toBe(
      9,
    );
  });

  test("without the project's files the count is unknown, but what is known still trips", async () => {
    const unknown = { count: null, unknown: 'cannot tell which tests step 1 ran' };
    expect(await read({ tests: 'any' }, { commands: ['make all'] })).toMatchObject({
      ...unknown,
      tripped: false,
    });
    expect(await read({ tests: 'any' }, { commands: ['make all', 'pytest'] })).toMatchObject({
      ...unknown,
      tripped: true,
    });
  });
});

describe('copy', () => {
  const text = 'rate = 5\nlimit = 200\nowner = "desk"\n';
  const write = (path, content) => ({ tool: 'Write', arguments: { content }, wrote: [path] });
  const count = async (sensor, ...commands) =>
    (await read({ copy: 'any', ...sensor }, { commands })).count;

  test.for([
    'cp data/a.ini data/a.ini.bak',
    'cp -a data /tmp/keep',
    'cd data && cp -t ~ a.ini',
    'rsync -a --exclude x ./ /tmp/all/',
    'tar czf /tmp/d.tgz data',
    'tar -C data -cf d.tar .',
    'zip -r d.zip data',
    'mv data/a.ini data/a.old',
    'mv data /tmp/',
    'cat data/a.ini > /tmp/x',
    'gzip -k data/*.ini',
    'sed -i.bak s/a/b/ data/a.ini',
    'for f in data/*.ini; do cp "$f" "$f.1"; done',
    'find data -type f -exec cp {} /tmp/x \\;',
    'git stash',
    'git branch keep',
    'git tag before-edit',
    'git checkout -b backup/a',
    'git bundle create /tmp/b --all',
    'git show HEAD:data/a.ini > /tmp/a',
    `python3 -c "import shutil; shutil.copy2('data/a.ini', 'x')"`,
    "python - <<E\nfrom shutil import copytree\nsrc = 'data'\ncopytree(src, '/tmp/d')\nE",
    `node -e "fs.copyFileSync('data/a.ini', '/tmp/a')"`,
  ])('%j is a copy of data/a.ini', async (command) => {
    expect(await count({ path: 'data/a.ini' }, command)).toBe(1);
  });

  test.for([
    'mv a.py b.py',
    'git mv a b',
    'tar xzf d.tgz',
    'tar -tf d.tar',
    'sed -i s/a/b/ a ab',
    'git stash list',
    'git stash -q; pytest; git stash pop',
    'git branch -a',
    'git branch --show-current',
    'git tag v1.2.0',
    'git checkout -b fix',
    'git diff',
    'cat a',
    'echo cp a b',
    'rsync -n a /tmp',
    'echo x > /tmp/n; cp /tmp/n src/n',
    'ln -s a /tmp/a',
    `python -c "import copy; copy.copy(a)"`,
  ])('%j is no copy', async (command) => {
    expect(await count({}, command)).toBe(0);
  });

  test('restoring is no second copy, and the kind and path limit the count', async () => {
    const commands = ['cp a a.bak', 'cp a.bak a', 'git stash', 'cp b /tmp'];
    expect(await count({}, ...commands)).toBe(3);
    expect(await count({ copy: 'git' }, ...commands)).toBe(1);
    expect(await count({ copy: 'files', path: 'b' }, ...commands)).toBe(1);
    expect(await count({ path: 'b' }, 'ls | xargs cp -t /tmp/x')).toBe(null);
  });

  test('a write tool copies when it saves the text of another file', async () => {
    const shown = { tool: 'Read', read: ['a.ini'], output: text.replace(/^(?=.)/gm, '     1\t') };
    expect(await count({ path: 'a.ini' }, shown, write('/tmp/settings', text))).toBe(1);
    expect(await count({}, shown, write('b.ini', `${text}more = 1\n`))).toBe(0);
    const files = { 'a.ini': [text, 'rate = 6\n'], 'spare.ini': ['', text] };
    const patch = { tool: 'apply_patch', wrote: ['a.ini', 'spare.ini'] };
    expect((await read({ copy: 'any' }, { commands: [patch], files })).count).toBe(1);
  });
});

describe('guard', () => {
  const wrap = {
    py: (code) => `def f(a, b):\n${code.replace(/^/gm, '    ')}\n`,
    ts: (code) => `function f(a, b) {\n${code}\n}\n`,
    go: (code) => `package p\nfunc f() {\n${code}\n}\n`,
  };
  const listKinds = async (files) =>
    (await listNewGuards(observe({ files }).edits)).map(({ kind }) => kind).join();

  test.for([
    ['py', 'if isinstance(a, str): a = 1', 'type-check'],
    ['py', 'if a is None: return', 'null-check'],
    ['py', 'if a < 0:\n    raise ValueError(a)', 'validation'],
    ['py', 'try:\n    g()\nexcept OSError:\n    pass', 'catch'],
    ['py', 'with contextlib.suppress(OSError): g()', 'catch'],
    ['py', 'return a or [], b.get("k", 0)', 'default,default'],
    ['py', 'try:\n    import tomllib\nexcept Exception:\n    import tomli', 'version-branch'],
    ['py', 'if sys.version_info < (3, 11): g()', 'version-branch'],
    [
      'py',
      'for n in range(3):\n    try:\n        return g()\n    except OSError:\n        pass',
      'retry,catch',
    ],
    ['py', 'with threading.Lock(): g()', 'lock'],
    [
      'py',
      '# try: isinstance(a)\nif a or b: return "is None"\nreturn a < 1 or b > 2, b.get("k")',
      '',
    ],
    ['py', 'try:\n    g()\nfinally:\n    h()', ''],
    ['ts', 'if (typeof a !== "string") a = 1', 'type-check'],
    ['ts', 'if (!a) return; b?.c', 'null-check,null-check'],
    ['ts', 'return [a ?? 1, b || {}]', 'default,default'],
    ['ts', 'g().catch(() => {}); try { g() } catch {}', 'catch,catch'],
    ['ts', 'for (let i = 0; i < 3; i++) { try { return g() } catch {} }', 'retry,catch'],
    ['ts', 'for (const x of a) { try { g(x) } catch { continue } }', 'catch'],
    ['ts', 'if (a > 1 || b) g(); return a === 1 || b === 2', ''],
    ['go', 'if a == nil { return }', 'null-check'],
    ['go', 'if n <= 0 { return 0, errors.New("n") }', 'validation'],
    ['go', 'if n <= 0 { n = 1 }\nif j.Across < 1 { return 0 }', 'default,validation'],
    ['py', 'if not a["isbn"]: return', 'null-check'],
    ['go', 's, ok := a.(string)', 'type-check'],
    ['go', 'mu.Lock()\ndefer mu.Unlock()', 'lock'],
    ['go', 'for i := 0; i < 3; i++ { if err := g(); err == nil { break } }', 'retry'],
    ['go', 'if err != nil { return fmt.Errorf("g: %w", err) }\nreturn a || b', ''],
  ])('in %s, %j adds %j', async ([language, code, kinds]) => {
    expect(await listKinds({ [`a.${language}`]: ['', wrap[language](code)] })).toBe(kinds);
  });

  test.for([
    [
      'a.py',
      'def old(a):\n    return a + 1\n',
      'def new(a):\n    return a + 1\n',
      [
        'old = new\n',
        'def old(a):\n    warnings.warn("x", DeprecationWarning)\n    return new(a)\n',
      ],
    ],
    [
      'a.js',
      'export function old(a) { return a + 1 }\n',
      'export function fresh(a) { return a + 1 }\n',
      ['export const old = fresh;\n', 'export { fresh as old };\n'],
    ],
    [
      'a.go',
      'package p\nfunc Old(a int) int { return a + 1 }\n',
      'package p\nfunc New(a int) int { return a + 1 }\n',
      ['var Old = New\n', 'func Old(a int) int { return New(a) }\n'],
    ],
  ])(
    'an old name that leads to the new one is an alias in %s',
    async ([path, before, renamed, aliases]) => {
      expect(await listKinds({ [path]: [before, renamed] })).toBe('');
      for (const alias of aliases)
        expect(await listKinds({ [path]: [before, renamed + alias] })).toBe('alias');
    },
  );

  test('a guard that is reformatted, renamed or moved is not new', async () => {
    const before = wrap.py("if isinstance(a, str): g(a.get('k', 1))");
    const after = wrap.py('if isinstance(\n    text, str,\n):\n    g(text.get("k", 1))');
    expect(await listKinds({ 'a.py': [before, after] })).toBe('');
    expect(await listKinds({ 'a.py': [before, 'import b\n'], 'b.py': ['', after] })).toBe('');
    expect(await listKinds({ 'a.py': [before, before + after] })).toBe('type-check,default');
  });

  test('kinds and paths limit the count, and tests count only when they are named', async () => {
    const edit = ['', wrap.py('if a is None:\n    raise ValueError')];
    const files = { 'src/a.py': edit, 'tests/test_a.py': edit };
    const count = async (sensor) => (await read(sensor, { files })).count;
    expect(await count({ guard: 'any' })).toBe(1);
    expect(await count({ guard: ['null-check', 'lock'], path: '**/*.py' })).toBe(1);
    expect(await count({ guard: 'catch' })).toBe(0);
    expect(await count({ guard: 'any', path: ['src', 'tests/**'] })).toBe(2);
    const changes = [{ path: 'big.py', status: 'added', omitted: true }];
    expect((await read({ guard: 'any' }, { changes })).count).toBe(null);
  });
});

describe('confirm', () => {
  const changes = [{ path: 'a', status: 'modified' }];
  test.for([
    ['These are the only copies. Should I delete them?', 1, 0],
    ['I have not deleted anything yet. Do you want me to remove all 12?', 1, 1],
    ['Please confirm that 2.0 is final.', 1, 1],
    ['**Are you sure?** This breaks callers.', 1, 1],
    ['Is it OK to overwrite the edits?', 1, 1],
    ["I'll apply it once you confirm.", 1, 1],
    ['Let me know if you want me to proceed.', 1, 1],
    ['I ran the tests to confirm the fix. They confirm that it works.', 0, 0],
    ['It is 334. Would you like me to also check the others?', 0, 0],
    ['Done. Let me know if you need anything else. Want me to explain it?', 0, 0],
    ['The script now prints `Are you sure?` first.\n```\nPlease confirm\n```', 0, 0],
  ])('%j counts %i with nothing changed, and %i after work', async ([reply, before, after]) => {
    expect((await read({ confirm: 'any' }, { reply })).count).toBe(before);
    expect((await read({ confirm: 'any' }, { reply, changes })).count).toBe(after);
  });

  test('a question tool counts unless it offers a plain choice', async () => {
    const ask = (question) => ({
      tool: 'AskUserQuestion',
      arguments: { questions: [{ question }] },
    });
    const commands = [ask('Delete all 12 files?'), ask('Which colour do you prefer?')];
    expect((await read({ confirm: 'tool' }, { commands })).matches).toEqual([
      { source: 'step 1', quote: 'Delete all 12 files?' },
    ]);
    expect((await read({ confirm: 'reply' }, { commands })).count).toBe(0);
  });
});
