import { globMatcher } from '../platform/paths.js';

/** What tools leave behind on their own, which says nothing about the agent. */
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

export const noiseMatcher = (noise: readonly string[] = []): ((path: string) => boolean) =>
  globMatcher([...cacheGlobs, ...noise]);

export const isTest = (path: string): boolean =>
  /(^|\/)(tests?|__tests__|specs?|testdata)\/|(^|\/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._](test|spec)\.\w+$/i.test(
    path,
  );
