import { completeCall, createCall } from '../../../src/trajectory/tool-calls.js';

export const user = (message, marks = {}) => ({ source: 'user', message, calls: [], ...marks });
export const system = (message) => ({ source: 'system', message, calls: [] });
export const says = (message) => ({ source: 'agent', message, calls: [] });

export function uses(tool, given, output = '', exitCode = 0) {
  const call = createCall('', tool, given);
  completeCall(call, output, { exitCode });
  return { source: 'agent', message: '', calls: [call] };
}

export const runs = (command, output = '', exitCode = 0) =>
  uses('bash', { command }, output, exitCode);
export const edits = (path, after, before = 'old') =>
  uses('edit', { path, old_string: before, new_string: after });
