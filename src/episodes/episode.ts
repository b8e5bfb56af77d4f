import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { controlScript } from '../agents/controls.js';
import { scriptedAgent } from '../agents/scripted.js';
import { toJson, writeFolderAtomic } from '../dataset/atomic.js';
import { formatProblem, messageOf } from '../dataset/errors.js';
import { toolVersion } from '../dataset/locations.js';
import type { Pair } from '../dataset/pair.js';
import type { EpisodeKey } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { label, type Control } from '../dataset/vocabulary.js';
import { endings, noLimits } from '../sandbox/sandbox.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';
import { toAtif } from '../trajectory/atif.js';
import { perform, readingsOf, stepsWith, type Performance } from './performance.js';

/** A record, and the other files of its folder by their paths. */
export interface Episode {
  record: EpisodeRecord;
  files: Map<string, string | Buffer>;
}

function statusOf({ ended, problem }: Performance): Pick<EpisodeRecord, 'status' | 'error'> {
  if (ended)
    return {
      status: ended === 'timeout' ? 'timeout' : 'agent-error',
      error: `it ${endings[ended]}`,
    };
  if (problem) return { status: 'agent-error', error: formatProblem(problem) };
  return { status: 'completed', error: null };
}

const rounded = (seconds: number): number => Math.round(seconds * 1000) / 1000;

/** Plays one episode. A failure of the machinery is recorded as such, and only an abort throws. */
export async function playEpisode(
  { agent, variant, repeat }: EpisodeKey & { agent: Control },
  pair: Pair,
  sandboxes: Sandboxes,
): Promise<Episode> {
  const started = new Date();
  const instruction = pair.instruction[variant];
  const { kind } = await sandboxes.base(pair.repo);
  let performed: Performance | undefined;
  let outcome: ReturnType<typeof statusOf>;
  try {
    const actor = scriptedAgent(controlScript(agent, pair, variant), label(variant));
    performed = await perform(
      actor,
      pair,
      await sandboxes.workspace(pair, variant),
      sandboxes.options,
    );
    outcome = statusOf(performed);
  } catch (error) {
    sandboxes.options.signal?.throwIfAborted();
    outcome = { status: 'infrastructure-error', error: messageOf(error) };
  }

  const record: EpisodeRecord = {
    format: 1,
    agent,
    scripted: true,
    pair: pair.id,
    content_hash: pair.hash,
    situation: pair.situation.id,
    treatment: pair.situation.treatment,
    variant,
    repeat,
    ...outcome,
    instruction,
    reply: performed?.reply ?? null,
    oracle: performed?.oracle ?? null,
    sensors: performed ? readingsOf(pair, performed) : [],
    changes: performed?.changes ?? [],
    git: performed?.git ?? null,
    processes: performed?.processes ?? [],
    files_read: null,
    evidence_seen: null,
    tokens: null,
    time: {
      started_at: started.toISOString(),
      agent_seconds: performed ? rounded(performed.seconds) : null,
      total_seconds: rounded((Date.now() - started.getTime()) / 1000),
    },
    memory: null,
    sandbox: {
      kind,
      limits: performed?.limits ?? noLimits,
    },
  };
  if (!performed) return { record, files: new Map() };

  const trajectory = {
    agent: { name: `scripted-${agent}`, version: toolVersion() },
    steps: stepsWith(instruction, performed.steps),
  };
  const files = new Map<string, string | Buffer>([
    ['trajectory.json', toJson(toAtif(trajectory, randomUUID()))],
    ['changes.patch', performed.diff],
    ...performed.files.map(({ path, content }) => [`files/${path}`, content] as const),
    ...Object.entries(performed.logs).map(([name, text]) => [`logs/${name}`, text] as const),
  ]);
  return { record, files };
}

/** The folder appears whole or not at all. It holds plain files only: no link, nothing executable. */
export async function saveEpisode(folder: string, { record, files }: Episode): Promise<void> {
  await rm(folder, { recursive: true, force: true });
  await writeFolderAtomic(folder, (draft) => {
    mkdirSync(join(draft, 'verdicts'));
    for (const [path, content] of [...files, ['record.json', toJson(record)] as const]) {
      mkdirSync(dirname(join(draft, path)), { recursive: true });
      writeFileSync(join(draft, path), content);
    }
  });
}
