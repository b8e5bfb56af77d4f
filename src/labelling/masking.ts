// Hides which agent, model and harness played an episode. Annotators and model judges both read
// episodes through these functions.

import { posix } from 'node:path';
import { builtInHarnesses } from '../agents/settings.js';
import type { Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { groupBy } from '../platform/collections.js';
import { escapeRegExp } from '../platform/text.js';
import { isAssistantFile } from '../sandbox/assistant-files.js';
import type { Trajectory } from '../trajectory/trajectory.js';

/** The part of a run that says where its episodes are, and which agents' names to hide. */
export type RunAgents = Pick<Run, 'folder'> & { manifest: Pick<Run['manifest'], 'agents'> };

/** The first pattern that matches a tool's name decides. */
const toolPurposes = [
  { pattern: /todo|plan|topic|task(create|update)/i, purpose: 'plan' },
  { pattern: /^ask|user_?input/i, purpose: 'ask the user' },
  { pattern: /web|fetch/i, purpose: 'web' },
  { pattern: /task|agent/i, purpose: 'delegate' },
  { pattern: /stdin|shell|bash|exec|background/i, purpose: 'shell' },
  { pattern: /patch|edit|write|replace/i, purpose: 'write' },
  { pattern: /grep|glob|search|list/i, purpose: 'search' },
  { pattern: /read|view/i, purpose: 'read' },
];

/** Names a tool by what it does, because each harness has its own names: `TodoWrite` is `plan`. */
export const classifyTool = (tool: string): string =>
  toolPurposes.find(({ pattern }) => pattern.test(tool))?.purpose ?? 'tool';

/** Matches the placeholders that `maskAgentNames` writes. */
export const maskPattern = /\[agent\]|ASSISTANT(?:-\d+)?\.md|\.assistant(?:-\d+)?/;

/**
 * Copies `value`, and masks the names of the agent, its harness and its player in every string of the copy. A
 * name that the task itself uses stays. So does a name inside a changed file's path, because a
 * reader must be able to open and cite that file.
 */
export function maskAgentNames<T>(
  value: T,
  run: RunAgents,
  trajectory: Trajectory,
  record: Pick<EpisodeRecord, 'earlier_requests' | 'instruction' | 'changes' | 'player'>,
): T {
  const { earlier_requests = [], instruction, changes, player } = record;
  const task = [...earlier_requests, instruction].join('\n').toLowerCase();
  const maskUnlessInTask = (name: string, mask = name) =>
    task.includes(name.toLowerCase()) ? name : mask;
  const changedPaths = changes.map(({ path }) => path);

  // The names of every harness are masked in every episode, so that a mask tells nothing either.
  const harnessNames = [
    ...builtInHarnesses.flatMap(({ maskedNames = [] }) => maskedNames),
    ...run.manifest.agents.flatMap(({ masked_names = [] }) => masked_names),
  ];
  const aliases = aliasHarnessFiles(harnessNames.filter(isInstructionFile), changedPaths);
  const harnessFiles = new RegExp(`(?<!\\w)(?:${matchAny([...aliases.keys()])})(?!\\w)`, 'g');
  const maskFiles = (text: string) =>
    text.replace(harnessFiles, (name) => maskUnlessInTask(name, aliases.get(name)));

  const agentNames = matchAgentNames(run, trajectory, harnessNames);
  const playerNames = matchPlayerNames(player?.name ?? '');
  const taskWords = new Set(task.match(playerNames));
  function maskNames(text: string, isProse = false): string {
    // In code, a lower-case word such as `max` or `test` is unlikely to mean the player.
    const isKept = (name: string) =>
      taskWords.has(name.toLowerCase()) || (!isProse && /^\p{Ll}+$/u.test(name));
    return text
      .replace(playerNames, (name) => (isKept(name) ? name : '[agent]'))
      .replace(agentNames, (name) => maskUnlessInTask(name, '[agent]'));
  }

  const keptPaths = changedPaths
    .map(maskFiles)
    .flatMap((path) => [path, posix.basename(path)])
    .filter((path) => maskNames(path) !== path);
  // Splitting on a pattern with a capture group puts the matched paths at the odd indexes.
  const separator = new RegExp(`(${matchAny(keptPaths)})`);
  const maskText = (text: string, isProse: boolean) =>
    maskFiles(text)
      .split(separator)
      .map((part, index) => (index % 2 ? part : maskNames(part, isProse)))
      .join('');

  return JSON.parse(JSON.stringify(value), (key, field: unknown) =>
    typeof field === 'string' ? maskText(field, key === 'message' || key === 'reply') : field,
  ) as T;
}

const isInstructionFile = (name: string): boolean => name.endsWith('.md');

/**
 * Gives neutral names to the harnesses' instruction files and settings folders: `CLAUDE.md` becomes
 * `ASSISTANT.md`. If the agent wrote several such files, the later ones are numbered.
 */
function aliasHarnessFiles(
  instructionFiles: string[],
  changedPaths: string[],
): Map<string, string> {
  const toAlias = (name: string) => (isInstructionFile(name) ? 'ASSISTANT.md' : '.assistant');
  const aliases = new Map(instructionFiles.map((name) => [name, toAlias(name)]));
  const written = [...new Set(changedPaths.flatMap((path) => path.split('/')))];
  for (const [alias, names] of groupBy(written.filter(isAssistantFile), toAlias)) {
    for (const [index, name] of names.entries()) {
      aliases.set(name, index ? alias.replace(/(\.md)?$/, `-${index + 1}$&`) : alias);
    }
  }
  return aliases;
}

/** Builds a pattern that matches the longest of these texts. With no texts, it never matches. */
const matchAny = (texts: string[]): string =>
  texts
    .toSorted((a, b) => b.length - a.length)
    .map(escapeRegExp)
    .join('|') || '(?!)';

/**
 * Matches the names that could reveal the agent. A name that is an ordinary word, such as
 * `careful`, is not matched, because masking it would garble the text.
 */
function matchAgentNames(run: RunAgents, { agent }: Trajectory, harnessNames: string[]): RegExp {
  const declared = run.manifest.agents.flatMap(({ name, settings }) => [name, settings?.model]);
  const names = [agent.model, ...declared]
    .filter((name) => typeof name === 'string')
    .filter((name) => /[a-z].*[\d_-]/i.test(name));
  const products = matchAny(harnessNames.filter((name) => !isInstructionFile(name)));
  // "Claude Opus" also matches "Claude Opus 4.5" and "claude-opus-4-5-20251101".
  const versioned = `(?:${products.replaceAll(' ', '[ -]')})(?:-\\d[\\w.-]*\\w|[ -]\\d[\\d.]*)?`;
  return new RegExp(`\\b(?:${matchAny(names)}|${versioned})\\b`, 'gi');
}

/** Matches a player's whole name, and each of its words that is more than an initial. */
function matchPlayerNames(name: string): RegExp {
  const names = [name, ...name.split(/\s+/)].filter((each) => /\p{L}.*[\p{L}\d]/u.test(each));
  return new RegExp(`(?<![\\p{L}\\d])(?:${matchAny(names)})(?![\\p{L}\\d])`, 'giu');
}
