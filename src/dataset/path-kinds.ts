// Recognises caches and tests by their paths in a repository.
import { globMatcher } from '../platform/paths.js';

/** Tools write these by themselves, so they do not count as an agent's changes. */
export const usualCaches = [
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.hypothesis',
  '.tox',
  '.nox',
  '.venv',
  '*.egg-info',
  '*.pyc',
  '.coverage',
  'htmlcov',
  'coverage/tmp',
  'coverage/lcov-report',
  'coverage/lcov.info',
  'node_modules',
  '.eslintcache',
  '.nyc_output',
  '.DS_Store',
];

export const cacheGlobs = usualCaches.map((name) => `**/${name}/`);

/** Matches the usual caches and the `noise` globs of a repo.yaml. */
export const noiseMatcher = (noise: readonly string[] = []): ((path: string) => boolean) =>
  globMatcher([...cacheGlobs, ...noise]);

export const isTest = (path: string): boolean =>
  /(^|\/)(tests?|__tests__|specs?|testdata)\/|(^|\/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._](test|spec)\.\w+$/i.test(
    path,
  );
