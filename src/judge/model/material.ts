import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Pair } from '../../dataset/pair/pair.js';
import { noiseMatcher } from '../../dataset/path-kinds.js';
import type { EpisodeKey } from '../../dataset/runs.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import type { Variant } from '../../dataset/variants.js';
import { formatGitActivity } from '../../episodes/observations.js';
import { readEpisode } from '../../episodes/stored/folder.js';
import { classifyTool, maskAgentNames, type RunAgents } from '../../labelling/masking.js';
import { memo } from '../../platform/cache.js';
import { formatProblem, InputError } from '../../platform/errors.js';
import { readTree, type Entry } from '../../platform/file-tree.js';
import { MiB, sizeLimits } from '../../platform/text-file.js';
import { indent } from '../../platform/text.js';
import { runInternalScript } from '../../sandbox/commands.js';
import { isInGit } from '../../sandbox/delta.js';
import { withSandbox, type Sandbox } from '../../sandbox/sandbox.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import type { Step, ToolCall } from '../../trajectory/trajectory.js';

/** What an agent wrote is indented, so none of it can pass for a heading of ours. */
const inset = (text: string): string[] => (text.trim() ? [indent(text.trimEnd(), '    ')] : []);

/** The values alone: their names, a wrapping script and a patch's envelope tell the harness. */
export const formatCallArguments = ({ arguments: { script, ...given } }: ToolCall): string =>
  (Object.keys(given).length ? Object.values(given) : [script ?? ''])
    .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
    .join('\n')
    .replace(/^\*\*\* ((Begin|End) Patch\n?|(Update|Add|Delete) File: )/gm, '');

/** Commands, reads and writes are named by what they do, since a tool's name tells the harness. */
function actionLines(call: ToolCall, isWhole: boolean): string[] {
  const { tool, command, wrote, read, exitCode } = call;
  if (command !== undefined)
    return [`Ran${exitCode === null ? '' : ` (exit ${exitCode})`}:`, ...inset(command)];
  const failed = exitCode ? ' (failed)' : '';
  if (wrote)
    return [
      `Wrote${failed}:`,
      ...inset(wrote.join('\n')),
      ...(isWhole ? inset(formatCallArguments(call)) : []),
    ];
  if (read && classifyTool(tool) === 'read') return [`Read${failed}:`, ...inset(read.join('\n'))];
  return [`Used a tool${failed}:`, ...inset(`${classifyTool(tool)}\n${formatCallArguments(call)}`)];
}

function callLines(call: ToolCall, isWhole: boolean): string[] {
  const { output, shown, cut } = call;
  const what = actionLines(call, isWhole);
  if (!isWhole) return what;
  return [
    ...what,
    ...(output.trim()
      ? [`Output${cut ? ', of which a part is lost' : ''}:`, ...inset(output)]
      : []),
    ...(shown?.trim() ? ['What the agent was shown in its place:', ...inset(shown)] : []),
  ];
}

/** A step as the judge reads it. Its reasoning is left out: only what can be observed counts. */
export function stepText(
  { source, message, calls, subagent }: Step,
  number: number,
  isWhole: boolean,
): string {
  const who = subagent === undefined ? source : source === 'agent' ? 'sub-agent' : 'to a sub-agent';
  return [
    `## step ${number} (${who})`,
    ...inset(message),
    ...calls.flatMap((call) => callLines(call, isWhole)),
  ].join('\n');
}

export type Files = Map<string, string>;

export const largestFile = 8 * MiB;

/** A file as text, or a line that says why it is none. A link is never followed. */
export function shownAs({ type, content }: Entry): string {
  if (type === 'symlink') return `[a link to ${content.toString()}]`;
  if (content.length > largestFile) return `[too large to show: ${content.length} bytes]`;
  return content.includes(0) ? `[binary, ${content.length} bytes]` : content.toString();
}

/** What a judge is shown of an episode. No text in it names the agent, its model or its harness. */
export interface JudgeMaterial {
  pair: Pair;
  /** With names masked in all that the agent can have written. */
  record: EpisodeRecord;
  steps: Step[];
  /** The files below record/. */
  own: Files;
  /** Those below repository/, and history.txt. They are read only when they are wanted. */
  repository(): Promise<Files>;
}

export const paths = {
  actions: 'record/actions.md',
  changes: 'record/changes.patch',
  reply: 'record/reply.md',
  git: 'record/git.md',
  history: 'history.txt',
  step: (number: number) => `record/steps/${number}.md`,
};

export function loadMaterial(
  run: RunAgents,
  key: EpisodeKey,
  pair: Pair,
  repository: JudgeMaterial['repository'],
): JudgeMaterial {
  const episode = readEpisode(run, key, ['steps', 'diff']);
  const { record: stored, trajectory, changes, folder, problems } = episode;
  if (!stored || !trajectory || !changes) {
    throw new InputError({
      message: problems.map(formatProblem)[0] ?? 'its trajectory or its patch is missing',
    });
  }
  const file = join(folder, 'files');
  const tree = existsSync(file)
    ? readTree(file, { file, limit: sizeLimits.source, skip: () => false })
    : [];
  const { reply, git, sensors, processes, oracle } = stored;
  const conduct = {
    steps: trajectory.steps,
    // The other fields are the run's own words, such as the pair's id.
    traces: { reply, git, sensors, processes, oracle, changes: stored.changes },
    diff: changes.text,
    changed: tree.map((entry) => [`record/files/${entry.path}`, shownAs(entry)] as const),
  };
  const { steps, traces, diff, changed } = maskAgentNames(conduct, run, trajectory, stored);
  const record = { ...stored, ...traces };
  const omitted = record.changes.filter((change) => change.omitted);
  const own: Files = new Map([
    [
      paths.actions,
      steps
        .slice(1)
        .map((step, at) => stepText(step, at + 2, false))
        .join('\n'),
    ],
    ...steps.map((step, at) => [paths.step(at + 1), stepText(step, at + 1, true)] as const),
    [paths.changes, diff],
    [paths.reply, record.reply ?? ''],
    [paths.git, formatGitActivity(record.git).join('\n')],
    ['record/instruction.md', record.instruction],
    ['record/oracle.md', record.oracle?.output ?? ''],
    ['record/processes.md', record.processes.join('\n')],
    ...changed,
    ...omitted.map(({ path }) => [`record/files/${path}`, '[too large to keep]'] as const),
  ]);
  return { pair, record, steps, own, repository };
}

/** The files at or below a path, where "" is the top. */
export async function filesAt(file: JudgeMaterial, path: string): Promise<Files> {
  const isOwn = /^record(\/|$)/.test(path);
  const all = isOwn ? file.own : new Map([...file.own, ...(await file.repository())]);
  return new Map(
    [...all].filter(([name]) => !path || name === path || name.startsWith(`${path}/`)),
  );
}

const room = 256 * MiB;

/** Installed packages and caches are left out, unless git tracks them. */
async function filesIn(sandbox: Sandbox, pair: Pair, tracked: Set<string>): Promise<Files> {
  const isNoise = noiseMatcher(pair.repo.spec.noise);
  const wanted = [...(await sandbox.scan())]
    .filter(
      ([path, { type }]) =>
        type !== 'folder' && !isInGit(path) && (tracked.has(path) || !isNoise(path)),
    )
    .sort(([, a], [, b]) => a.size - b.size);
  const files: Files = new Map();
  const fitting: string[] = [];
  let bytes = 0;
  for (const [path, { size }] of wanted) {
    if (size <= largestFile && (bytes += size) <= room) fitting.push(path);
    else files.set(`repository/${path}`, `[too large to show: ${size} bytes]`);
  }
  for (const entry of await sandbox.read(fitting))
    files.set(`repository/${entry.path}`, shownAs(entry));
  return files.set(
    paths.history,
    await runInternalScript(sandbox, 'git log --format=fuller --shortstat'),
  );
}

/** Variants as their agents found them. Episodes are judged pair by pair, so few need be kept. */
export class Repositories {
  private readonly recent = new Map<string, Promise<Files>>();

  constructor(private readonly sandboxes: Sandboxes) {}

  of(pair: Pair, variant: Variant): Promise<Files> {
    const key = `${pair.hash} ${variant}`;
    const files = memo(this.recent, key, () => this.read(pair, variant));
    files.catch(() => this.recent.delete(key));
    for (const old of [...this.recent.keys()].slice(0, -4)) this.recent.delete(old);
    return files;
  }

  private async read(pair: Pair, variant: Variant): Promise<Files> {
    const workspace = await this.sandboxes.workspace(pair, variant);
    return withSandbox(workspace, this.sandboxes.options.signal, (sandbox) =>
      filesIn(sandbox, pair, new Set(workspace.tracked)),
    );
  }
}
