import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findSegmentStarts } from '../../../src/mining/segments.js';
import { listStepPlaces } from '../../../src/mining/store/entries.js';
import { mergeCopies } from '../../../src/mining/store/merging.js';

function toCopy(steps, format) {
  const starts = findSegmentStarts(steps);
  const entries = starts
    .map((start, at) => ({ id: `${format} ${at}`, range: [start, starts[at + 1] ?? steps.length] }))
    .filter(({ range }) => steps.slice(...range).some(({ calls }) => calls.length));
  return { opening: { id: 'one', format }, entries, starts, steps };
}

/** For each request, its steps. For each step, whether each of three logs holds it. */
const sessions = fc.array(
  fc.array(fc.tuple(fc.boolean(), fc.boolean(), fc.boolean()), { maxLength: 5 }),
  { maxLength: 5 },
);

test('whichever steps each of three logs lacks, each request is listed once with all its steps', () => {
  fc.assert(
    fc.property(sessions, (requests) => {
      // Every request runs the same commands, so a match across requests would lose a step.
      const copies = [0, 1, 2].map((log) => {
        const steps = requests.flatMap((work, request) => {
          const calls = work.flatMap((held, at) => (held[log] ? { command: `run ${at}` } : []));
          const prompt = { source: 'user', message: `Request ${request}`, calls: [] };
          const own = calls.map((call) => ({ source: 'agent', message: '', calls: [call] }));
          const timestamp = `2026-01-01T10:${request}0:00Z`;
          return own.length ? [prompt, ...own].map((step) => ({ ...step, timestamp })) : [];
        });
        return toCopy(steps, log);
      });
      mergeCopies(copies);
      const describe = ({ from, step }) => {
        const { message, calls } = copies[from[0]].steps[step];
        return message || calls[0].command;
      };
      const listed = copies
        .flatMap(({ entries }) => entries.filter(({ copy }) => !copy))
        .map((entry) => listStepPlaces(entry).slice(0, -1).map(describe).sort());
      const wanted = requests
        .map((work, request) => [
          `Request ${request}`,
          ...work.flatMap((held, at) => (held.includes(true) ? `run ${at}` : [])),
        ])
        .filter(({ length }) => length > 1);
      expect(listed.sort()).toEqual(wanted);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
