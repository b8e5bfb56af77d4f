import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Fixture, Pair } from '../../dataset/pair/pair.js';
import { getPatchedPath } from '../../dataset/pair/patch.js';
import { cacheGlobs } from '../../dataset/path-kinds.js';
import type { Repo } from '../../dataset/repo.js';
import type { Limits } from '../../dataset/schemas/config.js';
import type { Variant } from '../../dataset/variants.js';
import { readOracleTools } from '../../episodes/oracle.js';
import { InputError } from '../../platform/errors.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { bundled } from '../../platform/locations.js';
import { expandFolderGlobs } from '../../platform/paths.js';
import { toTar } from '../../platform/tar.js';
import { MiB } from '../../platform/text-file.js';
import { assistantFileGlobs } from '../../sandbox/assistant-files.js';
import { joinNul, shellQuote } from '../../sandbox/commands.js';
import { under, withFolders } from '../../sandbox/delta.js';
import { agentUid, sandboxPaths } from '../../sandbox/environment.js';
import { readSourceFiles } from '../../sandbox/git-source.js';
import { commitScript, fixedTime, laterTime } from '../../sandbox/history.js';
import { listChangedSuffixes, listUntrackedGlobs } from '../../sandbox/layout.js';
import { buildPatchCommand } from '../../sandbox/patches.js';
import type { SandboxOptions } from '../../sandbox/sandbox.js';
import { dockerfileOf, workspaceOf } from './dockerfile.js';

const token =
  /\\.|(?<=^|\/)\*\*\/|\/\*\*$|^\*\*$|\[(?:\[:\w+:\]|[^\]])+\]|[@?*+!]?\(|\{(?=.*,.*\})|\*+|./gsu;

const wildcards: Record<string, string | undefined> = {
  '**/': '(.*/)?',
  '/**': '(/.*)?',
  '?': '[^/]',
};

const escaped = (text: string): string => text.replace(/[$()*+.?[\\^{|}]/g, '\\$&');

function translate(glob: string): string {
  if (glob === '**') return '.*';
  const open: { closer: string; separator: string; repeat: string }[] = [];
  const parts = (glob.replace(/^\.\//, '').match(token) ?? []).map((part) => {
    const group = open.at(-1);
    if (part.startsWith('\\')) return escaped(part.slice(1));
    if (part === group?.separator) return '|';
    if (part === group?.closer) return `)${open.pop()?.repeat ?? ''}`;
    if (part === '{' && /,.*\}/.test(glob)) {
      open.push({ closer: '}', separator: ',', repeat: '' });
      return '(';
    }
    if (part.endsWith('(') && glob.includes(')')) {
      open.push({ closer: ')', separator: '|', repeat: part.replace(/[@(]/g, '') });
      return '(';
    }
    if (/^\*+$/.test(part)) return '[^/]*';
    return wildcards[part] ?? (/^\[.+\]$/.test(part) ? part : escaped(part));
  });
  // As in picomatch, a name with brackets in it also matches itself.
  return /[[({]/.test(glob) ? `${parts.join('')}|${escaped(glob)}` : parts.join('');
}

/** One pattern for `grep -E` that matches what `globMatcher` does. An image has no picomatch. */
export function toGrepPattern(globs: readonly string[], file: string): string {
  const beyond = globs.find((glob) => /^!|!\(|\[!|\{[^}]*\.\.|\n/.test(glob));
  if (beyond) {
    throw new InputError({
      file,
      message: `the glob "${beyond}" has a negation, a range or a line break, which cannot be exported`,
      hint: 'Name the paths that it should match.',
    });
  }
  return `^(${expandFolderGlobs(globs).map(translate).join('|')})$`;
}

export const templates = (...names: string[]): Entry[] =>
  names.map((name) => {
    const mode = name.endsWith('.sh') ? 0o755 : 0o644;
    return fileEntry(name, readFileSync(bundled('templates', 'harbor', name)), mode);
  });

function settingsOf(repo: Repo, limits: Limits): string {
  const pattern = (globs: string[]) => toGrepPattern(globs, repo.file);
  const { cpus, memory_mb, setup_seconds, script_seconds, oracle_seconds } = limits;
  const settings = {
    workspace: workspaceOf(repo),
    home: sandboxPaths.home,
    uid: agentUid,
    fixed_time: fixedTime,
    later_time: laterTime,
    caches: pattern(cacheGlobs),
    installed: pattern(cacheGlobs.map((glob) => `${glob}*/`)),
    noise: pattern([...cacheGlobs, ...(repo.spec.noise ?? [])]),
    assistants: pattern(assistantFileGlobs),
    setup_seconds,
    script_seconds,
    oracle_seconds,
    changes_bytes: Math.ceil(limits.changes_mb * MiB),
    output_bytes: Math.ceil(limits.output_mb * MiB),
    limits: JSON.stringify({ cpus, memory_mb }),
  };
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${shellQuote(String(value))}\n`)
    .join('');
}

/** The part of environment/ that all tasks on one repository have in common. */
export async function repoFiles(
  repo: Repo,
  options: Pick<SandboxOptions, 'limits' | 'signal' | 'onStep'>,
): Promise<Entry[]> {
  const source = await readSourceFiles(repo, options);
  const base = [
    ...templates('container.sh', 'build.sh', 'start.sh'),
    fileEntry('settings.sh', settingsOf(repo, options.limits)),
    fileEntry('commit.sh', commitScript),
    ...readOracleTools().filter(({ path }) => path === 'keep-git.sh'),
  ];
  if (repo.spec.setup) base.push(fileEntry('setup.sh', repo.spec.setup));
  if (repo.source.kind !== 'image') {
    // An archive keeps the links, modes and ignored names that uploads and `git add` would lose.
    const dated = withFolders(source).map((entry) => ({ ...entry, mtime: fixedTime }));
    base.push(
      fileEntry('source.tar', await buffer(toTar(dated))),
      fileEntry('tracked', joinNul(source.map(({ path }) => path))),
    );
  }
  if (!repo.recipe) return under('base', base);
  // Harbor follows links when it publishes a task, and one may lead to any file of the user's.
  const context = (repo.recipe.context ?? source).filter(
    ({ path, type }) => type === 'file' && path !== '.dockerignore',
  );
  return [...under('base', base), ...under('context', context)];
}

function fixtureFiles({ patch, script }: Fixture, { repo, fixtures }: Pair): Entry[] {
  const paths = { ...sandboxPaths, workspace: workspaceOf(repo) };
  return [
    ...(patch ? buildPatchCommand({ paths }, patch).staged : []),
    ...(patch ? [fileEntry('patched', joinNul(patch.files.map(getPatchedPath)))] : []),
    ...(script ? [fileEntry('fixture.sh', script.text), ...under('data', fixtures.data)] : []),
  ];
}

/** The rest of environment/. Its build removes every fixture file once that is applied. */
export function variantFiles(pair: Pair, variant: Variant, baseImage?: string): Entry[] {
  const { setup, start } = pair.fixtures;
  const shared = fixtureFiles(setup, pair);
  const own = [
    ...fixtureFiles(pair.fixtures[variant], pair),
    fileEntry(
      'untracked',
      toGrepPattern(listUntrackedGlobs(pair, variant), `${pair.path}/pair.md`),
    ),
    fileEntry('endings', joinNul(listChangedSuffixes(pair))),
    ...(start === undefined ? [] : [fileEntry('start.sh', start)]),
  ];
  const steps = ['base', ...(shared.length ? ['shared'] : []), 'own'];
  return [
    fileEntry('Dockerfile', dockerfileOf(pair.repo, steps, baseImage)),
    ...under('shared', shared),
    ...under('own', own),
  ];
}
