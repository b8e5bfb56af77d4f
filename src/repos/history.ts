// Sums up a project's recent history: the date of its last commit, its last version's tag, and how
// many commits name a coding agent. Code that agents wrote may already show their habits.

import { requireConsent } from '../dataset/consent.js';
import { getSourceDate, type Repo } from '../dataset/repo.js';
import { tagPattern, type Origin } from '../dataset/schemas/repo.js';
import type { Entry } from '../platform/file-tree.js';
import { fetchRefs, listRemoteRefs, runGit, tryGit } from '../platform/git.js';
import type { ProgressOptions } from '../platform/progress.js';
import { splitNul } from '../sandbox/commands.js';
import { fetchCommit } from '../sandbox/git-source.js';
import { listSourceReaches } from '../sandbox/reaches.js';

/** A pinned commit is fetched to this depth too. */
const maxCommits = 200;

const agentProducts =
  'claude code|claude (?:opus|sonnet|haiku)|(?:openai |chatgpt-)?codex|(?:github )?copilot|' +
  'cursor ?agent|devin[ -]ai|aider|openhands|opencode|gemini[ -](?:cli|code)|google-labs-jules';

/** Claude, Devin and Jules are people's names too, so those count only with an agent's address. */
const agentIdentity = new RegExp(
  `^(?:${agentProducts})\\b|^(?:claude|cursor)\\[bot\\]|\\(aider\\)|` +
    '<(?:noreply@(?:anthropic|openai)\\.com|cursoragent@cursor\\.com|amp@ampcode\\.com)>',
  'i',
);
const agentFooter = new RegExp(`^\\W*generated (?:with|by) \\[?(?:${agentProducts})\\b`, 'im');
const creditTrailer = /^(?:co-authored|assisted|generated)-by: *(.*)/gim;

function isByAgent(author: string, message: string): boolean {
  const credited = [...message.matchAll(creditTrailer)].map(([, name = '']) => name);
  return (
    [author, ...credited].some((name) => agentIdentity.test(name)) || agentFooter.test(message)
  );
}

/** Sums up the commits up to `revision` that touch `paths`. Returns undefined if there are none. */
export async function readHistory(
  cwd: string,
  revision: string,
  paths: string[] = [],
): Promise<Origin | undefined> {
  const args = ['log', '-z', `-${maxCommits}`, '--format=%H%n%ct%n%an <%ae>%n%B', revision];
  const log = await runGit([...args, '--', ...paths], { cwd, isolated: true });
  const commits = splitNul(log.toString()).map((text) => {
    const [id = '', seconds, author = '', ...message] = text.split('\n');
    return { id, seconds: Number(seconds), byAgent: isByAgent(author, message.join('\n')) };
  });
  const [latest] = commits;
  if (!latest) return undefined;
  return {
    commit: latest.id,
    date: new Date(latest.seconds * 1000).toISOString().slice(0, 10),
    commits: commits.length,
    agent_commits: commits.filter(({ byAgent }) => byAgent).length,
  };
}

/** The history of a checkout, or of one folder in it. A folder outside git has none. */
export async function readFolderHistory(cwd: string): Promise<Origin | undefined> {
  const output = await tryGit(['rev-parse', '--show-prefix', 'HEAD'], { cwd, isolated: true });
  if (!output) return undefined;
  const [prefix] = output.toString().split('\n');
  return readHistory(cwd, 'HEAD', prefix ? ['.'] : []);
}

/** The date of a repository's code. Where repo.yaml lacks it, a commit is fetched to read it. */
export async function readSourceDate(repo: Repo, progress: ProgressOptions) {
  const { spec, source, file } = repo;
  const stored = getSourceDate(spec);
  if (stored !== undefined || source.kind !== 'git') return stored;
  requireConsent(listSourceReaches(repo));
  return (await readHistory(await fetchCommit(source, file, progress), source.commit))?.date;
}

const isVersionTag = (tag: string): boolean => tagPattern.test(tag) && /\d/.test(tag);

/** The nearest tag with a version at or before the HEAD of a checkout. */
export async function findFolderTag(cwd: string): Promise<string | undefined> {
  const args = ['describe', '--tags', '--abbrev=0', '--match=*[0-9]*'];
  const tag = (await tryGit(args, { cwd, isolated: true }))?.toString().trim();
  return tag && isVersionTag(tag) ? tag : undefined;
}

const versionTools =
  /setuptools[_-]scm|hatch-vcs|version(eer|ingit)|dynamic-versioning|"scm"|git describe/;

/**
 * The nearest tag with a version at or before a commit that was fetched into `cwd`. The history
 * beyond the fetched depth is searched only if the project's top `files` take a version from git.
 */
export async function findRemoteTag(
  { url, commit, cwd }: { url: string; commit: string; cwd: string },
  files: Entry[],
  signal?: AbortSignal,
): Promise<string | undefined> {
  const tags = new Map<string, string>();
  for (const [ref, id] of await listRemoteRefs(url, signal)) {
    const tag = /^refs\/tags\/([^^]+)/.exec(ref)?.[1];
    if (tag && isVersionTag(tag)) tags.set(id, tag);
  }
  async function findNearest() {
    const ids = (await runGit(['rev-list', commit], { cwd })).toString().split('\n');
    return tags.get(ids.find((id) => tags.has(id)) ?? '');
  }
  const nearest = await findNearest();
  const needsTag = () =>
    files.some(({ path, content }) => !path.includes('/') && versionTools.test(content.toString()));
  if (nearest !== undefined || !tags.size || !needsTag()) return nearest;
  await fetchRefs(cwd, url, [`--depth=${2 ** 31 - 1}`], commit, signal);
  return findNearest();
}
