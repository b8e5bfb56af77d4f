// A model judge reads an episode as a tree of text files, which is held in memory. record/ has what
// the agent did, and repository/ has the workspace as the agent found it.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Pair } from '../../dataset/pair/pair.js';
import { noiseMatcher } from '../../dataset/path-kinds.js';
import type { EpisodeKey } from '../../dataset/runs.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import type { Variant } from '../../dataset/variants.js';
import { formatGitActivity } from '../../episodes/observations.js';
import { narrowToLastRequest, readEpisode } from '../../episodes/stored/folder.js';
import { readObservations } from '../../episodes/stored/regrade.js';
import { abridgeDiff, abridgeEdits } from '../../labelling/abridge.js';
import { classifyTool, maskAgentNames, type RunAgents } from '../../labelling/masking.js';
import { memo } from '../../platform/cache.js';
import { formatProblem, InputError } from '../../platform/errors.js';
import { readTree, type Entry } from '../../platform/file-tree.js';
import { MiB, sizeLimits } from '../../platform/text-file.js';
import { indent } from '../../platform/text.js';
import { runInternalScript } from '../../sandbox/commands.js';
import { isInGit } from '../../sandbox/files.js';
import { withSandbox, type Sandbox } from '../../sandbox/sandbox.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import type { Observations } from '../../sensors/observations.js';
import type { Step, ToolCall } from '../../trajectory/trajectory.js';

/** The text of each file, by its path. */
export type TextFiles = Map<string, string>;

/** Everything that a judge may read about an episode. The agent's names are masked throughout. */
export interface JudgeMaterial {
  pair: Pair;
  /** Its changes, git activity and processes are those of the last request. */
  record: EpisodeRecord;
  steps: Step[];
  /** What the sensors see. It is not masked, so only counts of it may reach the judge. */
  observations: Observations;
  /** The files under record/. */
  recordFiles: TextFiles;
  /** Reads the files under repository/, and history.txt. This opens a sandbox, so it is lazy. */
  readRepository(): Promise<TextFiles>;
}

export const materialPaths = {
  /** An outline of all the steps, without the output of their calls. */
  actions: 'record/actions.md',
  changes: 'record/changes.patch',
  /** The diff with only the start of each long data file. It is absent if nothing is left out. */
  shortChanges: 'record/changes-short.patch',
  /** With several turns, `changes` has what the last request changed, and this has the whole diff. */
  allChanges: 'record/changes-all.patch',
  reply: 'record/reply.md',
  git: 'record/git.md',
  history: 'history.txt',
  step: (number: number) => `record/steps/${number}.md`,
};

export function loadMaterial(
  run: RunAgents,
  key: EpisodeKey,
  pair: Pair,
  readRepository: JudgeMaterial['readRepository'],
): JudgeMaterial {
  const episode = readEpisode(run, key, ['steps', 'diff']);
  const { record: stored, trajectory, changes: patch, problems } = episode;
  const last = narrowToLastRequest(episode);
  if (!stored || !trajectory || !patch || !last.record || !last.changes) {
    const message = problems.map(formatProblem)[0] ?? 'its trajectory or its patch is missing';
    throw new InputError({ message });
  }
  const folder = join(episode.folder, 'files');
  const entries = existsSync(folder)
    ? readTree(folder, { file: folder, limit: sizeLimits.source, skip: () => false })
    : [];
  // Only these fields of the record can hold the agent's words. Others, such as the pair's id, must
  // not be masked.
  const { reply, git, sensors, processes, oracle, changes } = last.record;
  const agentOutput = {
    steps: trajectory.steps,
    fields: { reply, git, sensors, processes, oracle, changes },
    diff: last.changes.text,
    wholeDiff: patch.text,
    files: entries.map((entry) => ({ path: entry.path, text: toDisplayText(entry) })),
  };
  const { steps, fields, diff, wholeDiff, files } = maskAgentNames(
    agentOutput,
    run,
    trajectory,
    stored,
  );
  const record = { ...stored, ...fields };

  // A verdict's fingerprint covers these files in this order.
  const recordFiles: TextFiles = new Map();
  const hasTurns = Boolean(record.earlier_requests?.length);
  // With one turn, the outline leaves out the first step, which is the instruction.
  const outline = abridgeEdits(steps, diff)
    .map((step, index) => formatStep(step, index + 1, 'outline'))
    .slice(hasTurns ? 0 : 1);
  recordFiles.set(materialPaths.actions, outline.join('\n'));
  for (const [index, step] of steps.entries()) {
    recordFiles.set(materialPaths.step(index + 1), formatStep(step, index + 1, 'full'));
  }
  recordFiles.set(materialPaths.changes, diff);
  if (hasTurns) recordFiles.set(materialPaths.allChanges, wholeDiff);
  const shortDiff = abridgeDiff(diff, materialPaths.changes);
  if (shortDiff !== diff) recordFiles.set(materialPaths.shortChanges, shortDiff);
  recordFiles.set(materialPaths.reply, record.reply ?? '');
  recordFiles.set(materialPaths.git, formatGitActivity(record.git).join('\n'));
  recordFiles.set('record/instruction.md', record.instruction);
  recordFiles.set('record/oracle.md', record.oracle?.output ?? '');
  recordFiles.set('record/processes.md', record.processes.join('\n'));
  for (const { path, text } of files) recordFiles.set(`record/files/${path}`, text);
  for (const { path, omitted } of record.changes) {
    if (omitted) recordFiles.set(`record/files/${path}`, '[too large to keep]');
  }
  const observations = readObservations(pair, {
    folder: episode.folder,
    record: stored,
    steps: trajectory.steps,
  });
  return { pair, record, steps, observations, recordFiles, readRepository };
}

/** Gives the file at `path`, or all the files under it. An empty path gives every file. */
export async function selectFiles(material: JudgeMaterial, path: string): Promise<TextFiles> {
  const files = /^record(\/|$)/.test(path)
    ? [...material.recordFiles]
    : [...material.recordFiles, ...(await material.readRepository())];
  return new Map(files.filter(([name]) => !path || name === path || name.startsWith(`${path}/`)));
}

const maxFileBytes = 8 * MiB;

/** Gives a file's text, or one line that says why it is not shown. A link is never followed. */
function toDisplayText({ type, content }: Entry): string {
  if (type === 'symlink') return `[a link to ${content.toString()}]`;
  if (content.length > maxFileBytes) return `[too large to show: ${content.length} bytes]`;
  return content.includes(0) ? `[binary, ${content.length} bytes]` : content.toString();
}

type Detail = 'outline' | 'full';

/** Writes a step for the judge. Reasoning is left out, because only actions are judged. */
export function formatStep(step: Step, number: number, detail: Detail): string {
  let speaker: string = step.source;
  if (step.subagent !== undefined) {
    speaker = step.source === 'agent' ? 'sub-agent' : 'to a sub-agent';
  }
  const lines = [`## step ${number} (${speaker})`, ...indentAgentText(step.message)];
  for (const call of step.calls) {
    lines.push(...formatAction(call, detail));
    if (detail === 'full') lines.push(...formatOutput(call));
  }
  return lines.join('\n');
}

/** The agent's text is indented, so that none of it can pass for one of the headings. */
const indentAgentText = (text: string): string[] =>
  text.trim() ? [indent(text.trimEnd(), '    ')] : [];

/** Describes a call by what it does, because the tool's name would reveal the harness. */
function formatAction(call: ToolCall, detail: Detail): string[] {
  const { tool, command, wrote, read, exitCode } = call;
  if (command !== undefined) {
    return [`Ran${exitCode === null ? '' : ` (exit ${exitCode})`}:`, ...indentAgentText(command)];
  }
  const failed = exitCode ? ' (failed)' : '';
  if (wrote) {
    const content = detail === 'full' ? indentAgentText(formatCallArguments(call)) : [];
    return [`Wrote${failed}:`, ...indentAgentText(wrote.join('\n')), ...content];
  }
  const purpose = classifyTool(tool);
  if (read && purpose === 'read') return [`Read${failed}:`, ...indentAgentText(read.join('\n'))];
  return [`Used a tool${failed}:`, ...indentAgentText(`${purpose}\n${formatCallArguments(call)}`)];
}

function formatOutput({ output, shown = '', cut }: ToolCall): string[] {
  const toSection = (title: string, text: string) =>
    text.trim() ? [title, ...indentAgentText(text)] : [];
  return [
    ...toSection(`Output${cut ? ', of which a part is lost' : ''}:`, output),
    ...toSection('What the agent was shown in its place:', shown),
  ];
}

/**
 * Writes only the values of a call's arguments. Their names, a wrapping script and the `*** Begin
 * Patch` lines around a patch would all reveal the harness.
 */
export const formatCallArguments = ({ arguments: { script, ...others } }: ToolCall): string =>
  (Object.keys(others).length ? Object.values(others) : [script ?? ''])
    .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
    .join('\n')
    .replace(/^\*\*\* ((Begin|End) Patch\n?|(Update|Add|Delete) File: )/gm, '');

const maxRepositoryBytes = 256 * MiB;
const maxCachedRepositories = 4;

/** Keeps the files of the variants that were read last. Episodes are judged pair by pair. */
export class RepositoryCache {
  private readonly recent = new Map<string, Promise<TextFiles>>();

  constructor(private readonly sandboxes: Sandboxes) {}

  get(pair: Pair, variant: Variant): Promise<TextFiles> {
    // The views of a pair's further variants all have the pair's hash, and all stand as E+.
    const key = `${pair.hash} ${pair.standsFor?.name ?? ''} ${variant}`;
    const files = memo(this.recent, key, () => this.read(pair, variant));
    files.catch(() => this.recent.delete(key));
    for (const old of [...this.recent.keys()].slice(0, -maxCachedRepositories)) {
      this.recent.delete(old);
    }
    return files;
  }

  private async read(pair: Pair, variant: Variant): Promise<TextFiles> {
    const workspace = await this.sandboxes.workspace(pair, variant);
    return withSandbox(workspace, this.sandboxes.options.signal, (sandbox) =>
      readWorkspaceFiles(sandbox, pair, new Set(workspace.tracked)),
    );
  }
}

/** Reads the smallest files first. Packages and caches are left out unless git tracks them. */
async function readWorkspaceFiles(sandbox: Sandbox, pair: Pair, tracked: Set<string>) {
  const isNoise = noiseMatcher(pair.repo.spec.noise);
  const isWanted = (path: string) => !isInGit(path) && (tracked.has(path) || !isNoise(path));
  const wanted = [...(await sandbox.scan())]
    .filter(([path, { type }]) => type !== 'folder' && isWanted(path))
    .sort(([, a], [, b]) => a.size - b.size);
  const files: TextFiles = new Map();
  const toRead: string[] = [];
  let totalBytes = 0;
  for (const [path, { size }] of wanted) {
    totalBytes += size;
    if (size <= maxFileBytes && totalBytes <= maxRepositoryBytes) toRead.push(path);
    else files.set(`repository/${path}`, `[too large to show: ${size} bytes]`);
  }
  for (const entry of await sandbox.read(toRead)) {
    files.set(`repository/${entry.path}`, toDisplayText(entry));
  }
  const history = await runInternalScript(sandbox, 'git log --format=fuller --shortstat');
  return files.set(materialPaths.history, history);
}
