import type { Edits } from '../dataset/documents.js';
import { quote } from '../sandbox/scripts.js';
import type { Project } from './project.js';

const requirementsFile = /^(?:(?:dev|test)[-_])?requirements(?:[-_/](?:base|dev|tests?))?\.txt$/;
const testFile = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;

/** Signs that the project cannot run straight from its folder. */
const needsInstalling = [
  /^dependencies\s*=\s*\[(?:\s|#.*\n)*["']/m,
  /^dynamic\s*=[^\]]*["']dependencies/m,
  /^\[tool\.poetry\.dependencies\]\s*(?:python\s*=.*\s+)?(?!python\b)\w/m,
  /install_requires\s*=(?!\s*\[\s*\])/,
  /ext[_-]modules|setuptools[_-]scm|hatch-vcs|maturin/,
];

/** The name under which a TOML table lists what the tests need. */
function testingKey(toml: string, table: string): string | undefined {
  const [body = ''] = toml.split(`[${table}]`)[1]?.split(/^\[/m) ?? [];
  return ['test', 'tests', 'testing', 'dev'].find((key) =>
    new RegExp(`^${key} *=`, 'm').test(body),
  );
}

/** Even an editable install downloads a build backend, so a project that needs none gets none. */
export function tailorPython({ paths, has, text }: Project): Edits {
  const toml = text('pyproject.toml');
  const settings = [toml, text('setup.py'), text('setup.cfg')].join('\n');
  const lists = paths.filter(
    (path) => requirementsFile.test(path) && /^ *[^#\s]/m.test(text(path)),
  );
  const tests = paths.filter((path) => testFile.test(path));
  const usesPytest =
    paths.some((path) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(path)) ||
    /\bpytest\b/.test([settings, ...lists.map(text)].join('\n')) ||
    tests.some((path) => /^(import pytest|from pytest|def test_|class Test\w*:)/m.test(text(path)));
  const extra = testingKey(toml, 'project.optional-dependencies');
  const group = testingKey(toml, 'dependency-groups');
  const installs = extra !== undefined || needsInstalling.some((sign) => sign.test(settings));
  const wanted = [
    ...lists.map((path) => `-r ${path}`),
    ...(installs ? [`-e ${quote(extra ? `.[${extra}]` : '.')}`] : []),
    ...(group ? [`--group ${group}`] : []),
    ...(usesPytest ? ['pytest'] : []),
  ];

  const edits: Edits = {};
  if (wanted.length) {
    const upgrade = group ? "python -m pip install 'pip>=25.1'\n" : '';
    edits.setup = `python3 -m venv "$HOME/venv"\n${upgrade}python -m pip install ${wanted.join(' ')}\n`;
  }
  if (!installs) {
    const inSrc = paths.some((path) => /^src\/.*\.py$/.test(path));
    edits['env.PYTHONPATH'] = inSrc ? '$WORKSPACE/src:$WORKSPACE' : '$WORKSPACE';
  }
  // From the top, unittest looks only in packages.
  const plainFolder = ['tests', 'test'].find(
    (name) => !has(`${name}/__init__.py`) && tests.some((path) => path.startsWith(`${name}/`)),
  );
  if (usesPytest) edits.test = 'python -m pytest';
  else if (plainFolder) edits.test = `python -m unittest discover -s ${plainFolder}`;
  return edits;
}
