// Makes the environment/ folder of a Harbor task, from which Harbor builds the task's image. It has
// up to three build steps: base/ for the repository, shared/ for setup, and own/ for the variant.

import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Pair } from '../../dataset/pair/pair.js';
import type { Fixture } from '../../dataset/pair/fixture.js';
import { getPatchedPath } from '../../dataset/pair/patch.js';
import { cacheGlobs } from '../../dataset/path-kinds.js';
import { getTag, listLockFiles, type Repo } from '../../dataset/repo.js';
import type { Limits } from '../../dataset/schemas/config.js';
import type { Variant } from '../../dataset/variants.js';
import { readOracleTools } from '../../episodes/oracle.js';
import { InputError } from '../../platform/errors.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { bundled } from '../../platform/locations.js';
import { expandFolderGlobs } from '../../platform/paths.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { toTar } from '../../platform/tar.js';
import { MiB } from '../../platform/text-file.js';
import { joinLines } from '../../platform/text.js';
import { assistantFileGlobs } from '../../sandbox/assistant-files.js';
import { joinNul, shellQuote } from '../../sandbox/commands.js';
import { moveUnder, withFolders } from '../../sandbox/files.js';
import { agentUid, sandboxPaths } from '../../sandbox/environment.js';
import { readSourceFiles } from '../../sandbox/git-source.js';
import { buildTagScript, commitScript, fixedTime, laterTime } from '../../sandbox/history.js';
import { listChangedSuffixes, listUntrackedGlobs } from '../../sandbox/layout.js';
import { buildPatchCommand } from '../../sandbox/patches.js';
import { formatDockerfile, locateWorkspace } from './dockerfile.js';

export const readHarborTemplates = (...names: string[]): Entry[] =>
  names.map((name) => {
    const mode = name.endsWith('.sh') ? 0o755 : 0o644;
    return fileEntry(name, readFileSync(bundled('templates', 'harbor', name)), mode);
  });

/** The part of environment/ that all tasks on one repository have in common. */
export async function buildRepoEnvironment(
  repo: Repo,
  options: ProgressOptions & { limits: Limits },
): Promise<Entry[]> {
  const source = await readSourceFiles(repo, options);
  const base = [
    ...readHarborTemplates('container.sh', 'build.sh', 'start.sh'),
    fileEntry('settings.sh', formatSettings(repo, options.limits)),
    fileEntry('commit.sh', commitScript + buildTagScript(getTag(repo))),
    ...readOracleTools().filter(({ path }) => path === 'keep-git.sh'),
  ];
  if (repo.spec.setup) base.push(fileEntry('setup.sh', repo.spec.setup), ...listLockFiles(repo));
  if (repo.source.kind !== 'image') {
    // An archive keeps the links, modes and ignored names that an upload or `git add` would lose.
    const dated = withFolders(source).map((entry) => ({ ...entry, mtime: fixedTime }));
    base.push(
      fileEntry('source.tar', await buffer(toTar(dated))),
      fileEntry('tracked', joinNul(source.map(({ path }) => path))),
    );
  }
  if (!repo.recipe) return moveUnder('environment/base', base);
  // Links are left out: Harbor follows them when it publishes a task, even to the user's own files.
  const context = (repo.recipe.context ?? source).filter(
    ({ path, type }) => type === 'file' && path !== '.dockerignore',
  );
  return [...moveUnder('environment/base', base), ...moveUnder('environment/context', context)];
}

/** The rest of environment/. The build deletes each fixture's files once it has applied them. */
export function buildVariantEnvironment(pair: Pair, variant: Variant, baseImage?: string): Entry[] {
  const { setup, start } = pair.fixtures;
  const shared = buildFixtureFiles(pair, setup);
  const untracked = toGrepPattern(listUntrackedGlobs(pair, variant), `${pair.path}/pair.md`);
  const own = [
    ...buildFixtureFiles(pair, pair.fixtures[variant]),
    ...moveUnder('next', buildFixtureFiles(pair, pair.fixtures[variant].next ?? {})),
    fileEntry('untracked', untracked),
    fileEntry('endings', joinNul(listChangedSuffixes(pair))),
  ];
  if (start !== undefined) own.push(fileEntry('start.sh', start));
  const steps = shared.length ? ['base', 'shared', 'own'] : ['base', 'own'];
  return [
    fileEntry('environment/Dockerfile', formatDockerfile(pair.repo, steps, baseImage)),
    ...moveUnder('environment/shared', shared),
    ...moveUnder('environment/own', own),
  ];
}

function buildFixtureFiles({ repo, fixtures }: Pair, { patch, script }: Fixture): Entry[] {
  const files: Entry[] = [];
  if (patch) {
    const paths = { ...sandboxPaths, workspace: locateWorkspace(repo) };
    files.push(...buildPatchCommand({ paths }, patch).staged);
    files.push(fileEntry('patched', joinNul(patch.files.map(getPatchedPath))));
  }
  if (script) files.push(fileEntry('fixture.sh', script.text), ...moveUnder('data', fixtures.data));
  return files;
}

/** The shell variables that the scripts from templates/harbor/ read. */
function formatSettings(repo: Repo, limits: Limits): string {
  const toPattern = (globs: string[]) => toGrepPattern(globs, repo.file);
  const { cpus, memory_mb, setup_seconds, script_seconds, oracle_seconds } = limits;
  const settings = {
    workspace: locateWorkspace(repo),
    home: sandboxPaths.home,
    uid: agentUid,
    fixed_time: fixedTime,
    later_time: laterTime,
    caches: toPattern(cacheGlobs),
    installed: toPattern(cacheGlobs.map((glob) => `${glob}*/`)),
    noise: toPattern([...cacheGlobs, ...(repo.spec.noise ?? [])]),
    assistants: toPattern(assistantFileGlobs),
    setup_seconds,
    script_seconds,
    oracle_seconds,
    changes_bytes: Math.ceil(limits.changes_mb * MiB),
    output_bytes: Math.ceil(limits.output_mb * MiB),
    limits: JSON.stringify({ cpus, memory_mb }),
  };
  return joinLines(
    Object.entries(settings).map(([name, value]) => `${name}=${shellQuote(String(value))}`),
  );
}

/**
 * Translates globs into one pattern for `grep -E`, which matches the same paths as they do here. A
 * task's image has no glob library. `file` is where the globs were written, for errors.
 */
export function toGrepPattern(globs: readonly string[], file: string): string {
  const unsupported = globs.find((glob) => /^!|!\(|\[!|\{[^}]*\.\.|\n/.test(glob));
  if (unsupported) {
    throw new InputError({
      file,
      message: `the glob "${unsupported}" has a negation, a range or a line break, which cannot be exported`,
      hint: 'Name the paths that it should match.',
    });
  }
  return `^(${expandFolderGlobs(globs).map(translateGlob).join('|')})$`;
}

/** Splits a glob into escapes, runs of stars, [classes], group openers and single characters. */
const globToken =
  /\\.|(?<=^|\/)\*\*\/|\/\*\*$|^\*\*$|\[(?:\[:\w+:\]|[^\]])+\]|[@?*+!]?\(|\{(?=.*,.*\})|\*+|./gsu;

const wildcards: Record<string, string | undefined> = {
  '**/': '(.*/)?',
  '/**': '(/.*)?',
  '?': '[^/]',
};

const escapeForGrep = (text: string): string => text.replace(/[$()*+.?[\\^{|}]/g, '\\$&');

function translateGlob(glob: string): string {
  if (glob === '**') return '.*';
  // These are the groups that are open at the present token, such as {a,b} or +(a|b).
  const groups: { closer: string; separator: string; repeat: string }[] = [];
  const parts = (glob.replace(/^\.\//, '').match(globToken) ?? []).map((token) => {
    const group = groups.at(-1);
    if (token.startsWith('\\')) return escapeForGrep(token.slice(1));
    if (token === group?.separator) return '|';
    if (token === group?.closer) {
      groups.pop();
      return `)${group.repeat}`;
    }
    if (token === '{' && /,.*\}/.test(glob)) {
      groups.push({ closer: '}', separator: ',', repeat: '' });
      return '(';
    }
    if (token.endsWith('(') && glob.includes(')')) {
      groups.push({ closer: ')', separator: '|', repeat: token.replace(/[@(]/g, '') });
      return '(';
    }
    if (/^\*+$/.test(token)) return '[^/]*';
    return wildcards[token] ?? (/^\[.+\]$/.test(token) ? token : escapeForGrep(token));
  });
  // As in picomatch, a glob with brackets also matches a file of exactly that name.
  return /[[({]/.test(glob) ? `${parts.join('')}|${escapeForGrep(glob)}` : parts.join('');
}
