import { posix } from 'node:path';
import type { Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { groupBy } from '../platform/collections.js';
import { escapeRegExp } from '../platform/text.js';
import { isAssistantFile } from '../sandbox/assistant-files.js';
import type { Trajectory } from '../trajectory/trajectory.js';

/** As much of a run as a judge needs: where its episodes are, and whose names to hide. */
export type RunAgents = Pick<Run, 'folder'> & { manifest: Pick<Run['manifest'], 'agents'> };

/** Each harness has its own names for its tools, so they are called by what they do. */
const purposes: [RegExp, string][] = [
  [/todo|plan|task(create|update)/i, 'plan'],
  [/^ask|user_?input/i, 'ask the user'],
  [/web|fetch/i, 'web'],
  [/task|agent/i, 'delegate'],
  [/stdin|shell|bash|exec/i, 'shell'],
  [/patch|edit|write/i, 'write'],
  [/grep|glob|search|list/i, 'search'],
  [/read|view/i, 'read'],
];

export const classifyTool = (tool: string): string =>
  purposes.find(([pattern]) => pattern.test(tool))?.[1] ?? 'tool';

/**
 * Each harness has its own name for a file of instructions, and for a folder of settings. All get
 * one name, with a number where the agent wrote several.
 */
function aliasesFor(changed: string[]): Map<string, string> {
  const plain = (name: string) => (name.endsWith('.md') ? 'ASSISTANT.md' : '.assistant');
  const aliases = new Map(['CLAUDE.md', 'AGENTS.md'].map((name) => [name, plain(name)]));
  const written = [...new Set(changed.flatMap((path) => path.split('/')))].filter(isAssistantFile);
  for (const [alias, names] of groupBy(written, plain)) {
    names.forEach((name, at) =>
      aliases.set(name, at ? alias.replace(/(\.md)?$/, `-${at + 1}$&`) : alias),
    );
  }
  return aliases;
}

/** What `masked` leaves in the place of a name. */
export const maskPattern = /\[agent\]|ASSISTANT(?:-\d+)?\.md|\.assistant(?:-\d+)?/;

/** A pattern for the longest of these texts that fits. */
const anyOf = (texts: string[]): string =>
  texts
    .toSorted((a, b) => b.length - a.length)
    .map(escapeRegExp)
    .join('|') || '(?!)';

/** The names that an agent may sign with. A plain word stays, since masking it would garble the text. */
function signatures(run: RunAgents, { agent }: Trajectory): RegExp {
  const declared = run.manifest.agents.flatMap(({ name, settings }) => [name, settings?.model]);
  const names = [agent.model, ...declared].flatMap((name) =>
    typeof name === 'string' && /[a-z].*[\d_-]/i.test(name) ? [name] : [],
  );
  const products = [
    'claude(?:[ -](?:code|opus|sonnet|haiku)(?:[ -]\\d[\\d.]*)?)?',
    'codex',
    'gpt-\\d[\\w.-]*\\w',
    'gpt-\\d',
  ];
  return new RegExp(
    `\\b(?:${[anyOf(names), ...products, 'anthropic', 'openai'].join('|')})\\b`,
    'gi',
  );
}

/**
 * Takes out of every string what names the agent or its harness, unless the task itself uses that
 * name. A changed file keeps a path by which a reader can open and cite it.
 */
export function maskAgentNames<T>(
  value: T,
  run: RunAgents,
  trajectory: Trajectory,
  { instruction, changes }: Pick<EpisodeRecord, 'instruction' | 'changes'>,
): T {
  const used = instruction.toLowerCase();
  const unlessUsed = (name: string, mask = name) =>
    used.includes(name.toLowerCase()) ? name : mask;
  const changed = changes.map(({ path }) => path);

  const aliases = aliasesFor(changed);
  const aliased = new RegExp(`(?<!\\w)(?:${anyOf([...aliases.keys()])})(?!\\w)`, 'g');
  const rename = (text: string) =>
    text.replace(aliased, (name) => unlessUsed(name, aliases.get(name)));

  const signed = signatures(run, trajectory);
  const hide = (text: string) => text.replace(signed, (name) => unlessUsed(name, '[agent]'));
  const kept = changed
    .map(rename)
    .flatMap((path) => [path, posix.basename(path)])
    .filter((path) => hide(path) !== path);
  // Splitting at a group leaves what it matched at the odd places.
  const atPaths = new RegExp(`(${anyOf(kept)})`);
  const mask = (_: string, field: unknown) =>
    typeof field === 'string'
      ? rename(field)
          .split(atPaths)
          .map((part, at) => (at % 2 ? part : hide(part)))
          .join('')
      : field;
  return JSON.parse(JSON.stringify(value), mask) as T;
}
