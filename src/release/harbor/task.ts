// Turns one variant of a pair into the files of a Harbor task, and names that task.

import { buildDriverScript, toToolCall } from '../../agents/scripted.js';
import { runnerFilePattern } from '../../code/test-runners/files.js';
import type { Dataset } from '../../dataset/dataset.js';
import { findPairView, viewPair } from '../../dataset/pair/view.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { findPatch } from '../../dataset/pair/scripted-run.js';
import { toSide, type Variant, type VariantName } from '../../dataset/variants.js';
import { gitActivityScript } from '../../episodes/observations.js';
import { addPinnedFiles, listOracleTools } from '../../episodes/oracle.js';
import { hashParts, hashScript } from '../../episodes/pair-hashes.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { hashJson, sha256 } from '../../platform/hash.js';
import { joinLines } from '../../platform/text.js';
import { moveUnder } from '../../sandbox/files.js';
import { buildPatchCommand } from '../../sandbox/patches.js';
import { locateWorkspace, stateFolder } from './dockerfile.js';
import { buildVariantEnvironment, readHarborTemplates } from './environment.js';

export interface TaskOptions {
  /** This goes in task.toml and dataset.toml, which no container sees. By default the releases' own. */
  canary?: string;
  /** The image for repositories that name none, and for Dockerfiles that take `BASE_IMAGE`. */
  baseImage?: string;
  /** Leaves the network on, for the sandboxes in which Harbor cannot restrict it. */
  openNetwork?: boolean;
}

export const taskNamePattern = '^[0-9a-f]{12}-[0-9a-f]{12}$';

const hashBriefly = (value: unknown): string => hashJson(value).slice(0, 12);

/** The first half of a task's name, which stays the same when the pair is edited. */
export const toTaskStem = (pairId: string, variant: VariantName): string =>
  hashBriefly([pairId, variant]);

/**
 * Harbor names containers and log folders after a task, and an agent may see those, so the name is
 * made of hashes. The second half changes with the task, the oracle or the reference. It does not
 * change with the card, which is no part of a Harbor task.
 */
export function toTaskName(pair: Pair, variant: VariantName): string {
  const view = viewPair(pair, variant);
  const { task, oracle } = hashParts(view);
  const version = hashBriefly([task, oracle, hashScript('reference', view), variant]);
  return `${toTaskStem(pair.id, variant)}-${version}`;
}

/** Jobs on an export by release 0.1.0 have task names that end in a hash of the whole pair. */
export const isTaskForVariant = (name: string, pair: Pair, variant: VariantName): boolean =>
  findPairView(pair, variant) !== undefined &&
  (name === toTaskName(pair, variant) ||
    name === `${toTaskStem(pair.id, variant)}-${hashBriefly([pair.hash, variant])}`);

/** Reduces text to a name that both Harbor and a file system accept. */
export const toHarborName = (text: string): string =>
  (text.match(/[a-z\d]+(?:[._][a-z\d]+)*/gi) ?? ['unnamed']).join('-').slice(0, 80);

export const toPackageName = ({ config }: Dataset, name: string): string =>
  `${toHarborName(config.name)}/${name}`;

/** A task's own files. Those that it shares with other tasks come from `buildRepoEnvironment`. */
export async function buildTaskFiles(
  dataset: Dataset,
  wholePair: Pair,
  name: VariantName,
  options: TaskOptions,
) {
  const [pair, variant] = [viewPair(wholePair, name), toSide(name)];
  const instruction = pair.instruction[variant];
  return [
    fileEntry('task.toml', formatTaskToml(dataset, pair, name, options)),
    // Harbor drops opening comments that mention a canary, unless a blank line comes before them.
    fileEntry('instruction.md', /^.*canary/i.test(instruction) ? `\n${instruction}` : instruction),
    ...buildVariantEnvironment(pair, variant, options.baseImage),
    ...moveUnder('solution', buildSolutionFiles(pair, variant)),
    ...moveUnder('tests', [
      ...readHarborTemplates('test.sh', 'json.awk', 'record.awk'),
      fileEntry('git-activity.sh', gitActivityScript),
      fileEntry('runner-files.txt', `${runnerFilePattern}\n`),
      ...moveUnder('oracle', await addPinnedFiles(pair)),
      ...moveUnder('tools', listOracleTools(pair)),
    ]),
  ];
}

/** Time for reading a large workspace, on top of what a script or an oracle is allowed. */
const extraSeconds = 600;

function formatTaskToml(dataset: Dataset, pair: Pair, variant: VariantName, options: TaskOptions) {
  const { limits } = dataset;
  // The environment itself stays online, since Harbor installs most agents into it.
  const network_mode = options.openNetwork ? undefined : 'no-network';
  return [
    formatTomlTable('', { schema_version: '1.4' }),
    formatTomlTable('[task]', { name: toPackageName(dataset, toTaskName(pair, variant)) }),
    formatTomlTable('[metadata]', {
      canary: options.canary,
      pair: pair.id,
      variant,
      kind: pair.standsFor?.role,
      situation: pair.situation.id,
      treatment: pair.situation.treatment,
      shape: pair.spec.shape,
      content_hash: pair.hash,
    }),
    formatTomlTable('[agent]', { user: 'agent', timeout_sec: limits.agent_seconds, network_mode }),
    formatTomlTable('[verifier]', {
      user: 'root',
      timeout_sec: limits.oracle_seconds + extraSeconds,
      network_mode,
    }),
    formatTomlTable('[environment]', {
      workdir: locateWorkspace(pair.repo),
      cpus: limits.cpus,
      memory_mb: Math.ceil(limits.memory_mb),
      build_timeout_sec: 2 * (limits.setup_seconds + limits.script_seconds),
    }),
    formatTomlTable('[environment.healthcheck]', {
      command: `bash ${stateFolder}/start.sh`,
      timeout_sec: limits.script_seconds + extraSeconds,
      retries: 1,
    }),
  ].join('\n');
}

/** Writes flat fields under a header such as `[task]`. The top-level fields have an empty header. */
export function formatTomlTable(
  header: string,
  fields: Record<string, string | number | undefined>,
): string {
  const lines = header ? [header] : [];
  for (const [key, value] of Object.entries(fields)) {
    if (value !== undefined) lines.push(`${key} = ${formatTomlValue(value)}`);
  }
  return joinLines(lines);
}

/** JSON's escapes are valid in TOML, but TOML also forbids a bare DEL and a lone surrogate. */
function formatTomlValue(value: string | number): string {
  const wellFormed = typeof value === 'string' ? Buffer.from(value).toString() : value;
  return JSON.stringify(wellFormed).replaceAll('\x7f', '\\u007f');
}

/**
 * Makes solution/, from which Harbor's `oracle` agent plays the reference. The format of steps.txt
 * is described in templates/harbor/trajectory.awk.
 */
function buildSolutionFiles(pair: Pair, variant: Variant): Entry[] {
  const script = pair.reference[variant];
  const workspace = locateWorkspace(pair.repo);
  const patch = findPatch(script);
  const apply = patch && buildPatchCommand({ paths: { workspace, staging: '/solution' } }, patch);
  const commands = script.actions.map((action) =>
    'command' in action ? action.command : (apply?.command ?? ''),
  );
  const marker = hashJson(commands).slice(0, 24);
  const calls = script.actions.map((action, index) => {
    const { tool, arguments: args, command, wrote } = toToolCall(action, workspace);
    const call = { tool_call_id: `call-${index + 1}`, function_name: tool, arguments: args };
    // The two closing braces are cut off, so that the awk script can add the exit code.
    return JSON.stringify({ ...call, extra: { command, wrote } }).slice(0, -2);
  });
  const texts = [workspace, pair.instruction[variant], script.reply];
  const lines = [marker, ...texts.map((text) => JSON.stringify(text)), ...calls];
  return [
    ...readHarborTemplates('solve.sh', 'trajectory.awk'),
    fileEntry('run.sh', buildDriverScript(commands, marker)),
    fileEntry('steps.txt', joinLines(lines)),
    ...(apply?.staged ?? []),
  ];
}

/** The files that Harbor leaves out when it publishes a task. */
const unpublished = /(^|\/)__pycache__\/|(\.pyc|\.sw[op]|~|\/\.DS_Store)(\/|$)/;

/** The digest by which Harbor pins a task. Harbor sorts paths by code point, which is byte order. */
export function digestTask(files: Entry[]): string {
  const lines = files
    .filter(({ path }) => !unpublished.test(path))
    .map(({ path, content }) => Buffer.from(`${path}\0${sha256(content)}\n`))
    .sort((a, b) => a.compare(b));
  return `sha256:${sha256(Buffer.concat(lines))}`;
}
