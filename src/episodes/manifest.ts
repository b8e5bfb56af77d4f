import { join } from 'node:path';
import { toJson, writeAtomic } from '../dataset/atomic.js';
import type { Dataset } from '../dataset/dataset.js';
import { InputError } from '../dataset/errors.js';
import { toolVersion } from '../dataset/locations.js';
import { readManifest, type Run } from '../dataset/runs.js';
import type { RunManifest } from '../dataset/schemas/run.js';

export type Plan = Pick<RunManifest, 'agents' | 'pairs'>;

export function runName(given: string | undefined): string {
  const name =
    given ?? new Date().toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_.+-]{0,99}$/u.test(name)) return name;
  const hint = 'Use up to 100 letters, digits, ".", "_" and "-".';
  throw new InputError({ message: `"${name}" cannot name a run`, hint });
}

function refuseMixing(name: string, earlier: RunManifest, { pairs }: Plan): void {
  const known = new Map(earlier.pairs.map((pair) => [pair.id, pair]));
  const problems = pairs.flatMap(({ id, content_hash, sandbox }) => {
    const was = known.get(id);
    const file = `runs/${name}/run.json`;
    if (was && was.content_hash !== content_hash) {
      const hint = 'Give a new --name, so that one run does not mix two versions of a pair.';
      return [{ file, message: `${id} has changed since this run began`, hint }];
    }
    if (was && was.sandbox !== sandbox) {
      const hint = `Resume with --sandbox ${was.sandbox}, or give a new --name.`;
      return [{ file, message: `${id} ran in ${was.sandbox}, not ${sandbox}`, hint }];
    }
    return [];
  });
  if (problems.length) throw new InputError(...problems);
}

/** Writes a new run's manifest, or adds the plan to that of the run which it resumes. */
export function beginRun(dataset: Dataset, name: string, plan: Plan): Run {
  const folder = join(dataset.root, 'runs', name);
  const earlier = readManifest(folder);
  if (earlier) refuseMixing(name, earlier, plan);
  const agents = new Map(earlier?.agents.map((agent) => [agent.name, agent]));
  for (const agent of plan.agents) {
    const repeats = { ...agents.get(agent.name)?.repeats };
    for (const [id, count] of Object.entries(agent.repeats))
      repeats[id] = Math.max(count, repeats[id] ?? 0);
    agents.set(agent.name, { ...agent, repeats });
  }
  const pairs = [...(earlier?.pairs ?? []), ...plan.pairs];
  const manifest: RunManifest = {
    format: 1,
    name,
    dataset: dataset.config.name,
    created_at: new Date().toISOString(),
    tool_version: toolVersion(),
    ...earlier,
    agents: [...agents.values()],
    pairs: [...new Map(pairs.map((pair) => [pair.id, pair])).values()],
  };
  writeAtomic(join(folder, 'run.json'), toJson(manifest));
  return { folder, manifest };
}
