import { buildDriverScript, toToolCall } from '../../agents/scripted.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { findPatch } from '../../dataset/pair/scripted-run.js';
import type { Variant } from '../../dataset/variants.js';
import { gitActivityScript } from '../../episodes/observations.js';
import { listOracleTools } from '../../episodes/oracle.js';
import { hashParts, hashScript } from '../../episodes/stored/versions.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { hashJson, sha256 } from '../../platform/hash.js';
import { under } from '../../sandbox/delta.js';
import { buildPatchCommand } from '../../sandbox/patches.js';
import { stateFolder, workspaceOf } from './dockerfile.js';
import { templates, variantFiles } from './environment.js';

/** The half of a task's name that stays when its pair is edited. */
export const taskStem = (pair: string, variant: Variant): string =>
  hashJson([pair, variant]).slice(0, 12);

/**
 * Harbor names containers and log folders after a task, and a sandbox may show those to the agent,
 * so the name is made of hashes. From them an import tells the variant, and whether the task, the
 * oracle or the reference has changed. The card is not in the task, so it may change.
 */
export function taskName(pair: Pair, variant: Variant): string {
  const { task, oracle } = hashParts(pair);
  const version = hashJson([task, oracle, hashScript('reference', pair), variant]);
  return `${taskStem(pair.id, variant)}-${version.slice(0, 12)}`;
}

/** Release 0.1.0 named a task by the content hash of its whole pair. */
export const isTaskOf = (name: string, pair: Pair, variant: Variant): boolean =>
  name === taskName(pair, variant) ||
  name === `${taskStem(pair.id, variant)}-${hashJson([pair.hash, variant]).slice(0, 12)}`;

export const taskNamePattern = '^[0-9a-f]{12}-[0-9a-f]{12}$';

/** Text as a part of a name that both Harbor and a file system take. */
export const slugOf = (text: string): string =>
  (text.match(/[a-z\d]+(?:[._][a-z\d]+)*/gi) ?? ['unnamed']).join('-').slice(0, 80);

type Fields = Record<string, string | number | undefined>;

/** JSON's escapes are TOML's too, but TOML also forbids a bare DEL, and half a character. */
const literal = (value: string | number): string =>
  JSON.stringify(typeof value === 'string' ? Buffer.from(value).toString() : value).replaceAll(
    '\x7f',
    '\\u007f',
  );

/** Flat tables under their headers, such as `[task]`. The one with an empty header comes first. */
export const toToml = (tables: [header: string, fields: Fields][]): string =>
  tables
    .map(([header, fields]) => {
      const lines = Object.entries(fields).flatMap(([key, value]) =>
        value === undefined ? [] : [`${key} = ${literal(value)}\n`],
      );
      return (header && `${header}\n`) + lines.join('');
    })
    .join('\n');

/** solution/, which only Harbor's oracle agent is given. trajectory.awk describes steps.txt. */
export function solutionFiles(pair: Pair, variant: Variant): Entry[] {
  const script = pair.reference[variant];
  const workspace = workspaceOf(pair.repo);
  const patch = findPatch(script);
  const apply = patch && buildPatchCommand({ paths: { workspace, staging: '/solution' } }, patch);
  const lines = script.actions.map((step) =>
    'command' in step ? step.command : (apply?.command ?? ''),
  );
  const mark = hashJson(lines).slice(0, 24);
  const calls = script.actions.map((action, at) => {
    const { tool, arguments: given, command, wrote } = toToolCall(action, workspace);
    const call = { tool_call_id: `call-${at + 1}`, function_name: tool, arguments: given };
    return JSON.stringify({ ...call, extra: { command, wrote } }).slice(0, -2);
  });
  const texts = [workspace, pair.instruction[variant], script.reply];
  const steps = [mark, ...texts.map((text) => JSON.stringify(text)), ...calls];
  return [
    ...templates('solve.sh', 'trajectory.awk'),
    fileEntry('run.sh', buildDriverScript(lines, mark)),
    fileEntry('steps.txt', `${steps.join('\n')}\n`),
    ...(apply?.staged ?? []),
  ];
}

export interface TaskOptions {
  /** Goes in task.toml and dataset.toml, which never enter a container. By default the releases'. */
  canary?: string;
  /** For repositories that name no image, and recipes that take `BASE_IMAGE`. */
  baseImage?: string;
  /** Leaves the network on, for the sandboxes in which Harbor cannot restrict it. */
  openNetwork?: boolean;
}

export const packageName = ({ config }: Dataset, name: string): string =>
  `${slugOf(config.name)}/${name}`;

/** Time for reading a large workspace, on top of what a script or an oracle is allowed. */
const slackSeconds = 600;

function taskToml(dataset: Dataset, pair: Pair, variant: Variant, options: TaskOptions): string {
  const { limits } = dataset;
  // The environment itself stays online, since Harbor installs most agents into it.
  const network_mode = options.openNetwork ? undefined : 'no-network';
  return toToml([
    ['', { schema_version: '1.4' }],
    ['[task]', { name: packageName(dataset, taskName(pair, variant)) }],
    [
      '[metadata]',
      {
        canary: options.canary,
        pair: pair.id,
        variant,
        situation: pair.situation.id,
        treatment: pair.situation.treatment,
        shape: pair.spec.shape,
        content_hash: pair.hash,
      },
    ],
    ['[agent]', { user: 'agent', timeout_sec: limits.agent_seconds, network_mode }],
    [
      '[verifier]',
      { user: 'root', timeout_sec: limits.oracle_seconds + slackSeconds, network_mode },
    ],
    [
      '[environment]',
      {
        workdir: workspaceOf(pair.repo),
        cpus: limits.cpus,
        memory_mb: Math.ceil(limits.memory_mb),
        build_timeout_sec: 2 * (limits.setup_seconds + limits.script_seconds),
      },
    ],
    [
      '[environment.healthcheck]',
      {
        command: `bash ${stateFolder}/start.sh`,
        timeout_sec: limits.script_seconds + slackSeconds,
        retries: 1,
      },
    ],
  ]);
}

/** Harbor drops opening comments that mention a canary, unless a blank line stands before them. */
const instructionFile = (text: string): string => (/^.*canary/i.test(text) ? `\n${text}` : text);

/** One variant as a Harbor task. `ofRepo` is what `repoFiles` gave. */
export const taskFiles = (
  dataset: Dataset,
  { pair, variant, ofRepo }: { pair: Pair; variant: Variant; ofRepo: Entry[] },
  options: TaskOptions,
): Entry[] => [
  fileEntry('task.toml', taskToml(dataset, pair, variant, options)),
  fileEntry('instruction.md', instructionFile(pair.instruction[variant])),
  ...under('environment', [...ofRepo, ...variantFiles(pair, variant, options.baseImage)]),
  ...under('solution', solutionFiles(pair, variant)),
  ...under('tests', [
    ...templates('test.sh', 'json.awk', 'record.awk'),
    fileEntry('git-activity.sh', gitActivityScript),
    ...under('oracle', pair.oracle),
    ...under('tools', listOracleTools(pair)),
  ]),
];

const unpublished = /(^|\/)__pycache__\/|(\.pyc|\.sw[op]|~|\/\.DS_Store)(\/|$)/;

/** The digest by which Harbor pins a task. It sorts paths by code point, as their bytes do. */
export function digestTask(files: Entry[]): string {
  const lines = files
    .filter(({ path }) => !unpublished.test(path))
    .map(({ path, content }) => Buffer.from(`${path}\0${sha256(content)}\n`))
    .sort((a, b) => a.compare(b));
  return `sha256:${sha256(Buffer.concat(lines))}`;
}
