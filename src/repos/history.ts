// Sums up a project's recent history: the date of its last commit, and how many commits name a
// coding agent. Code that agents wrote may already show their habits.

import type { Origin } from '../dataset/schemas/repo.js';
import { runGit, tryGit } from '../platform/git.js';
import { splitNul } from '../sandbox/commands.js';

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
