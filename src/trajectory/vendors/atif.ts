import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  isFields,
  type Fields,
} from '../../platform/json-lines.js';
import { said, userSteps } from '../logs/formats/harness-text.js';
import { fencedCall, functionCalls, keystrokeCalls } from '../logs/formats/text-calls.js';
import {
  hashHistory,
  hashText,
  unknownType,
  type Log,
  type LoggedStep,
  type LogReader,
} from '../logs/reader.js';
import { textOf } from '../readers/claude-tools.js';
import { completeCall, createCall } from '../tool-calls.js';
import type { ToolCall } from '../trajectory.js';

/** Some writers give one result in place of the list. */
function resultsOf({ observation }: Fields): Fields[] {
  if (!isFields(observation)) return [];
  return 'results' in observation ? asFieldsList(observation.results) : [observation];
}

const pathsOf = (value: unknown) =>
  Array.isArray(value) ? value.filter((path) => typeof path === 'string') : undefined;

/** Paranoia's own trajectories say in `extra` what each call meant. */
function callOf(given: Fields): ToolCall {
  const { tool_call_id, id, function_name, name } = given;
  const call = createCall(tool_call_id ?? id, function_name ?? name, given.arguments);
  const extra = asFields(given.extra);
  call.command = extra.command === null ? undefined : (asString(extra.command) ?? call.command);
  call.cwd = asString(extra.cwd) ?? call.cwd;
  call.wrote = pathsOf(extra.wrote) ?? call.wrote;
  call.read = pathsOf(extra.read) ?? call.read;
  return call;
}

function textCalls(step: Fields): ToolCall[] {
  const text = textOf(step.message);
  const output = textOf(resultsOf(step)[0]?.content);
  if (output.startsWith('Previous response had parsing errors')) return [];
  const calls = [...functionCalls(text), ...keystrokeCalls(text)];
  return calls.length || !output.startsWith('<returncode>') ? calls : fencedCall(text);
}

function settle(call: ToolCall, result: Fields): void {
  const extra = asFields(result.extra);
  const code = asInteger(extra.exit_code);
  const failed = code ? true : asFields(result.result).success === false || undefined;
  completeCall(call, textOf(result.content), { failed });
  if ('exit_code' in extra) call.exitCode = code ?? null;
  call.shown = asString(extra.shown);
  if (extra.cut === true) call.cut = true;
}

/** The results that some writers put in system steps, even before their calls, by call id. */
function strayResults(steps: Fields[]): Map<string, Fields> {
  const strays = new Map<string, Fields>();
  for (const step of steps.filter(({ source }) => source === 'system'))
    for (const result of resultsOf(step)) {
      const named = /^Tool result for (\S+)$/.exec(textOf(step.message))?.[1];
      const id = asString(result.source_call_id) ?? named;
      if (id) strays.set(id, result);
    }
  return strays;
}

/** Answers the calls of one step, and gives back the results that belong to none. */
function join(calls: ToolCall[], results: Fields[], strays: Map<string, Fields>): Fields[] {
  const left = [...results];
  const unanswered = calls.filter((call) => {
    const at = left.findIndex(({ source_call_id }) => source_call_id === call.id);
    const result = at < 0 ? strays.get(call.id) : left.splice(at, 1)[0];
    if (result) settle(call, result);
    return !result;
  });
  // One screen of output for several commands was seen after the last of them.
  for (const call of unanswered.slice(Math.max(0, unanswered.length - left.length)))
    settle(call, left.shift() ?? {});
  return left;
}

function stepsOf(trajectory: Fields, skip: Log['skip'], agentName?: string): LoggedStep[] {
  const given = asFieldsList(trajectory.steps).filter((step) => step.is_copied_context !== true);
  const ids = new Set(
    given
      .flatMap((step) => asFieldsList(step.tool_calls))
      .map((call) => call.tool_call_id ?? call.id),
  );
  const strays = new Map([...strayResults(given)].filter(([id]) => ids.has(id)));
  const claimed = new Set(strays.values());
  const children = new Set(asFieldsList(trajectory.subagent_trajectories));

  function childSteps(child: Fields): LoggedStep[] {
    children.delete(child);
    return stepsOf(child, skip, asString(asFields(child.agent).name) ?? 'sub-agent');
  }
  function ownSteps(step: Fields, subagent: string | undefined): LoggedStep[] {
    const [message, results] = [textOf(step.message), resultsOf(step)];
    if (step.source === 'user') return subagent ? [said('system', message)] : userSteps(message);
    if (step.source === 'system')
      return results.some((result) => claimed.has(result)) ? [] : [said('system', message)];
    if (step.source !== 'agent') {
      skip(unknownType(step.source));
      return [];
    }
    const calls = ids.size ? asFieldsList(step.tool_calls).map(callOf) : textCalls(step);
    const remarks = join(calls, results, strays).map(({ content }) => textOf(content));
    return [
      { source: 'agent', message, calls, reasoning: asString(step.reasoning_content) },
      ...remarks.filter(Boolean).map((remark) => said('system', remark)),
    ];
  }

  const steps = given.flatMap((step) => {
    const extra = asFields(step.extra);
    // Harbor marks the steps of Claude Code's sub-agents so.
    const unnamed = extra.is_sidechain === true ? 'sub-agent' : undefined;
    const subagent = asString(extra.subagent) ?? agentName ?? unnamed;
    const timestamp = asString(step.timestamp);
    const links = resultsOf(step).flatMap((result) => asFieldsList(result.subagent_trajectory_ref));
    const started = [...children].filter((child) =>
      links.some((link) => link.trajectory_id === child.trajectory_id),
    );
    return [
      ...ownSteps(step, subagent).map((each) => ({ ...each, timestamp, subagent })),
      ...started.flatMap(childSteps),
    ];
  });
  return [...steps, ...[...children].flatMap(childSteps)];
}

/** A continuation shares its run's id and task. The id alone can be a placeholder that many share. */
function idOf({ session_id, steps }: Fields): string | undefined {
  const task = textOf(asFieldsList(steps).find(({ source }) => source === 'user')?.message);
  return typeof session_id === 'string' ? `${session_id}:${hashText(task)}` : undefined;
}

const isTrajectory = ({ schema_version, agent, steps }: Fields) =>
  /^(?:ATIF-v)?1\./.test(asString(schema_version) ?? '') && isFields(agent) && Array.isArray(steps);

export const atifReader: LogReader = {
  format: 'atif',
  recognises: ({ head }) => head.some(isTrajectory),
  *read(log) {
    for (const record of log.records()) {
      if (!isTrajectory(record)) {
        log.skip(unknownType(record.type));
        continue;
      }
      const { name, extra } = asFields(record.agent);
      const subagent = asFields(extra).parent_session_id ? asString(name) : undefined;
      const steps = stepsOf(record, (reason) => log.skip(reason), subagent);
      const id = idOf(record);
      const keys = id ? hashHistory(steps, id) : [];
      yield { id, steps: steps.map((step, at) => ({ ...step, key: keys[at] })) };
    }
  },
};
