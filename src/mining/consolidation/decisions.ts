// The decisions that people can make about clusters, as pure functions from one state to the next.
import type { Consolidation, Group } from '../../dataset/schemas/mining.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { InputError } from '../../platform/errors.js';
import { sha256 } from '../../platform/hash.js';
import { collapseWhitespace } from '../../platform/text.js';

export type Decisions = Pick<Consolidation, 'groups' | 'noise'>;

/** A cluster as it was shown to the user. The first decision on a cluster makes it a stored group. */
interface ClusterRef {
  id: string;
  segments: string[];
}

export const moveTargets = ['noise', 'new', 'undecided'] as const;
type MoveTarget = ClusterRef | (typeof moveTargets)[number];

export type Decision =
  | { type: 'merge'; into: ClusterRef; others: ClusterRef[] }
  /** The first part keeps the group's id and name, and so its situation. */
  | { type: 'split'; of: ClusterRef; parts: string[][] }
  | { type: 'move'; segments: string[]; to: MoveTarget }
  | { type: 'release'; of: ClusterRef }
  | { type: 'rename'; of: ClusterRef; name: string }
  | { type: 'treatment'; of: ClusterRef; treatment: Treatment }
  | { type: 'summary'; of: ClusterRef; summary: string }
  | { type: 'adopt'; of: ClusterRef; situation: string };

export const listDecidedSegments = ({ groups, noise }: Decisions): Set<string> =>
  new Set([...groups.flatMap(({ segments }) => segments), ...noise]);

export const listGroupIds = ({ groups }: Decisions): Set<string> =>
  new Set(groups.flatMap(({ id, merged = [] }) => [id, ...merged]));

/**
 * Makes an unused id from a hash of the segments, and adds it to `taken`. An id from an earlier cut
 * therefore either still means the same segments or is unknown.
 */
export function claimClusterId(segments: string[], taken: Set<string>): string {
  let hash = sha256(segments.toSorted().join());
  const id = () => `c-${hash.slice(0, 6)}`;
  while (taken.has(id())) hash = sha256(hash);
  taken.add(id());
  return id();
}

/** Makes the cluster a group, unless it already is one. */
function ensureGroup(state: Decisions, { id, segments }: ClusterRef): Decisions {
  if (state.groups.some((group) => group.id === id)) return state;
  const undecided = without(segments, listDecidedSegments(state));
  return { ...state, groups: [...state.groups, { id, segments: undecided }] };
}

function updateGroup(state: Decisions, of: ClusterRef, change: (group: Group) => Group | Group[]) {
  const { groups, noise } = ensureGroup(state, of);
  return { noise, groups: groups.flatMap((group) => (group.id === of.id ? change(group) : group)) };
}

function without(segments: string[], gone: Iterable<string>): string[] {
  const leaving = new Set(gone);
  return segments.filter((id) => !leaving.has(id));
}

function merge(before: Decisions, into: ClusterRef, parts: ClusterRef[]): Decisions {
  const state = [into, ...parts].reduce(ensureGroup, before);
  const others = state.groups.filter(
    ({ id }) => id !== into.id && parts.some((part) => part.id === id),
  );
  if (!others.length) throw new InputError({ message: 'a merge takes two different clusters' });
  const rest = { ...state, groups: state.groups.filter((group) => !others.includes(group)) };
  return updateGroup(rest, into, (target) => {
    const all = [target, ...others];
    const { name, adopts } = all.find((group) => group.name ?? group.adopts) ?? target;
    const findFirst = <K extends keyof Group>(key: K) =>
      adopts ? undefined : all.find((group) => group[key])?.[key];
    return {
      id: target.id,
      name,
      adopts,
      treatment: findFirst('treatment'),
      summary: findFirst('summary'),
      merged: without([...listGroupIds({ groups: all, noise: [] })], [target.id]),
      segments: all.flatMap(({ segments }) => segments),
    };
  });
}

function split(state: Decisions, of: ClusterRef, [, ...parts]: string[][]): Decisions {
  const taken = listGroupIds(state).add(of.id);
  return updateGroup(state, of, (group) => {
    const own = new Set(group.segments);
    return [
      { ...group, segments: without(group.segments, parts.flat()) },
      ...parts.map((part) => ({
        id: claimClusterId(part, taken),
        treatment: group.treatment,
        segments: part.filter((id) => own.has(id)),
      })),
    ];
  });
}

function move(before: Decisions, ids: string[], to: MoveTarget): Decisions {
  const segments = [...new Set(ids)];
  const { groups, noise } = typeof to === 'string' ? before : ensureGroup(before, to);
  const state = {
    groups: groups.map((group) => ({ ...group, segments: without(group.segments, segments) })),
    noise: without(noise, segments),
  };
  if (to === 'undecided') return state;
  if (to === 'noise') return { ...state, noise: [...state.noise, ...segments] };
  if (to === 'new')
    return ensureGroup(state, { id: claimClusterId(segments, listGroupIds(state)), segments });
  const addSegments = (group: Group) => ({ ...group, segments: [...group.segments, ...segments] });
  return updateGroup(state, to, addSegments);
}

/** A group that adopts a situation has no treatment or summary of its own to change. */
function refuseAdopting(group: Group): Group {
  if (!group.adopts) return group;
  throw new InputError({
    message: `${group.id} adopts "${group.adopts}", which has its own treatment and summary`,
    hint: 'Edit that situation, or give the group a name to make it a situation of its own.',
  });
}

function computeNextState(state: Decisions, decision: Decision): Decisions {
  switch (decision.type) {
    case 'merge':
      return merge(state, decision.into, decision.others);
    case 'split':
      return split(state, decision.of, decision.parts);
    case 'move':
      return move(state, decision.segments, decision.to);
    case 'release':
      return { ...state, groups: state.groups.filter(({ id }) => id !== decision.of.id) };
    case 'rename': {
      const name = collapseWhitespace(decision.name);
      if (!name) throw new InputError({ message: 'a name cannot be empty' });
      return updateGroup(state, decision.of, (group) => ({ ...group, name, adopts: undefined }));
    }
    case 'treatment': {
      const { treatment } = decision;
      return updateGroup(state, decision.of, (group) => ({ ...refuseAdopting(group), treatment }));
    }
    case 'summary': {
      const summary = collapseWhitespace(decision.summary) || undefined;
      return updateGroup(state, decision.of, (group) => ({ ...refuseAdopting(group), summary }));
    }
    case 'adopt':
      return updateGroup(state, decision.of, ({ id, merged, segments }) => ({
        id,
        adopts: decision.situation,
        merged,
        segments,
      }));
  }
}

/** Applies a decision. Fields and segments are kept in a fixed order, so that the file diffs well. */
export function applyDecision(state: Decisions, decision: Decision): Decisions {
  const { groups, noise } = computeNextState(state, decision);
  return {
    groups: groups
      .filter(({ segments }) => segments.length)
      .map(({ id, name, treatment, summary, adopts, merged, segments }) => {
        return { id, name, treatment, summary, adopts, merged, segments: segments.toSorted() };
      }),
    noise: noise.toSorted(),
  };
}
