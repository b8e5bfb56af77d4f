import { randomUUID } from 'node:crypto';
import type { Agent } from '../agents/agent.js';
import type { AgentFactory } from '../agents/factory.js';
import type { Allowance } from '../agents/gateway/allowance.js';
import { createScriptedAgent, getControlScript } from '../agents/scripted.js';
import type { ResolvedAgent } from '../agents/settings.js';
import type { Pair } from '../dataset/pair.js';
import type { EpisodeKey } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { variantLabel } from '../dataset/variants.js';
import { toJson } from '../platform/atomic.js';
import { errorMessage } from '../platform/errors.js';
import { toolVersion } from '../platform/locations.js';
import { watchDisk } from '../sandbox/disk.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';
import { toAtif } from '../trajectory/atif.js';
import type { Trajectory } from '../trajectory/trajectory.js';
import { perform, stepsWith, type Performance } from './performance.js';
import { recordOf } from './record.js';
import { packWorkspaceChanges, workspaceFile } from './workspace-changes.js';

/** A record, and the other files of its folder by their paths. */
export interface Episode {
  record: EpisodeRecord;
  files: Map<string, string | Buffer>;
  /** A folder that holds the logs which went to disk as they came. */
  logs?: string;
}

export interface Setting {
  player: ResolvedAgent;
  pair: Pair;
  sandboxes: Sandboxes;
  crew: AgentFactory;
  /** An empty folder, which must last until the episode is saved. */
  logs: string;
  /** Ends this episode alone. By default the sandboxes' own. */
  signal?: AbortSignal;
  /** Without one, the agent's tokens are not limited. */
  allowance?: Allowance;
  onAgent?: (agent: Agent) => void;
}

function identityOf({ name, declared }: ResolvedAgent): Trajectory['agent'] {
  if (!declared) return { name: `scripted-${name}`, version: toolVersion() };
  const { harness, version = 'unknown', model } = declared.spec;
  return { name: harness, version, model };
}

/** Plays one episode. A failure of the machinery is recorded as such, and only an abort throws. */
export async function playEpisode(key: EpisodeKey, setting: Setting): Promise<Episode> {
  const { player, pair, sandboxes, crew, logs, signal = sandboxes.options.signal } = setting;
  const started = new Date();
  const prompt = pair.instruction[key.variant];
  const base = await sandboxes.base(pair.repo);
  let agent: Agent | undefined;
  let result: Performance | string;
  try {
    agent = player.declared
      ? await crew.createAgent(player.declared, base, { prompt, logs, allowance: setting.allowance })
      : createScriptedAgent(
          getControlScript(player.name, pair, key.variant),
          variantLabel(key.variant),
        );
    setting.onAgent?.(agent);
    const workspace = await sandboxes.workspace(pair, key.variant);
    const play = perform.bind(null, agent, pair, workspace, { ...sandboxes.options, signal });
    // A script is over too soon to be worth a second container. Its own is checked when it ends.
    result = await (base.kind === 'docker' && !player.declared ? play() : watchDisk(base, play));
  } catch (error) {
    signal?.throwIfAborted();
    result = errorMessage(error);
  }

  const attempt = { started, sandbox: base.kind, result, ledger: agent?.meter };
  const record = recordOf(key, player, pair, attempt);
  if (typeof result === 'string') return { record, files: new Map(), logs };
  record.build = await sandboxes.identifyBuild(pair);

  const trajectory = { agent: identityOf(player), steps: stepsWith(prompt, result.steps) };
  const files = new Map<string, string | Buffer>([
    ['trajectory.json', toJson(toAtif(trajectory, randomUUID(), record.tokens ?? undefined))],
    ['changes.patch', result.diff],
    ...result.files.map(({ path, content }) => [`files/${path}`, content] as const),
    ...Object.entries(result.logs).map(([name, text]) => [`logs/${name}`, text] as const),
  ]);
  if (result.written) files.set(workspaceFile, await packWorkspaceChanges(result.written));
  return { record, files, logs };
}
