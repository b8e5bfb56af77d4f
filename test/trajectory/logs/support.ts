import fc from 'fast-check';
import { expect } from 'vitest';
import { readLog } from '../../../src/trajectory/logs/readers.js';
import { scratch, writeFiles } from '../../support/datasets.js';

export const jsonLines = (records) =>
  records.map((record) => `${JSON.stringify(record)}\n`).join('');

const folder = scratch();

/** Reads text or bytes as a file, with these readers or with all. */
export function read(content, readers = undefined, name = 'log') {
  const sessions = [];
  const reading = readLog(
    `${writeFiles(folder, { [name]: content })}/${name}`,
    (session) => sessions.push(session),
    readers,
  );
  const steps = sessions.flatMap((session) => session.steps);
  const prompts = steps.filter(({ source }) => source === 'user').map(({ message }) => message);
  return { ...reading, sessions, steps, prompts, calls: steps.flatMap(({ calls }) => calls) };
}

function listFieldPaths(value, path = []) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [
    [...path, key],
    ...listFieldPaths(value[key], [...path, key]),
  ]);
}

/** With any few fields of these records replaced by any JSON, the reader must still give well-formed steps. */
export function expectToSurviveDamage(reader, records) {
  const edits = fc.array(
    fc.tuple(fc.constantFrom(...listFieldPaths(records)), fc.jsonValue({ maxDepth: 2 })),
    { minLength: 1, maxLength: 4 },
  );
  const property = fc.property(edits, (changes) => {
    const damaged = structuredClone(records);
    for (const [path, value] of changes) {
      const parent = path.slice(0, -1).reduce((at, key) => at?.[key], damaged);
      if (typeof parent === 'object' && parent !== null) parent[path.at(-1)] = value;
    }
    const { steps, calls } = read(jsonLines(damaged), [reader]);
    for (const { message } of steps) expect(message).toBeTypeOf('string');
    for (const { id, tool, output, command = '' } of calls)
      expect([id, tool, output, command].map((field) => typeof field).join()).toBe(
        'string,string,string,string',
      );
  });
  fc.assert(property, { seed: 6, numRuns: 150 });
}
