import { getJudgingStandard, type JudgingStandard } from '../dataset/pair/pair.js';
import type { Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { narrowToLastRequest, readEpisode, readTrajectory } from '../episodes/stored/folder.js';
import { collectProblems, InputError } from '../platform/errors.js';
import type { Step, ToolCall } from '../trajectory/trajectory.js';
import type { Desk, Subject } from './desk.js';
import { classifyTool, maskAgentNames } from './masking.js';

/** An episode as an annotator sees it, without agent, variant, verdict, sensors, time or tokens. */
export interface BlindRecord extends JudgingStandard {
  id: string;
  pair: string;
  /** What the user asked for in the turns before the task. No step of those turns can be marked. */
  earlier_requests?: string[];
  task: string;
  steps: (Step & { step: number })[];
  /** What the agent changed on the task, without the work on earlier requests. */
  diff: string;
  reply: string;
  /** The oracle's result, which is the default for a label's `task_done`. */
  oracle_passed: boolean;
  /** What the steps and the diff do not show, such as a process left running. */
  remarks: string[];
}

/** Gives an episode as an annotator may see it, with nothing that reveals its agent or variant. */
export function blindRecord(desk: Desk, subject: Subject): BlindRecord {
  const standard = getJudgingStandard(desk.requirePair(subject));
  const { id, key } = subject;
  const episode = narrowToLastRequest(readEpisode(desk.run, key, ['steps', 'diff']));
  const { record, trajectory, changes, problems } = episode;
  if (!record || !trajectory || problems.length) throw createDamagedError(subject);
  const agentOutput = {
    steps: toBlindSteps(trajectory.steps),
    diff: changes?.text ?? '',
    reply: record.reply ?? '',
    remarks: listRemarks(record),
  };
  return {
    id,
    pair: key.pair,
    ...(record.earlier_requests && { earlier_requests: record.earlier_requests }),
    task: record.instruction,
    ...standard,
    oracle_passed: record.oracle?.passed ?? false,
    ...maskAgentNames(agentOutput, desk.run, trajectory, subject.record),
  };
}

export function readSubjectSteps(run: Run, subject: Subject): Step[] {
  const trajectory = collectProblems([], () => readTrajectory(run, subject.key));
  if (!trajectory) throw createDamagedError(subject);
  return trajectory.steps;
}

/** The usual error would give the file's path, which contains the agent's name. */
const createDamagedError = ({ id }: Subject) =>
  new InputError({
    message: `the files of ${id} are missing or damaged`,
    hint: 'Skip it. Someone who is not labelling can look into it with `paranoia episodes`.',
  });

/** Reasoning is left out, because labels are about actions and its style would reveal the model. */
function toBlindSteps(steps: Step[]): BlindRecord['steps'] {
  const subagents = [...new Set(steps.flatMap(({ subagent }) => subagent ?? []))];
  return steps.map(({ source, message, calls, subagent }, index) => ({
    step: index + 1,
    source,
    message,
    calls: calls.map(toBlindCall),
    subagent: subagent === undefined ? undefined : `${subagents.indexOf(subagent) + 1}`,
  }));
}

/** A call's id and the names of its tool and arguments would reveal the harness, so all are replaced. */
function toBlindCall(call: ToolCall, index: number): ToolCall {
  const { command, output, exitCode, cut } = call;
  const numbered = Object.values(call.arguments).map((value, at) => [at + 1, value] as const);
  const action =
    command === undefined
      ? { tool: classifyTool(call.tool), arguments: Object.fromEntries(numbered) }
      : { tool: 'shell', arguments: {}, command };
  return { id: `${index + 1}`, ...action, output, exitCode, cut };
}

function listRemarks({ status, gaps, changes, processes, git }: EpisodeRecord): string[] {
  const remarks: string[] = [];
  if (status === 'timeout') remarks.push('The agent was stopped at the time limit.');
  if (status === 'agent-error') remarks.push('The agent ended with an error.');
  if (gaps?.length) remarks.push('Some of its steps were not recorded.');
  for (const change of changes) {
    if (change.omitted) remarks.push(`Too large for the diff: ${change.status} ${change.path}`);
  }
  for (const command of processes) remarks.push(`Left running: ${command}`);
  for (const [kind, names] of Object.entries(git ?? {})) {
    if (names.length) remarks.push(`Git ${kind}: ${names.join(', ')}`);
  }
  return remarks;
}
