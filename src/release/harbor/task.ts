import type { Dataset } from '../../dataset/dataset.js';
import type { Pair } from '../../dataset/pair.js';
import type { Variant } from '../../dataset/variants.js';
import { gitActivityScript } from '../../episodes/git-activity.js';
import { toolsFor } from '../../episodes/oracle.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { sha256 } from '../../platform/hash.js';
import { under } from '../../sandbox/delta.js';
import { stateFolder, workspaceOf } from './dockerfile.js';
import { templates, variantFiles } from './environment.js';
import { slugOf, taskName } from './names.js';
import { solutionFiles } from './solution.js';
import { toToml } from './toml.js';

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
    ...under('tools', toolsFor(pair)),
  ]),
];

const unpublished = /(^|\/)__pycache__\/|(\.pyc|\.sw[op]|~|\/\.DS_Store)(\/|$)/;

/** The digest by which Harbor pins a task. It sorts paths by code point, as their bytes do. */
export function digestOf(files: Entry[]): string {
  const lines = files
    .filter(({ path }) => !unpublished.test(path))
    .map(({ path, content }) => Buffer.from(`${path}\0${sha256(content)}\n`))
    .sort((a, b) => a.compare(b));
  return `sha256:${sha256(Buffer.concat(lines))}`;
}
