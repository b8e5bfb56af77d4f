import type { Origin } from '../dataset/schemas/repo.js';
import { runGit } from '../platform/git.js';
import { splitNul } from '../sandbox/commands.js';

/** As deep as a pinned commit is fetched. */
const depth = 200;

const products =
  'claude code|claude (?:opus|sonnet|haiku)|(?:openai |chatgpt-)?codex|(?:github )?copilot|' +
  'cursor ?agent|devin[ -]ai|aider|openhands|opencode|gemini[ -](?:cli|code)|google-labs-jules';

/** Claude, Devin and Jules are people's names too, so those count only with an agent's address. */
const agentIdentity = new RegExp(
  `^(?:${products})\\b|^(?:claude|cursor)\\[bot\\]|\\(aider\\)|` +
    '<(?:noreply@(?:anthropic|openai)\\.com|cursoragent@cursor\\.com|amp@ampcode\\.com)>',
  'i',
);
const agentFooter = new RegExp(`^\\W*generated (?:with|by) \\[?(?:${products})\\b`, 'im');
const trailer = /^(?:co-authored|assisted|generated)-by: *(.*)/gim;

function isByAgent(author: string, message: string): boolean {
  const credited = [...message.matchAll(trailer)].map(([, who = '']) => who);
  return [author, ...credited].some((who) => agentIdentity.test(who)) || agentFooter.test(message);
}

export const gitIn = async (folder: string, ...args: string[]): Promise<string> =>
  (await runGit(args, { cwd: folder, isolated: true })).toString();

/** Sums up the recent commits that `selection` names to `git log`; undefined if there are none. */
export async function readHistory(
  folder: string,
  ...selection: string[]
): Promise<Origin | undefined> {
  const flags = ['-z', `-${depth}`, '--no-show-signature', '--format=%H%n%ct%n%an <%ae>%n%B'];
  const commits = splitNul(await gitIn(folder, 'log', ...flags, ...selection)).map((text) => {
    const [id = '', seconds, author = '', ...message] = text.split('\n');
    return { id, seconds: Number(seconds), byAgent: isByAgent(author, message.join('\n')) };
  });
  const [last] = commits;
  return (
    last && {
      commit: last.id,
      date: new Date(last.seconds * 1000).toISOString().slice(0, 10),
      commits: commits.length,
      agent_commits: commits.filter(({ byAgent }) => byAgent).length,
    }
  );
}

/** The history of a checkout, or of one folder of it; undefined for a plain folder. */
export async function checkoutHistory(folder: string): Promise<Origin | undefined> {
  const head = await gitIn(folder, 'rev-parse', '--show-prefix', 'HEAD').catch(() => undefined);
  if (head === undefined) return undefined;
  return readHistory(folder, 'HEAD', '--', ...(head.startsWith('\n') ? [] : ['.']));
}
