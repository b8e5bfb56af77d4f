// Fetches a Python program for the interpreter that a sandbox has. This machine's pip unpacks wheels,
// which runs none of their code, and the sandbox's interpreter then compiles them to bytecode.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EnvironmentError } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { runProgram } from '../platform/programs.js';
import { fromTar, toTarGz } from '../platform/tar.js';
import { describeFailure, toExecLimits } from '../sandbox/commands.js';
import { systemPath } from '../sandbox/environment.js';
import { withFolders } from '../sandbox/files.js';
import { writeEntries } from '../sandbox/local/files.js';
import { SandboxError, withSandbox, type Base } from '../sandbox/sandbox.js';
import type { ProgramSource } from './programs.js';

export interface PythonProgram {
  /** The program's package and version, as in `name==1.0`. */
  requirement: string;
  /** The program's own files. Among them, requirements.txt pins every dependency. */
  files: Entry[];
  /** Matches the modules that the program hardly uses, which are not worth compiling. */
  unusedModules: RegExp;
}

/** The pinned wheels exist for these minor versions of Python 3, and need this one of glibc 2. */
const supported = { oldest: 10, newest: 14, glibc: 28 };

/**
 * Sets $python to the first interpreter that fits, and the system's own comes first. A virtual
 * environment gives the interpreter that it was made from, so the agent may delete the environment.
 */
const findPython = `for python in $(PATH=${systemPath}:$PATH; type -ap python3 python3.{${supported.newest}..${supported.oldest}}); do
  python=$("$python" -I -S -c 'import os, sys, sysconfig
assert ${supported.oldest} <= sys.version_info[1] <= ${supported.newest} and sys.implementation.name == "cpython"
assert not sysconfig.get_config_var("Py_GIL_DISABLED")
print(os.path.realpath(sys.executable))' 2>/dev/null) && break
done`;

/**
 * Gives the command that runs the sandbox's Python on `args`. The flags make Python ignore PYTHONPATH,
 * the working folder and all installed packages, and write no bytecode.
 */
export const toPythonCommand = (...args: string[]): string[] => [
  ...['bash', '-c', `${findPython}\nexec "$python" -I -S -B -X utf8 "$@"`, 'python'],
  ...args,
];

const pythonVersions = new WeakMap<Base, string>();

/** Returns a version such as 3.12, or throws an error that says what the sandbox lacks. */
async function readPythonVersion(base: Base, program: string): Promise<string> {
  const script = `${findPython}
"$python" -V; getconf GNU_LIBC_VERSION; echo "found: $(python3 -V)"`;
  const { stdout } = await withSandbox(base, undefined, (sandbox) =>
    sandbox.exec(['bash', '-c', script], toExecLimits(120, { output_mb: 1 })),
  );
  const version = /^Python (3\.\d+)/.exec(stdout)?.[1];
  const glibc = /^glibc 2\.(\d+)/m.exec(stdout)?.[1];
  const place = base.image ? "the repository's image" : `the ${base.kind} sandbox`;
  if (!version) {
    const found = /^found: (.+)/m.exec(stdout)?.[1] ?? 'no python3';
    throw new EnvironmentError(
      `${program} needs Python 3.${supported.oldest} to 3.${supported.newest}, and ${place} has ${found}`,
      `Install such a Python ${base.image ? 'in the image' : 'under /usr'}, as python3 or with a name like python3.12. It needs no pip, and the project can keep its own Python.`,
    );
  }
  if (glibc && Number(glibc) < supported.glibc) {
    throw new EnvironmentError(
      `${program} needs glibc 2.${supported.glibc} or later, and ${place} has 2.${glibc}`,
      'Use a newer system, such as Debian 12.',
    );
  }
  return version;
}

/** Lists the wheel platforms that a sandbox runs. Given one, pip does not infer the older ones. */
async function listWheelPlatforms(base: Base): Promise<string[]> {
  const { arch, musl } = await base.platform();
  const machine = { x64: 'x86_64', arm64: 'aarch64' }[arch] ?? arch;
  const glibcs = Array.from({ length: supported.glibc - 16 }, (_, age) => supported.glibc - age);
  const systems = musl
    ? ['musllinux_1_2', 'musllinux_1_1']
    : [...glibcs.map((minor) => `manylinux_2_${minor}`), 'manylinux2014'];
  return systems.map((system) => `${system}_${machine}`);
}

/** Describes the build of a program that runs in the sandboxes of `base`. */
export async function fromPyPi(program: PythonProgram, base: Base): Promise<ProgramSource> {
  const { requirement, files, unusedModules } = program;
  const version = pythonVersions.get(base) ?? (await readPythonVersion(base, requirement));
  pythonVersions.set(base, version);
  const platforms = await listWheelPlatforms(base);
  const name = `${requirement} for Python ${version} on ${platforms[0] ?? ''} (${hashJson(files).slice(0, 8)})`;
  return {
    name,
    async download(folder, cwd, signal) {
      writeEntries(cwd, files);
      const argv = [
        ['python3', '-m', 'pip', 'install', '--quiet', '--no-input', '--no-user', '--no-compile'],
        ['--only-binary=:all:', '--no-deps', '--implementation=cp', `--python-version=${version}`],
        platforms.map((platform) => `--platform=${platform}`),
        ['--target', folder, '--requirement=requirements.txt', requirement],
      ].flat();
      const env = { ...process.env, TMPDIR: cwd, PIP_REQUIRE_VIRTUALENV: 'false' };
      await runProgram(argv, { cwd, env, signal });
      writeEntries(folder, files);
      const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' });
      const modules = paths.filter((path) => path.endsWith('.py') && !unusedModules.test(path));
      await compileModules(folder, modules, base, signal);
      return name;
    },
  };
}

/**
 * Adds bytecode to the folder. Episodes see the folder read-only, so each would otherwise compile
 * the program again. Bytecode that is not tied to a file's time stays valid in a copy.
 */
async function compileModules(folder: string, paths: string[], base: Base, signal?: AbortSignal) {
  const sources = paths.map((path) => fileEntry(path, readFileSync(join(folder, path))));
  // A module that fails to compile, such as one for a newer Python, simply gets no bytecode.
  const script = `cd "$(mktemp -d)" && tar -xzf - || exit
"$@" >&2
find . -name '*.pyc' | cut -c 3- | tar -cf - -T -`;
  const flags = ['-qq', '--invalidation-mode=unchecked-hash'];
  const argv = ['bash', '-c', script, '-', ...toPythonCommand('-m', 'compileall', ...flags, '.')];
  const stdin = await toTarGz(sources);
  const chunks: Buffer[] = [];
  const result = await withSandbox(base, signal, (sandbox) =>
    sandbox.exec(argv, {
      ...toExecLimits(1200, { output_mb: 500 }),
      stdin,
      onOutput: (stream, chunk) => stream === 'stdout' && chunks.push(chunk),
    }),
  );
  if (result.exitCode !== 0) throw new SandboxError(`compiling it ${describeFailure(result)}`);

  // Only the bytecode of the given modules is taken from the sandbox.
  const known = new Set(paths);
  const toSourcePath = (path: string) => path.replace(/__pycache__\/(\w+)\.[\w-]+\.pyc$/, '$1.py');
  const compiled = (await fromTar(Buffer.concat(chunks)))
    .filter(({ path }) => path.endsWith('.pyc') && known.has(toSourcePath(path)))
    .map(({ path, content }) => fileEntry(path, content));
  writeEntries(folder, withFolders(compiled));
}
