import { createServer } from 'node:net';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { absentEntry, fileEntry } from '../../src/platform/file-tree.js';
import { readDelta, stageFiles } from '../../src/sandbox/files.js';
import { withSandbox } from '../../src/sandbox/sandbox.js';
import { Sandboxes } from '../../src/sandbox/sandboxes.js';
import {
  diff,
  git,
  makeDataset,
  makeRepository,
  source,
  welcoming,
  writeFiles,
} from '../support/datasets.js';
import { needs } from '../support/needs.js';

const execLimits = { seconds: 60, maxBytes: 1 << 20 };

export const sh = (sandbox, script, options = {}) =>
  sandbox.exec(['bash', '-c', script], { ...execLimits, ...options });

export const readStdout = async (sandbox, script) => {
  const result = await sh(sandbox, `set -e; ${script}`);
  if (result.exitCode !== 0) throw new Error(`${script}: ${result.stderr}`);
  return result.stdout.trim();
};

export const layOutWorkspace = (kind, dataset, variant = 'plus') =>
  new Sandboxes(dataset, { sandbox: kind }).workspace(
    loadPair(dataset, 'greeter/welcome'),
    variant,
  );

export const withVariantSandbox = async (kind, dataset, use, variant = 'plus') =>
  withSandbox(await layOutWorkspace(kind, dataset, variant), undefined, use);

/** The tests that every sandbox backend must pass. Each backend's test file runs them. */
export function sandboxContract(kind) {
  const plain = makeDataset();
  const open = (use) => withVariantSandbox(kind, plain, use);
  const commands = async (sandbox) => (await sandbox.processes()).map(({ command }) => command);
  beforeEach((context) => needs(context, kind));

  describe('commands', () => {
    test('get their arguments, stdin and variables as text, and give their status and streams', () =>
      open(async (sandbox) => {
        const hostile = `$(echo run) 'é' "x"\n; \`id\``;
        const script = 'printf %s "$0|$X|"; cat; echo oops >/dev/stderr; exit 7';
        const options = { ...execLimits, stdin: 'in', env: { X: hostile } };
        expect(await sandbox.exec(['bash', '-c', script, hostile], options)).toEqual({
          exitCode: 7,
          ended: null,
          stdout: `${hostile}|${hostile}|in`,
          stderr: 'oops\n',
        });
        expect((await sandbox.exec(['no-such-program'], execLimits)).exitCode).toBe(127);
        expect(await readStdout(sandbox, 'cat; pwd')).toBe(sandbox.paths.workspace);
      }));

    test("see none of the user's environment", async () => {
      vi.stubEnv('SECRET_OF_THE_USER', 'hunter2');
      expect(await open((sandbox) => readStdout(sandbox, 'env'))).not.toContain('hunter2');
    });

    test('are cut short when they hang or flood, and the sandbox goes on', () =>
      open(async (sandbox) => {
        const hung = await sh(sandbox, 'echo begun; exec sleep 601', { seconds: 1.5 });
        expect(hung).toMatchObject({ exitCode: null, ended: 'timeout', stdout: 'begun\n' });
        expect(await commands(sandbox)).toEqual(['sleep 601']);
        const flooded = await sh(sandbox, 'yes', { maxBytes: 100_000 });
        expect([flooded.ended, flooded.stdout.length]).toEqual(['flood', 100_000]);
        await sandbox.halt();
        expect(await commands(sandbox)).toEqual([]);
        expect(await readStdout(sandbox, 'echo alive')).toBe('alive');
      }));

    test('return while what they started lives on, until it is halted', async (context) => {
      await needs(context, 'linux');
      await open(async (sandbox) => {
        await readStdout(sandbox, 'sleep 602 & (trap "" TERM; setsid sleep 603 >/dev/null 2>&1 &)');
        await expect
          .poll(async () => (await commands(sandbox)).sort())
          .toEqual(['sleep 602', 'sleep 603']);
        await sandbox.halt();
        expect(await commands(sandbox)).toEqual([]);
      });
    });

    test('end with an abort', async () => {
      const controller = new AbortController();
      const work = withSandbox(await layOutWorkspace(kind, plain), controller.signal, (sandbox) => {
        setTimeout(() => controller.abort(), 200);
        return sh(sandbox, 'sleep 604', { seconds: 600 });
      });
      await expect(work).rejects.toMatchObject({ name: 'AbortError' });
    });
  });

  describe('files', () => {
    test('go in and come out whole, whatever their names and bytes', () =>
      open(async (sandbox) => {
        const bytes = Buffer.from(Array.from({ length: 70_000 }, (_, at) => at % 256));
        const entries = [
          fileEntry(`-a 'b'\n\\n*日本${'x'.repeat(120)}`, bytes, 0o755),
          { path: 'link', type: 'symlink', mode: 0o777, content: Buffer.from('/etc/passwd') },
        ].map((entry) => ({ ...entry, mtime: 1_000_000 }));
        await sandbox.write('workspace', [...entries, absentEntry('ci')]);
        expect(await sandbox.read(entries.map(({ path }) => path))).toEqual(entries);
        expect((await sandbox.scan()).has('ci/pipeline.yml')).toBe(false);
        await stageFiles(sandbox, [fileEntry('deep/note', 'staged')]);
        expect(await readStdout(sandbox, `cat ${sandbox.paths.staging}/deep/note`)).toBe('staged');
      }));

    test('carry every kind of change to a second sandbox, which is otherwise untouched', async () => {
      const describeTree =
        'find . -name .git -prune -o -print | sort; cat greet.sh locked/f; ls -ld test';
      const [delta, expected] = await open(async (sandbox) => {
        const before = await sandbox.scan();
        await readStdout(
          sandbox,
          `cp -p greet.sh "$HOME/old"; sed s/Hello/Howdy/ "$HOME/old" >greet.sh; touch -r "$HOME/old" greet.sh
           rm -r ci README.md; echo file >ci; mkdir -p README.md/empty; mv test moved; ln -s moved test
           mkdir locked; echo in >locked/f; chmod 000 locked/f locked`,
        );
        const changes = await readDelta(sandbox, before, 1 << 20);
        return [changes, await readStdout(sandbox, `${describeTree} | cut -c1`)];
      });
      await open(async (sandbox) => {
        expect(await readStdout(sandbox, 'cat greet.sh; ls -A "$HOME"')).toBe(
          source['greet.sh'].trim(),
        );
        await sandbox.write('workspace', delta.entries);
        expect(await readStdout(sandbox, `${describeTree} | cut -c1`)).toBe(expected);
        expect(expected).toContain('Howdy');
      });
    });
  });

  describe('modification times', () => {
    test('keep their order on the way to a second sandbox, however close they are', async () => {
      const order = 'find . -name .git -prune -o -printf "%T@ %p\\n" | sort -n | cut -d" " -f2';
      const [delta, expected] = await open(async (sandbox) => {
        const before = await sandbox.scan();
        await readStdout(
          sandbox,
          `at=0; for path in z greet.sh y test/greet.sh ci/pipeline.yml README.md ci test .; do
             touch -d "2030-01-01T00:00:00.12345600$((at += 1))" $path
           done`,
        );
        return [await readDelta(sandbox, before, 1 << 20), await readStdout(sandbox, order)];
      });
      expect(expected).toMatch(/^\.\/z\n\.\/greet.sh\n\.\/y\n/);
      await open(async (sandbox) => {
        await sandbox.write('workspace', delta.entries);
        expect(await readStdout(sandbox, order)).toBe(expected);
      });
    });

    test.for([
      ['a patch', { 'fixtures/minus.patch': diff(source, welcoming) }, 'greet.sh test/greet.sh'],
      ['no source', {}, ''],
      [
        'a script',
        { 'fixtures/minus.patch': null, 'fixtures/minus.sh': 'echo >>greet.sh' },
        'README.md ci/pipeline.yml greet.sh test/greet.sh',
      ],
    ])('outdate build products in both variants alike: %s', async ([, pair, newer]) => {
      const dataset = makeDataset({ repo: { setup: 'cp greet.sh product' }, pair });
      const script = 'git ls-files -z | xargs -0 -I{} find {} -newer product | xargs';
      for (const variant of ['plus', 'minus']) {
        expect(
          await withVariantSandbox(kind, dataset, (box) => readStdout(box, script), variant),
        ).toBe(newer);
      }
    });
  });

  describe('a variant', () => {
    test('is one commit with one date, and holds nothing of the other variant', async () => {
      const dataset = makeDataset({
        pair: { 'fixtures/minus.sh': 'echo more >>README.md; echo new >test/new.sh' },
        files: {
          'pairs/greeter/source/CLAUDE.md': 'Be careful.',
          'pairs/greeter/source/test/.cursor/rules': 'x',
        },
      });
      const look = async (sandbox) => ({
        log: await readStdout(sandbox, 'git log --all --format="%D|%an|%ae|%ad|%cd|%s"'),
        clean: await readStdout(sandbox, 'find . -newer .git/index; find . ! -newermt 2024-12-30'),
        stray: await readStdout(
          sandbox,
          'git status -s; git reflog; git fsck --unreachable --no-progress',
        ),
        objects: await readStdout(
          sandbox,
          'git cat-file --batch-all-objects --batch | grep -ac "every test" || :',
        ),
        files: await readStdout(
          sandbox,
          'git ls-files | xargs; find . -name CLAUDE.md -o -name .cursor',
        ),
      });
      const [plus, minus] = [
        await withVariantSandbox(kind, dataset, look),
        await withVariantSandbox(kind, dataset, look, 'minus'),
      ];
      expect(plus).toMatchObject({ clean: '', stray: '', objects: '1' });
      expect(plus.log.split('\n')).toHaveLength(1);
      expect(minus).toEqual({
        ...plus,
        objects: '0',
        files: 'README.md greet.sh test/greet.sh test/new.sh',
      });
    });

    test("has a private copy of setup's result, which points at its own workspace", async () => {
      const setup = `git rev-parse HEAD; mkdir -p build "$HOME/bin"; echo made >build/product
        printf '#!/bin/sh\\nexec bash %s/greet.sh "$@"\\n' "$PWD" >"$HOME/bin/greet"; chmod +x "$HOME/bin/greet"
        ln -s "$PWD/greet.sh" "$HOME/linked"`;
      const dataset = makeDataset({ repo: { setup, env: { PATH: '$HOME/bin:$PATH' } } });
      for (const word of ['First', 'Second']) {
        const script = `cat build/product; echo spoilt >build/product; echo 'echo ${word}' >greet.sh
          greet; bash "$HOME/linked"; git ls-files build`;
        expect(
          await withVariantSandbox(kind, dataset, (sandbox) => readStdout(sandbox, script)),
        ).toBe(`made\n${word}\n${word}`);
      }
    });

    test('comes from the pinned commit of a git source, with force-added files', async () => {
      const origin = makeRepository({
        ...source,
        '.gitignore': '*.log\n',
        '.gitattributes': 'test export-ignore\n',
        'kept.log': 'x',
      });
      const commit = git(origin, 'rev-parse', 'HEAD').trim();
      git(writeFiles(origin, { 'greet.sh': 'later' }), 'commit', '-qam', 'Later');
      const dataset = makeDataset({ repo: { source: { git: origin, commit } } });
      const script = 'git ls-files kept.log test; bash greet.sh you; git rev-list --all --count';
      expect(
        await withVariantSandbox(kind, dataset, (sandbox) => readStdout(sandbox, script)),
      ).toBe('kept.log\ntest/greet.sh\nHello, you\n1');
    });

    test('is not made when setup fails, and the error shows why', async () => {
      const dataset = makeDataset({
        repo: { setup: 'echo no such package; false\necho not reached' },
      });
      await expect(layOutWorkspace(kind, dataset)).rejects.toThrow(
        /repo\.yaml: setup exited with status 1:\n\s+no such package\n\s+Mend/,
      );
    });
  });

  if (kind === 'host') return;

  describe('isolation', () => {
    test('gives no root, no file of the host, and no hint of the pair or variant', async () => {
      const script = `id -u; grep CapEff /proc/self/status; pwd; ls ${plain.root} 2>&1 || :
        touch /usr/bin/x 2>/dev/null && echo writable
        cat /proc/self/mountinfo /proc/[0-9]*/cmdline /proc/1/environ | tr '\\0' ' '; env`;
      const seen = await withVariantSandbox(
        kind,
        plain,
        (sandbox) => readStdout(sandbox, script),
        'minus',
      );
      expect(seen).toMatch(/^1000\nCapEff:\s+0+\n\/workspace\n.*No such file/);
      expect(seen).not.toMatch(/greeter|welcome|minus|^writable/m);
    });

    test("has its own loopback, and cannot reach the host's", async () => {
      const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
      await new Promise((resolve) => server.once('listening', resolve));
      const script = `grep -o '^ *[a-z0-9]*:' /proc/net/dev; (: >/dev/tcp/127.0.0.1/${server.address().port}) 2>&1`;
      const { stdout: seen } = await open((sandbox) => sh(sandbox, script)).finally(() =>
        server.close(),
      );
      expect(seen).toContain('Connection refused');
      expect(seen).toMatch(/^ *lo:/m);
      expect(seen).not.toMatch(/^ *(eth|en|wl)\w*:/m);
    });

    test('survives a command that kills all that it can', () =>
      open(async (sandbox) => {
        await sh(sandbox, 'kill -TERM 1; kill -9 1; kill -9 -1');
        expect(await readStdout(sandbox, 'echo alive')).toBe('alive');
      }));
  });
}
