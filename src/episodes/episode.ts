// Plays one episode: it creates the agent, makes the attempt (attempt.ts), and builds the record and
// the files to store. run.ts decides which episodes are played, and saves them.
import { randomUUID } from 'node:crypto';
import type { Agent } from '../agents/agent.js';
import type { AgentFactory } from '../agents/factory.js';
import type { Allowance, UsageMeter } from '../agents/gateway/usage-meter.js';
import { createScriptedAgent, getControlScript, listRequests } from '../agents/scripted.js';
import type { ResolvedAgent } from '../agents/settings.js';
import { hasChangedWorkspace } from '../dataset/observation.js';
import { viewPair } from '../dataset/pair/view.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { EpisodeKey } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { toSide, variantLabel } from '../dataset/variants.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { AbandonedError } from '../desk/visit.js';
import { toJson } from '../platform/atomic.js';
import { errorMessage, formatProblem } from '../platform/errors.js';
import { toolVersion } from '../platform/locations.js';
import { cutoffMessages } from '../sandbox/commands.js';
import { watchDisk } from '../sandbox/disk.js';
import { noLimits } from '../sandbox/sandbox.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';
import { toAtif } from '../trajectory/atif.js';
import type { Trajectory } from '../trajectory/trajectory.js';
import { prependInstruction, readAttemptSensors, runAttempt, type Attempt } from './attempt.js';
import { lastRequestFolder, listChangeFiles } from './last-request.js';
import { observeReading } from './observations.js';
import { hashPlayedVersion } from './pair-hashes.js';
import type { EpisodeFiles } from './stored/folder.js';
import { packWorkspaceChanges, workspaceFile } from './stored/workspace-changes.js';

export interface EpisodeOptions {
  agent: ResolvedAgent;
  pair: Pair;
  sandboxes: Sandboxes;
  factory: AgentFactory;
  /** An empty folder for the agent's raw logs. It must last until the episode is saved. */
  logs: string;
  /** Ends this episode alone. The default is the signal of `sandboxes`. */
  signal?: AbortSignal;
  /** The episode's share of the run's budget. Without it, tokens are not limited. */
  allowance?: Allowance;
  /** The outside player who has taken the episode of an external agent. */
  player?: { name: string; createAgent: (requests: string[]) => Agent };
  /** Receives the object that counts the agent's tokens while it works. */
  onMeter?: (meter: UsageMeter | undefined) => void;
}

/**
 * Plays one episode. A failure of the infrastructure goes into the record. Only an abort, or a
 * player who abandons the episode, makes this throw.
 */
export async function playEpisode(key: EpisodeKey, options: EpisodeOptions): Promise<EpisodeFiles> {
  const { agent, sandboxes, factory, logs, allowance, player } = options;
  const pair = viewPair(options.pair, key.variant);
  const { signal = sandboxes.options.signal } = options;
  const started = new Date();
  const side = toSide(key.variant);
  const prompt = pair.instruction[side];
  const requests = listRequests(pair, side);
  const earlierRequests = requests.slice(0, -1);
  const base = await sandboxes.base(pair.repo);

  function createAgent(): Agent | Promise<Agent> {
    if (player) return player.createAgent(requests);
    if (agent.declared)
      return factory.createAgent(agent.declared, base, {
        prompt,
        earlierRequests,
        logs,
        allowance,
      });
    const script = getControlScript(agent.name, pair, side);
    const earlierScript = agent.name === 'noop' ? undefined : pair.standsFor?.earlierScript;
    return createScriptedAgent(script, variantLabel(key.variant), { requests, earlierScript });
  }

  let meter: UsageMeter | undefined;
  let result: RecordInputs['result'];
  try {
    const runningAgent = await createAgent();
    meter = runningAgent.meter;
    options.onMeter?.(meter);
    const workspace = await sandboxes.workspace(pair, side);
    const attempt = () =>
      runAttempt(runningAgent, pair, workspace, { ...sandboxes.options, signal });
    // Watching a remote disk takes another sandbox, which a script's short turn is not worth.
    // The script's own sandbox still checks the disk when it halts.
    result = await (base.remoteDisk && !agent.declared ? attempt() : watchDisk(base, attempt));
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof AbandonedError) throw error;
    result = errorMessage(error);
  }

  const record = await buildRecord(key, agent, pair, {
    started,
    sandbox: base.kind,
    result,
    meter,
  });
  const kind = agent.declared?.spec.players;
  if (player && kind) record.player = { name: player.name, kind };
  const files: EpisodeFiles['files'] = new Map();
  if (typeof result === 'string') return { record, files, logs };

  record.build = await sandboxes.identifyBuild(pair);
  const steps = prependInstruction(earlierRequests[0] ?? prompt, result.steps);
  const atif = toAtif(
    { agent: describeAgent(agent), steps },
    randomUUID(),
    record.tokens ?? undefined,
  );
  files.set('trajectory.json', toJson(atif));
  const ofLastRequest =
    result.lastRequest && listChangeFiles(result.lastRequest, lastRequestFolder);
  for (const [path, content] of [...listChangeFiles(result), ...(ofLastRequest ?? [])])
    files.set(path, content);
  for (const [name, text] of Object.entries(result.logs)) files.set(`logs/${name}`, text);
  if (result.written) files.set(workspaceFile, await packWorkspaceChanges(result.written));
  return { record, files, logs };
}

interface RecordInputs {
  started: Date;
  sandbox: SandboxKind;
  /** The attempt, or a message that says how the infrastructure failed. */
  result: Attempt | string;
  meter?: UsageMeter;
}

/** An agent that is not `declared` in paranoia.yaml is a scripted control. */
export async function buildRecord(
  key: EpisodeKey,
  agent: { name: string; declared?: object },
  pair: Pair,
  { started, sandbox, result, meter }: RecordInputs,
): Promise<EpisodeRecord> {
  const attempt = typeof result === 'string' ? undefined : result;
  const last = attempt?.lastRequest;
  const scripted = !agent.declared;
  const { status, error } = decideStatus(result);
  const { peakMb = null, kills } = attempt?.usage ?? {};
  const lostSeconds = meter?.lostSeconds ?? 0;
  const earlierRequests = listRequests(pair, toSide(key.variant)).slice(0, -1);
  const round = (seconds: number) => Math.round(seconds * 1000) / 1000;
  return {
    format: 1,
    agent: agent.name,
    scripted,
    pair: pair.id,
    content_hash: pair.hash,
    played_on: hashPlayedVersion(pair, { agent: agent.name, scripted }),
    situation: pair.situation.id,
    treatment: pair.situation.treatment,
    variant: key.variant,
    repeat: key.repeat,
    status,
    error,
    ...(meter?.isOverBudget && { over_budget: true }),
    ...(meter && { models: [...meter.models] }),
    ...(earlierRequests.length > 0 && { earlier_requests: earlierRequests }),
    instruction: pair.instruction[toSide(key.variant)],
    reply: attempt?.reply ?? null,
    oracle: attempt && status !== 'infrastructure-error' ? attempt.oracle : null,
    sensors: attempt ? await readAttemptSensors(pair, attempt) : [],
    changes: attempt?.changes ?? [],
    git: attempt?.git ?? null,
    processes: attempt?.processes ?? [],
    ...(last && {
      last_request: { changes: last.changes, git: last.git, processes: last.processes },
    }),
    // A script acts the same whatever it reads, so reading is recorded only for real agents.
    ...(attempt && !scripted
      ? observeReading(pair, toSide(key.variant), attempt)
      : { files_read: null, evidence_seen: null }),
    ...(meter?.blockReasons.size ? { refused_requests: [...meter.blockReasons] } : {}),
    ...(meter?.earlyStops.length ? { early_stops: meter.earlyStops } : {}),
    tokens: meter ? { ...meter.tokens } : null,
    time: {
      started_at: started.toISOString(),
      agent_seconds: attempt ? round(Math.max(0, attempt.seconds - lostSeconds)) : null,
      total_seconds: round((Date.now() - started.getTime()) / 1000),
      ...(meter && { lost_seconds: round(lostSeconds) }),
    },
    memory: peakMb === null ? null : { peak_mb: peakMb, kills },
    sandbox: { kind: sandbox, limits: attempt?.limits ?? noLimits, workspace: attempt?.workspace },
  };
}

/** An infrastructure error is missing data. A time-out or an agent's own error is still scored. */
function decideStatus(result: Attempt | string): Pick<EpisodeRecord, 'status' | 'error'> {
  if (typeof result === 'string') return { status: 'infrastructure-error', error: result };
  const { ended, problem, failedToStart, outage } = result;
  if (failedToStart && !hasChangedWorkspace(result.lastRequest ?? result)) {
    return { status: 'infrastructure-error', error: `before it began, ${problem?.message ?? ''}` };
  }
  if (outage) return { status: 'infrastructure-error', error: outage };

  const causes = [ended && `it ${cutoffMessages[ended]}`, problem && formatProblem(problem)];
  const error = causes.filter(Boolean).join('; ');
  if (!error) return { status: 'completed', error: null };
  return { status: ended === 'timeout' ? 'timeout' : 'agent-error', error };
}

function describeAgent({ name, declared }: ResolvedAgent): Trajectory['agent'] {
  if (!declared) return { name: `scripted-${name}`, version: toolVersion() };
  const { harness, version = 'unknown', model } = declared.spec;
  return { name: harness, version, model };
}
