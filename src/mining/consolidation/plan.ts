import type { Consolidation, Group, Written } from '../../dataset/schemas/consolidation.js';
import { currentId, type Taxonomy } from '../../dataset/taxonomy.js';
import { hashJson } from '../../platform/hash.js';
import type { Space } from '../clustering/space.js';
import { union } from '../taxonomy/references.js';
import { draftFrom, draftHash, type Draft } from './draft.js';
import { writtenFor } from './store.js';

/** What writing does for one group. */
export interface Change {
  action: 'create' | 'update' | 'adopt' | 'unchanged';
  /** What the group's entry in `written` becomes. */
  entry: Written;
  /** The entries that it replaces. */
  earlier: Written[];
  /** The entry of the situation that carries on, if the group has one of its own. */
  base?: Written;
  /** The situations that are merged into it. */
  absorbs: string[];
  /** Absent when someone has edited the body, and for an adopted situation. */
  draft?: Draft;
  reviewers: string[];
}

export interface LeftOut {
  group: string;
  name?: string;
  reason: string;
}

const slugOf = (name: string): string =>
  name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}|['’]/gu, '')
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 60)
    .replace(/^-|-$/g, '');

/** A change, or the reason why there can be none. `claimed` has the ids that other changes use. */
function changeFor(
  space: Space,
  taxonomy: Taxonomy,
  group: Group,
  earlier: Written[],
  claimed: Set<string>,
): Change | string {
  const { basis, coders } = space;
  const members = space.profile(group.segments).members.map(({ point }) => point);
  if (!members.length) return 'its segments are all excluded, held out or not coded yet';
  const mined = { basis, coders, segments: members.map(({ id }) => id).sort() };
  const reviewers = union(...members.map((member) => member.reviewers));
  const own = earlier.filter(({ adopted }) => !adopted);
  const besides = (kept?: string) =>
    union(own.map(({ situation }) => situation)).filter((id) => id !== kept);

  if (group.adopts) {
    const situation = currentId(taxonomy, group.adopts);
    if (!situation) return `the situation "${group.adopts}" that it adopts is gone`;
    const entry = { group: group.id, situation, adopted: true, ...mined };
    return { action: 'adopt', entry, earlier, absorbs: besides(situation), reviewers };
  }

  const { name, treatment, summary } = group;
  if (!name || !treatment) {
    return `it has no ${[!name && 'name', !treatment && 'treatment'].filter(Boolean).join(' and no ')}`;
  }
  const slug = slugOf(name) || `situation-${group.id}`;
  const base = own.find((each) => each.name === name || each.situation === slug) ?? own[0];
  // An id that someone has changed in taxonomy/ holds until the group is given another name.
  const situation = base?.name === name ? base.situation : slug;
  if (situation !== base?.situation) {
    if (claimed.has(situation)) return `another group becomes "${situation}": merge the two`;
    if (taxonomy.treatments.has(situation))
      return `"${situation}" exists already: adopt it, or choose another name`;
  }
  claimed.add(situation);
  const draft = draftFrom(members, coders);
  const isEdited = own.some((each) => draftHash(taxonomy.get(each.situation)) !== each.draft);
  const fields = { name, treatment, summary, draft: draftHash(draft) };
  return {
    action: base ? 'update' : 'create',
    entry: { group: group.id, situation, adopted: false, ...fields, ...mined },
    earlier,
    base,
    absorbs: besides(base?.situation),
    draft: isEdited ? undefined : draft,
    reviewers,
  };
}

export function planChanges(space: Space, file: Consolidation, taxonomy: Taxonomy) {
  const [changes, leftOut]: [Change[], LeftOut[]] = [[], []];
  const claimed = new Set<string>();
  for (const group of file.groups) {
    const change = changeFor(space, taxonomy, group, writtenFor(file, group, taxonomy), claimed);
    if (typeof change === 'string') {
      leftOut.push({ group: group.id, name: group.name, reason: change });
    } else {
      const isSame = hashJson(change.earlier) === hashJson([change.entry]);
      changes.push(isSame ? { ...change, action: 'unchanged' } : change);
    }
  }
  return { changes, leftOut };
}
