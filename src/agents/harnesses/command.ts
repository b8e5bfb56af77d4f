import { readFileSync } from 'node:fs';
import type { Static } from '@sinclair/typebox';
import { findSchemaProblems } from '../../dataset/validation.js';
import { parseFields } from '../../platform/json-lines.js';
import { MiB, toText } from '../../platform/text-file.js';
import { abridge } from '../../platform/text.js';
import { atifSchema, fromAtif } from '../../trajectory/atif.js';
import { readGatewayCalls } from '../../trajectory/gateway-calls.js';
import { listCalls, type EpisodeLog } from '../../trajectory/trajectory.js';
import type { Harness, Surroundings } from './harness.js';

const trajectoryFile = 'trajectory.json';

/** The variables that each API's own clients read. */
function modelVariables({ provider, url, token }: Surroundings): Record<string, string> {
  if (!provider) return {};
  return provider.api === 'anthropic'
    ? { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: token }
    : { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_BASE: `${url}/v1`, OPENAI_API_KEY: token };
}

function reportedSteps(file: string | undefined): Pick<EpisodeLog, 'steps' | 'gaps'> {
  if (!file) return { steps: [], gaps: ['the command wrote no steps to $AGENT_TRAJECTORY'] };
  const data = parseFields(toText(readFileSync(file)));
  const problem = data ? findSchemaProblems(atifSchema, data)[0]?.message : 'it is no JSON object';
  if (problem) return { steps: [], gaps: [`its $AGENT_TRAJECTORY is not ATIF: ${problem}`] };
  const { steps } = fromAtif(data as Static<typeof atifSchema>);
  const first = steps.findIndex(({ source }) => source === 'agent');
  // No person speaks after the instruction, whatever the agent calls its own prompts.
  const own = (first < 0 ? [] : steps.slice(first)).map((step) =>
    step.source === 'user' ? { ...step, source: 'system' as const } : step,
  );
  return { steps: own, gaps: own.length ? [] : ['its $AGENT_TRAJECTORY has no step of the agent'] };
}

export const command: Harness = {
  settings: ['run', 'program', 'api', 'model', 'answers_as'],

  launch({ run = '', program, model }, around) {
    const onPath = ['bash', '-c', 'PATH=$0:$PATH; exec "$@"', around.program];
    return {
      argv: [...(program ? onPath : []), 'bash', '-c', run],
      env: {
        AGENT_TRAJECTORY: `${around.config}/${trajectoryFile}`,
        ...(program ? { AGENT_PROGRAM: around.program } : {}),
        ...(model ? { AGENT_MODEL: model } : {}),
        ...modelVariables(around),
      },
    };
  },

  readCalls: readGatewayCalls,
  keeps: trajectoryFile,
  account({ stdout, kept }, exitCode) {
    const { steps, gaps } = reportedSteps(kept.get(trajectoryFile));
    const reply = abridge(readFileSync(stdout, 'utf8').trim(), MiB);
    // An agent that is cut short may have logged its greeting and nothing of what followed.
    const hasLoggedReply = exitCode === 0 && steps.some(({ message }) => message.trim());
    const isUnlogged = !listCalls(steps).length && !hasLoggedReply;
    if (isUnlogged && steps.length)
      gaps.push('its $AGENT_TRAJECTORY has no call and no final reply');
    const isLastStep = steps.at(-1)?.message.trim() === reply;
    if (reply && !isLastStep) steps.push({ source: 'agent', message: reply, calls: [] });
    return { steps, reply, finished: exitCode === 0, gaps, isUnlogged };
  },
};
