// The recipe for Go. go.sum is its lock, so all there is to learn is where the modules lie.
import { posix } from 'node:path';
import { union } from '../../platform/collections.js';
import { joinLines, quoteWord } from '../../platform/text.js';
import { readFile, type Language } from './language.js';

interface GoPlan {
  /** The folders of the modules to test. */
  modules: string[];
  flags: string[];
  toolchain: string;
  /** Whether setup goes on past packages that do not build. */
  isLenient?: boolean;
}

const addFlag = (flag: string) => (plan: GoPlan) => ({ flags: union(plan.flags, [flag]) });

export const go: Language<GoPlan> = {
  learn(project) {
    const all = project.paths
      .filter((path) => posix.basename(path) === 'go.mod')
      .map((path) => posix.dirname(path))
      .filter((path) => !/(^|\/)(_|testdata|vendor|examples?|tools?|bench)/.test(path));
    const hasTests = (folder: string) =>
      project.paths.some(
        (path) =>
          path.endsWith('_test.go') &&
          (all.findLast((each) => each !== '.' && path.startsWith(`${each}/`)) ?? '.') === folder,
      );
    // Modules below a tested root are usually optional parts with heavy dependencies of their own.
    const used = readFile(project, 'go.work')
      .split(/\s+/)
      .map((word) => posix.normalize(word));
    const tested = all.filter(hasTests);
    const modules = tested.includes('.')
      ? tested.filter((folder) => folder === '.' || used.includes(folder))
      : tested;
    return {
      modules: modules.length ? modules : ['.'],
      flags: ['-modcacherw'],
      toolchain: 'local',
    };
  },

  write({ modules, flags, toolchain, isLenient }) {
    const inModule = (folder: string, command: string) =>
      folder === '.' ? command : `(cd ${quoteWord(folder)} && ${command})`;
    const inEach = (command: string) => modules.map((folder) => inModule(folder, command));
    const tests = inEach('go test ./...');
    const edits = {
      'env.GOFLAGS': flags.join(' '),
      'env.GOTOOLCHAIN': toolchain,
      // One module's failure must not keep the next from being tested.
      test:
        tests.length > 1
          ? joinLines([...tests.map((test) => `${test} || failed=1`), '[ -z "${failed-}" ]'])
          : tests[0],
    };
    if (modules.join() === '.' && !isLenient) return { edits };
    const setup = joinLines([
      ...inEach(isLenient ? 'go mod download' : 'go list -deps -test ./... >/dev/null'),
      ...inEach('go test -count=1 -exec true ./... || true'),
    ]);
    return { edits: { ...edits, setup } };
  },

  repairs: [
    {
      reason: 'fetching the Go that go.mod asks for',
      sign: /requires go >= (\d+\.\d+(?:\.\d+)?)/,
      change: (_, [version = '']) => ({ toolchain: `go${version.replace(/^\d+\.\d+$/, '$&.0')}` }),
    },
    {
      reason: 'letting Go complete go.mod and go.sum',
      sign: /missing go\.sum entry|updates to go\.mod needed|inconsistent vendoring/,
      change: addFlag('-mod=mod'),
    },
    {
      reason: 'testing without go vet',
      sign: /^# \[\S+\]$|\[build failed\]/,
      stage: 'tests',
      change: addFlag('-vet=off'),
    },
    {
      reason: 'going on past packages that do not build',
      stage: 'setup',
      change: () => ({ isLenient: true }),
    },
  ],
};
