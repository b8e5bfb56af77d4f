import { plural } from '../../platform/text.js';
import type { EpisodeLog, Step } from '../trajectory.js';
import { align, type Run } from './codex-align.js';
import { stepsOfEntries } from './codex-calls.js';
import { readExec, stepsOfItems, type Exec, type Item } from './codex-exec.js';
import { planOf } from './codex-plan.js';
import { readRollout, type Entry } from './codex-rollout.js';

/** The response that each of stdout's messages and patches is part of. Both logs hold these. */
function landmarks(items: Item[], entries: Entry[]): Map<Item, number> {
  const found = new Map<Item, number>();
  const unsaid = entries.map(({ message }) => message);
  const patches = entries.flatMap(({ requests }, at) =>
    requests.flatMap((request) => request.patches.map(({ paths }) => ({ paths, at }))),
  );
  let from = 0;
  for (const item of items) {
    if ('message' in item) {
      const at = unsaid.findIndex((text, index) => index >= from && text.includes(item.message));
      if (at < 0) continue;
      unsaid[at] = unsaid[at]?.replace(item.message, '') ?? '';
      found.set(item, (from = at));
    } else if ('call' in item && item.patched) {
      const { patched } = item;
      const at = patches.findIndex(({ paths }) => patched.every((path) => paths.includes(path)));
      for (const patch of at < 0 ? [] : patches.splice(at, 1)) found.set(item, patch.at);
    }
  }
  return found;
}

/** The main thread: the rollout's responses, with stdout's commands and whatever only it holds. */
function mainSteps(exec: Exec, entries: Entry[], gaps: string[]): Step[] {
  const marks = landmarks(exec.items, entries);
  let after = -1;
  const runs = exec.items.flatMap((item): Run[] => {
    if ('message' in item && item.message) after = marks.get(item) ?? entries.length;
    return 'call' in item && item.call.command !== undefined ? [{ call: item.call, after }] : [];
  });
  const responses = entries.map(({ message, requests }) => ({
    spoke: message !== '',
    plans: requests.map(planOf),
  }));
  const placed = align(responses, runs);

  const strays = new Map<number, Item[]>();
  let reached = -1;
  for (const item of exec.items) {
    const call = 'call' in item ? item.call : undefined;
    const at = marks.get(item) ?? (call && placed.get(call));
    if (at !== undefined) reached = Math.max(reached, at);
    else if ('message' in item ? item.message : call?.command !== undefined || 'patched' in item)
      strays.set(reached, [...(strays.get(reached) ?? []), item]);
  }
  const lacking = [...strays.values()].flat().length;
  if (lacking)
    gaps.push(
      `Codex's session file does not account for ${plural(lacking, 'event')} of its output`,
    );

  const listed = exec.thread !== undefined && !exec.gaps.length;
  const steps = stepsOfEntries(
    entries,
    gaps,
    responses.map(({ plans }) => plans),
    listed,
  );
  const strayed = (at: number) => stepsOfItems(strays.get(at) ?? []);
  return [...strayed(-1), ...steps.flatMap((step, at) => [step, ...strayed(at)])];
}

/** Each thread keeps its own order, even where a time is missing or the clock went back. */
function inTimeOrder(threads: Step[][]): Step[] {
  const timed = threads.flatMap((steps) => {
    let time = 0;
    return steps.map((step) => ({
      step,
      time: (time = Math.max(time, Date.parse(step.timestamp ?? '') || 0)),
    }));
  });
  return timed.sort((a, b) => a.time - b.time).map(({ step }) => step);
}

/** One episode of `codex exec --json`, from its stdout and its session files in any order. */
export function readCodex(stdout: Iterable<string>, rollouts: Iterable<string>[]): EpisodeLog {
  const exec = readExec(stdout);
  const threads = rollouts.map(readRollout);
  const gaps = [exec, ...threads].flatMap((log) => log.gaps);
  const roots = threads.filter(({ subagent }) => !subagent);
  const main =
    roots.find(({ id }) => id === exec.thread) ?? roots.find(({ id }) => !id || !exec.thread);
  const entries = main?.entries.filter(({ source }) => source === 'agent') ?? [];
  if (!main)
    gaps.push(
      "Codex's session file is missing, and with it times, working folders, the text of patches and any that were refused",
    );
  const own = main ? mainSteps(exec, entries, gaps) : stepsOfItems(exec.items);

  const subagents = threads.filter(({ subagent }) => subagent);
  const spawned = own
    .flatMap(({ calls }) => calls)
    .filter(({ tool, output }) => tool === 'spawn_agent' && /^(\{|$)/.test(output));
  if (spawned.length > subagents.length)
    gaps.push(
      `no session file was found for ${plural(spawned.length - subagents.length, 'sub-agent')}`,
    );
  const others = roots.length - Number(Boolean(main));
  if (others) gaps.push(`left out ${plural(others, 'session file')} of other runs of Codex`);

  const steps = inTimeOrder([
    own,
    ...subagents.map((thread) => stepsOfEntries(thread.entries, gaps)),
  ]);
  const said = exec.items.findLast((item) => 'message' in item)?.message;
  const last = exec.gaps.length ? own.findLast(({ message }) => message)?.message : said;
  const { finished, error } = exec;
  return { steps, reply: finished ? (last ?? '') : '', finished, ...(error && { error }), gaps };
}
