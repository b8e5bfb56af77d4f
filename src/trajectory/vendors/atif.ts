// Reads ATIF files from any writer, such as Harbor. `../atif.ts` reads the calls. This file adds
// what only other writers' logs have: nested sub-agents, prompt templates and calls in plain text.

import {
  asFields,
  asFieldsList,
  asString,
  isFields,
  type Fields,
} from '../../platform/json-lines.js';
import { listAtifResults, readAtifCalls } from '../atif.js';
import {
  hashHistory,
  hashText,
  readKnownRecords,
  skipUnknownType,
  type LogFile,
  type LogReader,
} from '../logs/reader.js';
import {
  findFencedCalls,
  findKeystrokeCalls,
  findTaggedCalls,
  renderContent,
  splitUserMessage,
} from '../messages.js';
import { createStep, type Step } from '../trajectory.js';

export const atifReader: LogReader = {
  format: 'atif',
  canRead: ({ head }) => head.some(isTrajectory),
  *read(log) {
    for (const record of readKnownRecords(log, isTrajectory)) {
      const { name, extra } = asFields(record.agent);
      const subagent = asFields(extra).parent_session_id ? asString(name) : undefined;
      const steps = readSteps(record, log, subagent);
      const id = findSessionId(record);
      const keys = id ? hashHistory(steps, id) : [];
      yield { id, steps: steps.map((step, index) => ({ ...step, key: keys[index] })) };
    }
  },
};

function isTrajectory({ schema_version, agent, steps }: Fields): boolean {
  const isVersion1 = /^(?:ATIF-v)?1\./.test(asString(schema_version) ?? '');
  return isVersion1 && isFields(agent) && Array.isArray(steps);
}

/** Many runs may share a placeholder as their id. Only the parts of one run share the task too. */
function findSessionId({ session_id, steps }: Fields): string | undefined {
  const task = renderContent(asFieldsList(steps).find(({ source }) => source === 'user')?.message);
  return typeof session_id === 'string' ? `${session_id}:${hashText(task)}` : undefined;
}

/** Reads a trajectory, and puts the steps of each sub-agent after the step that started it. */
function readSteps(trajectory: Fields, log: LogFile, subagentName?: string): Step[] {
  const entries = asFieldsList(trajectory.steps).filter((step) => step.is_copied_context !== true);
  const callEntries = entries.flatMap((step) => asFieldsList(step.tool_calls));
  const callIds = new Set(callEntries.map((call) => call.tool_call_id ?? call.id));
  const misplaced = findMisplacedResults(entries, callIds);
  const misplacedResults = new Set(misplaced.values());
  const unreadChildren = new Set(asFieldsList(trajectory.subagent_trajectories));

  function readChild(child: Fields): Step[] {
    unreadChildren.delete(child);
    return readSteps(child, log, asString(asFields(child.agent).name) ?? 'sub-agent');
  }

  function readEntry(entry: Fields, subagent: string | undefined): Step[] {
    const message = renderContent(entry.message);
    switch (entry.source) {
      case 'user':
        return subagent ? [createStep('system', message)] : splitUserMessage(message);
      case 'system': {
        const isResult = listAtifResults(entry).some((result) => misplacedResults.has(result));
        return isResult ? [] : [createStep('system', message)];
      }
      case 'agent': {
        const step = callIds.size ? entry : { ...entry, tool_calls: findWrittenCalls(entry) };
        const { calls, unmatched } = readAtifCalls(step, misplaced);
        const remarks = unmatched.map(({ content }) => renderContent(content)).filter(Boolean);
        return [
          { source: 'agent', message, calls, reasoning: asString(entry.reasoning_content) },
          ...remarks.map((remark) => createStep('system', remark)),
        ];
      }
      default:
        skipUnknownType(log, entry.source);
        return [];
    }
  }

  const steps = entries.flatMap((entry) => {
    const extra = asFields(entry.extra);
    // Harbor marks the steps of Claude Code's sub-agents with `is_sidechain`.
    const sidechain = extra.is_sidechain === true ? 'sub-agent' : undefined;
    const subagent = asString(extra.subagent) ?? subagentName ?? sidechain;
    const timestamp = asString(entry.timestamp);
    const startedIds = listAtifResults(entry)
      .flatMap((result) => asFieldsList(result.subagent_trajectory_ref))
      .map((link) => link.trajectory_id);
    const started = [...unreadChildren].filter((child) => startedIds.includes(child.trajectory_id));
    return [
      ...readEntry(entry, subagent).map((step) => ({ ...step, timestamp, subagent })),
      ...started.flatMap(readChild),
    ];
  });
  return [...steps, ...[...unreadChildren].flatMap(readChild)];
}

/** Finds, by call id, the results that some writers put in system steps, even before the call. */
function findMisplacedResults(entries: Fields[], callIds: Set<unknown>): Map<string, Fields> {
  const misplaced = new Map<string, Fields>();
  for (const entry of entries.filter(({ source }) => source === 'system')) {
    const idInMessage = /^Tool result for (\S+)$/.exec(renderContent(entry.message))?.[1];
    for (const result of listAtifResults(entry)) {
      const id = asString(result.source_call_id) ?? idInMessage;
      if (id && callIds.has(id)) misplaced.set(id, result);
    }
  }
  return misplaced;
}

/** Finds the calls in a step's text that the harness accepted, as entries of `tool_calls`. */
function findWrittenCalls(entry: Fields): Fields[] {
  const text = renderContent(entry.message);
  const output = renderContent(listAtifResults(entry)[0]?.content);
  if (output.startsWith('Previous response had parsing errors')) return [];
  const calls = [...findTaggedCalls(text), ...findKeystrokeCalls(text)];
  if (!calls.length && output.startsWith('<returncode>')) calls.push(...findFencedCalls(text));
  return calls.map((call) => ({ function_name: call.tool, arguments: call.arguments }));
}
