import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  applyDecision,
  claimClusterId,
  listDecidedSegments,
  listGroupIds,
} from '../../../src/mining/consolidation/decisions.js';
import {
  readConsolidation,
  recordDecision,
  saveConsolidation,
  undoDecisions,
} from '../../../src/mining/consolidation/store.js';
import { scratch } from '../../support/datasets.js';

const all = Array.from({ length: 12 }, (_, at) => `s${at.toString(16)}`);
const branches = [all.slice(0, 5), all.slice(5, 9), all.slice(9)];
const empty = { groups: [], noise: [] };
const signed = { by: 'builder', basis: 'codes', coders: 'person' };

function shown(state) {
  const [decided, taken] = [listDecidedSegments(state), listGroupIds(state)];
  const open = branches.map((branch) => ({
    id: claimClusterId(branch, taken),
    segments: branch.filter((id) => !decided.has(id)),
  }));
  return [...state.groups, ...open].filter(({ segments }) => segments.length);
}

const kinds = ['merge', 'split', 'move', 'place', 'release', 'rename', 'treatment', 'adopt'];
const wishes = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat(99), fc.nat(99)), {
  maxLength: 15,
  size: 'max',
});

/** A decision that the screen would offer in this state. */
function decisionFor(state, [type, a, b]) {
  const parts = shown(state);
  const [of, other] = [parts[a % parts.length], parts[b % parts.length]];
  const segments = [all[b % all.length], all[(a * b) % all.length]];
  if (type === 'merge' && of !== other) return { type, into: of, others: [other] };
  if (type === 'split' && of?.segments.length > 1)
    return { type, of, parts: [of.segments.slice(1), of.segments.slice(0, 1)] };
  if (type === 'move' && of) return { type, segments, to: of };
  if (type === 'treatment' && of && !of.adopts) return { type, of, treatment: 'transfer' };
  if (['release', 'rename', 'adopt'].includes(type) && of)
    return { type, of, name: `Name ${b}`, situation: 'replacement' };
  return { type: 'move', segments, to: ['noise', 'new', 'undecided'][a % 3] };
}

test('no decision loses or doubles a segment, or gives two clusters one id', () => {
  const property = fc.property(wishes, (list) => {
    list.reduce((state, wish) => {
      const decision = decisionFor(state, wish);
      const next = applyDecision(state, decision);
      const parts = shown(next);
      expect([...parts.flatMap(({ segments }) => segments), ...next.noise].sort()).toEqual(all);
      expect(new Set(parts.map(({ id }) => id)).size).toBe(parts.length);
      const freed = decision.type === 'release' || decision.to === 'undecided';
      const lost = [...listDecidedSegments(state)].filter(
        (id) => !listDecidedSegments(next).has(id),
      );
      expect(lost).toEqual(
        freed ? lost.filter((id) => (decision.of ?? decision).segments.includes(id)) : [],
      );
      return next;
    }, empty);
  });
  fc.assert(property, { seed: 6, numRuns: 200 });
});

test('undo restores each earlier state in turn', () => {
  const property = fc.property(wishes, (list) => {
    const dataset = { root: scratch() };
    const state = () => ({ ...readConsolidation(dataset), builders: [] });
    const earlier = [];
    for (const wish of list) {
      const before = state();
      if (recordDecision(dataset, decisionFor(before, wish), signed) !== 'changed nothing')
        earlier.unshift(before);
    }
    for (const before of earlier) {
      undoDecisions(dataset);
      expect(state()).toEqual(before);
    }
    expect(() => undoDecisions(dataset)).toThrow('nothing to undo');
  });
  fc.assert(property, { seed: 6, numRuns: 15 });
});

test('undoing no decisions keeps them all', () => {
  const dataset = { root: scratch() };
  recordDecision(dataset, { type: 'rename', of: shown(empty)[0], name: 'Mine' }, signed);
  expect(undoDecisions(dataset, 0)).toEqual([]);
  expect(readConsolidation(dataset).groups).toHaveLength(1);
});

test("an undo refuses to drop a colleague's change, and a doubled segment is named", () => {
  const dataset = { root: scratch() };
  recordDecision(dataset, { type: 'rename', of: shown(empty)[0], name: 'Mine' }, signed);
  saveConsolidation(dataset, { ...readConsolidation(dataset), noise: ['sb'] });
  expect(() => undoDecisions(dataset)).toThrow('changed elsewhere');
  saveConsolidation(dataset, { ...readConsolidation(dataset), noise: ['s0'] });
  expect(() => readConsolidation(dataset)).toThrow('the segment s0 is listed twice');
});
