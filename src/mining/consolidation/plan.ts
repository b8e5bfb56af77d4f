// Plans how the decided groups change the taxonomy, and drafts the text of new situations.
// writing.ts carries the plan out.
import type { Consolidation, Group, WrittenGroup } from '../../dataset/schemas/mining.js';
import { findCurrentId, type Taxonomy } from '../../dataset/taxonomy.js';
import type { Form } from '../../dataset/vocabulary.js';
import { countOccurrences, union } from '../../platform/collections.js';
import { hashJson } from '../../platform/hash.js';
import { clip, plural } from '../../platform/text.js';
import type { EmbeddingSpace } from '../clustering/embedding-space.js';
import { describeBasis, type Coders, type SegmentDescription } from '../clustering/input.js';
import { findWrittenEntries } from './store.js';

/** The generated part of a situation's file. */
interface GuidanceDraft {
  guidance: string;
  forms: Form[];
}

const hashGuidanceDraft = ({ guidance, forms }: GuidanceDraft): string =>
  hashJson([guidance, forms]).slice(0, 16);

const itemsListed = 6;
const formsListed = 3;

/** A flag may quote the logs or name their files. The logs are private, but the taxonomy is published. */
const removeQuotations = (text: string): string =>
  text
    .replace(/["“].*["”]|["“].*/, '…')
    .replace(/`.*`|(?<!\w)'.*'(?!\w)/g, '…')
    .replace(/\S*(\/|\w\.\w)\S*/g, '…');

const formatBullets = (texts: string[]): string =>
  [...countOccurrences(texts)]
    .slice(0, itemsListed)
    .map(([text, count]) => `- ${clip(text, 300)}${count > 1 ? ` (${count})` : ''}`)
    .join('\n');

/** Drafts a situation's guidance from the descriptions of its segments, given the most typical first. */
export function draftGuidance(members: SegmentDescription[], coders: Coders): GuidanceDraft {
  const isFromFlags = coders === 'none';
  function formatSection(title: string, texts: string[]): string[] {
    const bullets = formatBullets(isFromFlags ? texts.map(removeQuotations) : texts);
    return bullets ? [`## ${title}`, bullets] : [];
  }
  const labels = members.flatMap((member) => member.labels);
  const reasons = members.flatMap((member) => member.reasons);
  const guidance = [
    `Mined from ${plural(members.length, 'segment')}. ${describeBasis(coders)}`,
    ...formatSection(isFromFlags ? 'Typical excess' : 'Codes', labels),
    ...formatSection(isFromFlags ? 'Feared failures' : 'Why the work was unnecessary', reasons),
  ].join('\n\n');
  const forms = [...countOccurrences(members.flatMap((member) => member.forms)).keys()];
  return { guidance, forms: forms.slice(0, formsListed) };
}

/** What writing one group will do to the taxonomy. */
export interface GroupChange {
  action: 'create' | 'update' | 'adopt' | 'unchanged';
  /** The group's new entry in the `written` list of mining/consolidation.json. */
  entry: WrittenGroup;
  /** The entries that the new entry replaces. */
  earlier: WrittenGroup[];
  /** The earlier entry whose situation is updated, if the group already has a situation of its own. */
  base?: WrittenGroup;
  /** The situations that are merged into the group's situation. */
  absorbs: string[];
  /** There is no draft if someone has edited the guidance, or if the situation is adopted. */
  draft?: GuidanceDraft;
  reviewers: string[];
}

export interface LeftOut {
  group: string;
  name?: string;
  reason: string;
}

const toSlug = (name: string): string =>
  name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}|['’]/gu, '')
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 60)
    .replace(/^-|-$/g, '');

/** Plans the change for a group, or returns why there can be none. `claimed` has the ids already in use. */
function planChange(
  space: EmbeddingSpace,
  taxonomy: Taxonomy,
  group: Group,
  earlier: WrittenGroup[],
  claimed: Set<string>,
): GroupChange | string {
  const { basis, coders } = space;
  const { members } = space.profile(group.segments);
  if (!members.length) return 'its segments are all excluded, held out or not coded yet';
  const mined = { basis, coders, segments: members.map(({ id }) => id).sort() };
  const reviewers = union(...members.map((member) => member.reviewers));
  const own = earlier.filter(({ adopted }) => !adopted);
  const listOtherSituations = (kept?: string) =>
    union(own.map(({ situation }) => situation)).filter((id) => id !== kept);

  if (group.adopts) {
    const situation = findCurrentId(taxonomy, group.adopts);
    if (!situation) return `the situation "${group.adopts}" that it adopts is gone`;
    const entry = { group: group.id, situation, adopted: true, ...mined };
    return { action: 'adopt', entry, earlier, absorbs: listOtherSituations(situation), reviewers };
  }

  const { name, treatment, summary } = group;
  if (!name || !treatment) {
    return `it has no ${[!name && 'name', !treatment && 'treatment'].filter(Boolean).join(' and no ')}`;
  }
  const slug = toSlug(name) || `situation-${group.id}`;
  const base = own.find((each) => each.name === name || each.situation === slug) ?? own[0];
  // If someone changed the id in taxonomy/, that id stays until the group is renamed.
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
    absorbs: listOtherSituations(base?.situation),
    draft: isEdited ? undefined : draft,
    reviewers,
  };
}

export function planChanges(space: EmbeddingSpace, file: Consolidation, taxonomy: Taxonomy) {
  const changes: GroupChange[] = [];
  const leftOut: LeftOut[] = [];
  const claimed = new Set<string>();
  for (const group of file.groups) {
    const earlier = findWrittenEntries(file, group, taxonomy);
    const change = planChange(space, taxonomy, group, earlier, claimed);
    if (typeof change === 'string') {
      leftOut.push({ group: group.id, name: group.name, reason: change });
    } else {
      const isSame = hashJson(earlier) === hashJson([change.entry]);
      changes.push(isSame ? { ...change, action: 'unchanged' } : change);
    }
  }
  return { changes, leftOut };
}
