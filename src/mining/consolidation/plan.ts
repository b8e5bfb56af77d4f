import type { Consolidation, Group, WrittenGroup } from '../../dataset/schemas/mining.js';
import { findCurrentId, type Taxonomy } from '../../dataset/taxonomy.js';
import type { Form } from '../../dataset/vocabulary.js';
import { union } from '../../platform/collections.js';
import { hashJson } from '../../platform/hash.js';
import { clip, plural } from '../../platform/text.js';
import type { EmbeddingSpace } from '../clustering/embedding-space.js';
import { describeBasis, type Coders, type SegmentDescription } from '../clustering/input.js';
import { tally } from '../clustering/profiles.js';
import { findWrittenEntries } from './store.js';

/** The generated part of a situation's file. */
export interface GuidanceDraft {
  guidance: string;
  forms: Form[];
}

export const hashGuidanceDraft = ({ guidance, forms }: GuidanceDraft): string =>
  hashJson([guidance, forms]).slice(0, 16);

const [itemsListed, formsListed] = [6, 3];

/** A flag may quote the logs or name their files. They are private, and the taxonomy is not. */
const unquoted = (text: string): string =>
  text
    .replace(/["“].*["”]|["“].*/, '…')
    .replace(/`.*`|(?<!\w)'.*'(?!\w)/g, '…')
    .replace(/\S*(\/|\w\.\w)\S*/g, '…');

const bullets = (texts: string[]): string =>
  [...tally(texts)]
    .slice(0, itemsListed)
    .map(([text, count]) => `- ${clip(text, 300)}${count > 1 ? ` (${count})` : ''}`)
    .join('\n');

/** A situation's first body, from what was said of its members. The most typical come first. */
export function draftGuidance(members: SegmentDescription[], coders: Coders): GuidanceDraft {
  const said = (field: 'labels' | 'reasons') =>
    bullets(members.flatMap((member) => member[field]).map(coders === 'none' ? unquoted : String));
  const sections: [string, string][] =
    coders === 'none'
      ? [
          ['Typical excess', said('labels')],
          ['Feared failures', said('reasons')],
        ]
      : [
          ['Codes', said('labels')],
          ['Why the work was unnecessary', said('reasons')],
        ];
  const guidance = [
    `Mined from ${plural(members.length, 'segment')}. ${describeBasis(coders)}`,
    ...sections.flatMap(([title, text]) => (text ? [`## ${title}`, text] : [])),
  ].join('\n\n');
  const forms = [...tally(members.flatMap((member) => member.forms)).keys()];
  return { guidance, forms: forms.slice(0, formsListed) };
}

/** What writing does for one group. */
export interface Change {
  action: 'create' | 'update' | 'adopt' | 'unchanged';
  /** What the group's entry in `written` becomes. */
  entry: WrittenGroup;
  /** The entries that it replaces. */
  earlier: WrittenGroup[];
  /** The entry of the situation that carries on, if the group has one of its own. */
  base?: WrittenGroup;
  /** The situations that are merged into it. */
  absorbs: string[];
  /** Absent when someone has edited the body, and for an adopted situation. */
  draft?: GuidanceDraft;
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
  space: EmbeddingSpace,
  taxonomy: Taxonomy,
  group: Group,
  earlier: WrittenGroup[],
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
    const situation = findCurrentId(taxonomy, group.adopts);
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
  const draft = draftGuidance(members, coders);
  const isEdited = own.some(
    (each) => hashGuidanceDraft(taxonomy.get(each.situation)) !== each.draft,
  );
  const fields = { name, treatment, summary, draft: hashGuidanceDraft(draft) };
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

export function planChanges(space: EmbeddingSpace, file: Consolidation, taxonomy: Taxonomy) {
  const [changes, leftOut]: [Change[], LeftOut[]] = [[], []];
  const claimed = new Set<string>();
  for (const group of file.groups) {
    const change = changeFor(
      space,
      taxonomy,
      group,
      findWrittenEntries(file, group, taxonomy),
      claimed,
    );
    if (typeof change === 'string') {
      leftOut.push({ group: group.id, name: group.name, reason: change });
    } else {
      const isSame = hashJson(change.earlier) === hashJson([change.entry]);
      changes.push(isSame ? { ...change, action: 'unchanged' } : change);
    }
  }
  return { changes, leftOut };
}
