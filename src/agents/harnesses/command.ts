// Runs any shell command as an agent. The command gets the instruction on stdin, replies on stdout,
// and may write its steps as ATIF to the file that $AGENT_TRAJECTORY names. In an episode of several
// turns, the command in `resume` gets each later request in the same way.

import { readFileSync } from 'node:fs';
import type { Static } from '@sinclair/typebox';
import { findSchemaProblems } from '../../dataset/validation.js';
import { parseFields } from '../../platform/json-lines.js';
import { MiB, toText } from '../../platform/text-file.js';
import { abridge } from '../../platform/text.js';
import { atifSchema, fromAtif } from '../../trajectory/atif.js';
import {
  createStep,
  flattenCalls,
  type EpisodeLog,
  type Step,
} from '../../trajectory/trajectory.js';
import { modelApis } from '../gateway/apis/built-in.js';
import type { Harness } from './harness.js';

const trajectoryFile = 'trajectory.json';

export const commandHarness: Harness = {
  id: 'command',
  requiredSettings: ['run'],
  optionalSettings: ['program', 'api', 'model', 'answers_as', 'resume'],
  canResume: ({ resume }) => resume !== undefined,

  buildCommand({ run = '', resume = '', program, model }, context) {
    const { programFolder, configFolder, gatewayUrl, token, provider } = context;
    const env: Record<string, string> = { AGENT_TRAJECTORY: `${configFolder}/${trajectoryFile}` };
    if (program) env.AGENT_PROGRAM = programFolder;
    if (model) env.AGENT_MODEL = model;
    if (provider) Object.assign(env, modelApis[provider.api].getClientEnv(gatewayUrl, token));
    const extendPath = program ? ['bash', '-c', 'PATH=$0:$PATH; exec "$@"', programFolder] : [];
    if (!context.previousTurn) return { argv: [...extendPath, 'bash', '-c', run], env };
    // The steps of the turn before must not pass for those of this one.
    const clear = ['bash', '-c', 'rm -f "$AGENT_TRAJECTORY"; exec "$@"', 'bash'];
    return { argv: [...clear, ...extendPath, 'bash', '-c', resume], env };
  },

  logPath: trajectoryFile,
  readLog({ stdout, copies, previousTurn }, exitCode) {
    const { steps: all, gaps } = readReportedSteps(copies.get(trajectoryFile));
    const earlier = readReportedSteps(previousTurn?.copies.get(trajectoryFile)).steps;
    const steps = withoutRepeatedSteps(all, earlier);
    const reply = abridge(readFileSync(stdout, 'utf8').trim(), MiB);
    const finished = exitCode === 0;
    // An agent that was cut short may have logged a greeting and nothing of what followed.
    const hasLoggedReply = finished && steps.some(({ message }) => message.trim());
    const isUnlogged = !flattenCalls(steps).length && !hasLoggedReply;
    if (isUnlogged && steps.length) {
      gaps.push('its $AGENT_TRAJECTORY has no call and no final reply');
    }
    if (reply && steps.at(-1)?.message.trim() !== reply) steps.push(createStep('agent', reply));
    return { steps, reply, finished, gaps, isUnlogged };
  },
};

/** A command may write its whole conversation again in each turn. */
function withoutRepeatedSteps(steps: Step[], earlier: Step[]): Step[] {
  const describe = (some: Step[]) =>
    JSON.stringify(
      some.map(({ message, calls }) => [message, calls.map((call) => call.arguments)]),
    );
  const rest = steps.slice(earlier.length);
  const start = rest.findIndex(({ source }) => source === 'agent');
  const isRepeated = start >= 0 && describe(steps.slice(0, earlier.length)) === describe(earlier);
  return isRepeated ? rest.slice(start) : steps;
}

function readReportedSteps(file: string | undefined): Pick<EpisodeLog, 'steps' | 'gaps'> {
  if (!file) return { steps: [], gaps: ['the command wrote no steps to $AGENT_TRAJECTORY'] };
  const data = parseFields(toText(readFileSync(file)));
  const problem = data ? findSchemaProblems(atifSchema, data)[0]?.message : 'it is no JSON object';
  if (problem) return { steps: [], gaps: [`its $AGENT_TRAJECTORY is not ATIF: ${problem}`] };
  const { steps } = fromAtif(data as Static<typeof atifSchema>);
  const firstAgentStep = steps.findIndex(({ source }) => source === 'agent');
  if (firstAgentStep < 0) {
    return { steps: [], gaps: ['its $AGENT_TRAJECTORY has no step of the agent'] };
  }
  // No person speaks after the instruction, so later user steps are the agent's own prompts.
  const toSystemStep = (step: Step): Step =>
    step.source === 'user' ? { ...step, source: 'system' } : step;
  return { steps: steps.slice(firstAgentStep).map(toSystemStep), gaps: [] };
}
