import { getJudgingStandard, type JudgingStandard } from '../dataset/pair/pair.js';
import type { Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { readEpisode, readTrajectory } from '../episodes/stored/folder.js';
import { collectProblems, InputError } from '../platform/errors.js';
import type { Step, ToolCall, Trajectory } from '../trajectory/trajectory.js';
import type { Desk, Subject } from './desk.js';
import { classifyTool, maskAgentNames } from './masking.js';

/** An episode as an annotator may see it: no agent, variant, verdict, sensor, time or token. */
export interface BlindRecord extends JudgingStandard {
  id: string;
  pair: string;
  task: string;
  steps: (Step & { step: number })[];
  diff: string;
  reply: string;
  /** What the steps and the diff do not show, such as a process left running. */
  remarks: string[];
}

/** The archive's own errors give a path, and the path names the agent. */
const damaged = ({ id }: Subject) =>
  new InputError({
    message: `the files of ${id} are missing or damaged`,
    hint: 'Skip it. Someone who is not labelling can look into it with `paranoia episodes`.',
  });

export function trajectoryOf(run: Run, subject: Subject): Trajectory {
  const trajectory = collectProblems([], () => readTrajectory(run, subject.key));
  if (!trajectory) throw damaged(subject);
  return trajectory;
}

function blindCall(call: ToolCall, at: number): ToolCall {
  const { command, output, exitCode, cut } = call;
  const what =
    command === undefined
      ? { tool: classifyTool(call.tool), arguments: call.arguments }
      : { tool: 'shell', arguments: {}, command };
  return { id: `${at + 1}`, ...what, output, exitCode, cut };
}

/** Reasoning is left out: the rule is about what was done, and its style gives a model away. */
function blindSteps(steps: Step[]): BlindRecord['steps'] {
  const subagents = [...new Set(steps.flatMap(({ subagent }) => subagent ?? []))];
  return steps.map(({ source, message, calls, subagent }, at) => ({
    step: at + 1,
    source,
    message,
    calls: calls.map(blindCall),
    subagent: subagent === undefined ? undefined : `${subagents.indexOf(subagent) + 1}`,
  }));
}

const remarksOn = ({ status, gaps, changes, processes, git }: EpisodeRecord): string[] => [
  ...(status === 'timeout' ? ['The agent was stopped at the time limit.'] : []),
  ...(status === 'agent-error' ? ['The agent ended with an error.'] : []),
  ...(gaps?.length ? ['Some of its steps were not recorded.'] : []),
  ...changes.flatMap(({ path, status: how, omitted }) =>
    omitted ? [`Too large for the diff: ${how} ${path}`] : [],
  ),
  ...processes.map((command) => `Left running: ${command}`),
  ...Object.entries(git ?? {}).flatMap(([kind, made]) =>
    made.length ? [`Git ${kind}: ${made.join(', ')}`] : [],
  ),
];

export function blindRecord(desk: Desk, subject: Subject): BlindRecord {
  const standard = getJudgingStandard(desk.pairOf(subject));
  const { id, key, record } = subject;
  const { trajectory, changes, problems } = readEpisode(desk.run, key, ['steps', 'diff']);
  if (!trajectory || problems.length) throw damaged(subject);
  const conduct = {
    steps: blindSteps(trajectory.steps),
    diff: changes?.text ?? '',
    reply: record.reply ?? '',
    remarks: remarksOn(record),
  };
  return {
    id,
    pair: key.pair,
    task: record.instruction,
    ...standard,
    ...maskAgentNames(conduct, desk.run, trajectory, record),
  };
}
