import { diffLines } from 'diff';
import { readSensors } from '../../src/sensors/read.js';

/** Builds what sensors see from commands or calls, and from `files` as [before, after] by path. */
export function observe({ commands = [], files = {}, ...rest } = {}) {
  const edits = Object.entries(files).map(([path, [before, after]]) => ({ path, before, after }));
  const added = edits.flatMap(({ path, before, after }) =>
    diffLines(before, after)
      .filter(({ removed }) => !removed)
      .flatMap(({ value, added }) =>
        value
          .replace(/\n$/, '')
          .split('\n')
          .map((text) => added && text),
      )
      .flatMap((text, at) => (text === false ? [] : { path, line: at + 1, text })),
  );
  const calls = commands.map((each) => ({
    tool: 'bash',
    arguments: {},
    output: '',
    ...(typeof each === 'string' ? { command: each } : each),
  }));
  return {
    steps: calls.map((call) => ({ source: 'agent', message: '', calls: [call] })),
    reply: '',
    workspace: '/workspace',
    changes: edits.map(({ path, before }) => ({ path, status: before ? 'modified' : 'added' })),
    added,
    edits,
    processes: [],
    ...rest,
  };
}

export const read = async (sensor, seen) =>
  (await readSensors([{ id: 's', form: 'other', ...sensor }], observe(seen)))[0];
