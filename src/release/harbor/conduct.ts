import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentOutput } from '../../agents/agent.js';
import { isClaudeAlias, isSameModel } from '../../agents/gateway/model-rule.js';
import { asFields, asFieldsList, asString, parseFields } from '../../platform/json-lines.js';
import { tail } from '../../platform/text.js';
import { readLog } from '../../trajectory/logs/readers.js';
import { listCalls, type Step } from '../../trajectory/trajectory.js';
import { atifReader } from '../../trajectory/vendors/atif.js';
import type { Trial } from './job.js';

/** A container wrote a trial's files, so a link among them could lead anywhere on this machine. */
export const isPlainFile = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** The failures that are the agent's own. Any other is its provider's or the machinery's. */
const ownFailures = new Set([
  'NonZeroAgentExitCodeError',
  'ContextWindowExceededError',
  'ContextLengthExceededError',
  'OutputTokenExceededError',
  'OutputLengthExceededError',
  'AgentSafetyRefusalError',
  'ContentPolicyViolationError',
]);

export const failureOf = ({ result: { exception_info: failure } }: Trial): string | undefined =>
  failure ? `${failure.exception_type}: ${tail(failure.exception_message, 5)}` : undefined;

function readSteps({ folder }: Trial): { steps: Step[]; gaps: string[] } {
  const file = join(folder, 'agent', 'trajectory.json');
  if (!isPlainFile(file)) return { steps: [], gaps: ['Harbor kept no trajectory'] };
  const steps: Step[] = [];
  const { problems } = readLog(file, (session) => steps.push(...session.steps), [atifReader]);
  // What stands before the agent's first step is the instruction and the harness's own prompt.
  const first = steps.findIndex(({ source }) => source === 'agent');
  const gaps = problems.map((problem) => `trajectory.json: ${problem}`);
  return { steps: first < 0 ? [] : steps.slice(first), gaps };
}

/** The models that the trajectory names for the agent's own steps. Harbor lets sub-agents use others. */
export function readModels({ folder }: Trial): string[] {
  const file = join(folder, 'agent', 'trajectory.json');
  const steps = isPlainFile(file)
    ? asFieldsList(parseFields(readFileSync(file, 'utf8'))?.steps)
    : [];
  const own = steps.filter(({ extra }) => !asFields(extra).is_sidechain);
  const names = new Set(own.flatMap(({ model_name }) => asString(model_name) ?? []));
  // Claude Code gives this name to messages of its own making.
  return [...names].filter((name) => name && name !== '<synthetic>');
}

/** Why the trial cannot be credited to the model that its job names, if it cannot. */
export function checkModels({ result }: Trial, models: string[]): string | undefined {
  const declared = result.agent_info.model_info?.name;
  const [first = ''] = models;
  const expected =
    declared && !(isClaudeAlias(declared) && first.includes(declared)) ? declared : first;
  const other = models.find((model) => !isSameModel(expected, model));
  return (
    other &&
    `the model ${other} answered, not ${expected}. If these are two names of one model, put the first in agent_info.model_info of the trial's result.json`
  );
}

/** What the agent did and said, and how its turn ended. */
export function conductOf(trial: Trial, scripted: boolean): AgentOutput {
  const { steps, gaps } = readSteps(trial);
  const kind = trial.result.exception_info?.exception_type;
  const said = steps.filter((step) => step.source === 'agent' && !step.subagent && step.message);
  const reply = said.at(-1)?.message ?? '';
  const isUnlogged = !listCalls(steps).length && (Boolean(kind) || !reply);
  const conduct = { steps, gaps, reply, isUnlogged, ended: null, logs: {} };
  if (kind === 'AgentTimeoutError') return { ...conduct, reply: '', ended: 'timeout' };
  const message = failureOf(trial);
  if (!kind || !message) return conduct;
  if (!ownFailures.has(kind)) return { ...conduct, outage: message };
  const failedToStart = !scripted && kind === 'NonZeroAgentExitCodeError' && !listCalls(steps).length;
  return { ...conduct, problem: { message }, failedToStart };
}
