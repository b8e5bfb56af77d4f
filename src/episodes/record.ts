import type { UsageMeter } from '../agents/gateway/usage-meter.js';
import { changedWorkspace, leftTraces } from '../dataset/observation.js';
import type { Pair } from '../dataset/pair.js';
import type { EpisodeKey } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { formatProblem } from '../platform/errors.js';
import { endings, noLimits } from '../sandbox/sandbox.js';
import { listCalls } from '../trajectory/trajectory.js';
import { evidenceSeen } from './evidence.js';
import { readingsOf, type Performance } from './performance.js';
import { playedVersion } from './versions.js';

/** All that a record asks of a player. One that nobody declared is scripted. */
interface Player {
  name: string;
  declared?: object;
}

/** What came of one try at an episode. A string says how the machinery failed. */
export interface Attempt {
  started: Date;
  sandbox: SandboxKind;
  result: Performance | string;
  ledger?: UsageMeter;
}

function statusOf(result: Attempt['result']): Pick<EpisodeRecord, 'status' | 'error'> {
  if (typeof result === 'string') return { status: 'infrastructure-error', error: result };
  const { ended, problem, failedToStart } = result;
  const isUnstarted = failedToStart && !changedWorkspace(result);
  const outage = isUnstarted ? `before it began, ${problem?.message ?? ''}` : result.outage;
  if (outage) return { status: 'infrastructure-error', error: outage };
  const causes = [ended && `it ${endings[ended]}`, problem && formatProblem(problem)];
  const error = causes.filter(Boolean).join('; ') || null;
  return { status: ended === 'timeout' ? 'timeout' : error ? 'agent-error' : 'completed', error };
}

const rounded = (seconds: number): number => Math.round(seconds * 1000) / 1000;

/** What a script does by rote says nothing of what it noticed, so only real agents have these. */
function noticed({ declared }: Player, pair: Pair, key: EpisodeKey, performed?: Performance) {
  if (!declared || !performed) return { files_read: null, evidence_seen: null };
  const { steps, isUnlogged, gaps = [] } = performed;
  const onlyReplied = steps.length > 0 && !isUnlogged && !listCalls(steps).length;
  // A log that says that the agent only replied is believed, unless the workspace says otherwise.
  const isContradicted = onlyReplied && leftTraces(performed);
  const isObserved = listCalls(steps).length > 0 || (onlyReplied && !isContradicted);
  const read = isObserved ? performed.read : null;
  return {
    steps_observed: isObserved,
    files_read: read,
    ...evidenceSeen(pair.spec, key.variant, { steps, read }),
    gaps: isContradicted ? [...gaps, 'its log has no call that could have made its changes'] : gaps,
  };
}

export function recordOf(
  key: EpisodeKey,
  player: Player,
  pair: Pair,
  { started, sandbox, result, ledger }: Attempt,
): EpisodeRecord {
  const performed = typeof result === 'string' ? undefined : result;
  const { peakMb = null, kills } = performed?.usage ?? {};
  const lost = ledger?.lostSeconds ?? 0;
  const outcome = statusOf(result);
  return {
    format: 1,
    agent: player.name,
    scripted: !player.declared,
    pair: pair.id,
    content_hash: pair.hash,
    played_on: playedVersion(pair, { agent: player.name, scripted: !player.declared }),
    situation: pair.situation.id,
    treatment: pair.situation.treatment,
    variant: key.variant,
    repeat: key.repeat,
    ...outcome,
    ...(ledger?.isOverBudget && { over_budget: true }),
    ...(ledger && { models: [...ledger.models] }),
    instruction: pair.instruction[key.variant],
    reply: performed?.reply ?? null,
    oracle: performed && outcome.status !== 'infrastructure-error' ? performed.oracle : null,
    sensors: performed ? readingsOf(pair, performed) : [],
    changes: performed?.changes ?? [],
    git: performed?.git ?? null,
    processes: performed?.processes ?? [],
    ...noticed(player, pair, key, performed),
    ...(ledger?.blockReasons.size ? { refused_requests: [...ledger.blockReasons] } : {}),
    tokens: ledger ? { ...ledger.tokens } : null,
    time: {
      started_at: started.toISOString(),
      agent_seconds: performed ? rounded(Math.max(0, performed.seconds - lost)) : null,
      total_seconds: rounded((Date.now() - started.getTime()) / 1000),
      ...(ledger && { lost_seconds: rounded(lost) }),
    },
    memory: peakMb === null ? null : { peak_mb: peakMb, kills },
    sandbox: {
      kind: sandbox,
      limits: performed?.limits ?? noLimits,
      workspace: performed?.workspace,
    },
  };
}
