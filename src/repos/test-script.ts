import { InputError } from '../platform/errors.js';
import { quote } from '../sandbox/scripts.js';

/** Runs Python's tests for an instance that brings no script. The names of its tests tell how. */
export function testScript(repo: string, tests: string[], patched: string[]): string {
  const run = (command: string, targets: string[]) => {
    const words = [...new Set(targets)].map((word) => quote(word.replace(/^-/, './-')));
    return `${[command, ...words].join(' ')}\n`;
  };
  const modules = patched.filter((path) => path.endsWith('.py'));
  if (repo === 'django/django') {
    const labels = [
      ...modules.flatMap((path) => /^tests\/(.*\/test[^/]*)\.py$/.exec(path)?.[1] ?? []),
      ...tests.flatMap((name) => /^\w+ \(([a-z_][\w.]*?)\.[A-Z][\w.]*\)$/.exec(name)?.[1] ?? []),
    ].map((label) => label.replaceAll('/', '.'));
    return run(
      'python tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1',
      labels,
    );
  }
  if (repo === 'sympy/sympy') return run('python bin/test -C --verbose', modules);

  // Files are run whole, since a published name may be cut short.
  const files = tests.flatMap((name) => /^(.+?\.(?:py|rst|txt))::/.exec(name)?.[1] ?? []);
  if (files.length) return run('python -m pytest -rA --tb=short -p no:cacheprovider', files);
  const classes = tests.flatMap((name) => /^\w+ \(([\w.]+)\)$/.exec(name)?.[1] ?? []);
  if (classes.length) return run('python -m unittest -v', classes);
  throw new InputError({
    message: 'the names in FAIL_TO_PASS do not tell how to run the tests',
    hint: 'Add an eval_script that runs them.',
  });
}
