// Clusters of mined segments, and the changes that writing them makes to the taxonomy.
import type { Cluster, Clustering, ClusterMember } from '../mining/clustering/clusters.js';
import type { Writing } from '../mining/consolidation/writing.js';
import { clip, plural } from '../platform/text.js';
import { joinParts, type OptionalText } from './amounts.js';
import { marks, renderSection, renderTable, renderWarning } from './blocks.js';
import { styled, type Line, type Span } from './spans.js';

/** Says what was clustered. It is a warning unless that was codes given by people. */
export const renderClusterBasis = ({ coders, note }: Pick<Clustering, 'coders' | 'note'>): Span =>
  styled(coders === 'person' ? 'dim' : 'yellow', note);

export const renderClusterSource = (clustering: Clustering): Line[] => [
  renderClusterBasis(clustering),
  styled('dim', clustering.encoder.note),
];

const titleSuffixes = { none: ' (a first look)', model: ' (model-coded)', person: '' };

export const formatClusteringTitle = (title: string, { coders }: Clustering): string =>
  title + titleSuffixes[coders];

/** Turns "merged a into b" into "Merged a into b." */
export const toSentence = (phrase: string): string =>
  `${phrase.charAt(0).toUpperCase()}${phrase.slice(1)}.`;

export const formatClusterTitle = ({ state, name, terms }: Cluster): string =>
  state === 'noise' ? 'Set aside as noise' : (name ?? terms.slice(0, 4).join(', '));

/** The marks are × noise, · undecided, ○ lacking a name or treatment, ● ready and ✓ written. */
export function renderClusterMark({ state, written, name, treatment }: Cluster): Span {
  if (state !== 'decided') return styled('dim', state === 'noise' ? '×' : '·');
  if (written) return marks.pass;
  return name && treatment ? styled('green', '●') : styled('yellow', '○');
}

export function formatClusterCounts({ clusters }: Clustering): string {
  const count = (wanted: Cluster['state']) =>
    clusters.filter(({ state }) => state === wanted).length;
  return `${count('decided')} decided, ${count('undecided')} undecided`;
}

const formatSimilar = ({ id, similarity }: { id: string; similarity: number }): string =>
  `${id} (${similarity.toFixed(2)})`;

/** Says which situation a cluster has become or, while it is undecided, what it is most like. */
function describeSituation(cluster: Cluster): string {
  const { state, adopts, written, name, treatment, nearest, resembles } = cluster;
  if (state === 'noise') return '';
  if (adopts) return `adopts ${adopts}`;
  if (written) return `${treatment ?? 'no treatment'}, written as ${written}`;
  if (name ?? treatment) return treatment ?? 'no treatment yet';
  if (resembles) return `resembles ${formatSimilar(resembles)}`;
  return nearest ? `near ${formatSimilar(nearest)}` : '';
}

/** Gives a row for each cluster, with its most typical member under its name. */
export function renderClusterTable(clusters: Cluster[]): Line[] {
  const cells = clusters.map((cluster) => [
    renderClusterMark(cluster),
    styled('cyan', cluster.id),
    `${cluster.size}`.padStart(4),
    clip(formatClusterTitle(cluster), 36),
    describeSituation(cluster),
  ]);
  const [head = '', ...rows] = renderTable(['', 'id', 'size', 'name or terms', 'situation'], cells);
  const margin = ' '.repeat(19);
  return [
    head,
    ...rows.flatMap((row, index) => {
      const example = clusters[index]?.typical[0]?.labels[0];
      return example ? [row, styled('dim', margin + clip(example, 60))] : [row];
    }),
  ];
}

export function renderClustering(clustering: Clustering): Line[] {
  const { segments, held_out, granularity, exact, seed, clusters } = clustering;
  const heldOut = held_out ? ` (and ${held_out} held out)` : '';
  return [
    ...renderClusterSource(clustering),
    `${plural(segments, 'segment')}${heldOut}, cut into ${granularity}: ${formatClusterCounts(clustering)}.`,
    ...(exact ? [] : [`At this size the tree is approximate (seed ${seed}).`]),
    '',
    ...renderClusterTable(clusters),
  ];
}

export const renderClusterMember = (member: ClusterMember): Line[] => [
  ['- ', member.labels.join(' / '), styled('dim', `  ${formatSimilar(member)}`)],
  ...member.reasons.map((reason) => styled('dim', `  ${reason}`)),
];

export function renderClusterDetails(cluster: Cluster, members = cluster.typical): Line[] {
  const { name, treatment, summary, adopts, written, terms, nearest, resembles, absent } = cluster;
  const renderIfSet = (title: string, text: OptionalText): Line[] =>
    text ? [[styled('bold', title.padEnd(11)), text]] : [];
  return [
    ...renderIfSet('Name', name && `${name} (${treatment ?? 'no treatment yet'})`),
    ...renderIfSet('Treatment', !name && treatment),
    ...renderIfSet('Evidence', summary),
    ...renderIfSet('Adopts', adopts),
    ...renderIfSet('Written as', written),
    ...renderIfSet('Terms', terms.join(', ')),
    ...renderIfSet('Nearest', nearest && `${formatSimilar(nearest)}, ${nearest.treatment}`),
    ...renderIfSet(
      'Resembles',
      resembles && `${resembles.name ?? 'the group'}, ${formatSimilar(resembles)}`,
    ),
    ...renderIfSet('Left out', absent && `${absent} excluded, held out or not coded yet`),
    styled('bold', members.length < cluster.size ? 'Typical members' : 'Members'),
    ...members.flatMap(renderClusterMember),
  ];
}

const actionVerbs = {
  create: { planned: 'create', done: 'created' },
  update: { planned: 'update', done: 'updated' },
  adopt: { planned: 'add provenance to', done: 'added provenance to' },
  unchanged: { planned: 'no change to', done: 'no change to' },
};

export function renderTaxonomyChanges(changes: Writing): Line[] {
  const { situations, left_out, pairs, warnings, dry_run } = changes;
  const rows = situations.map((change): Line => {
    const { action, situation, treatment, segments, renamed_from, merged } = change;
    const verb = actionVerbs[action][dry_run ? 'planned' : 'done'];
    const path = treatment ? `${treatment}/${situation}` : situation;
    const remarks = joinParts(
      plural(segments, 'segment'),
      renamed_from && `renamed from ${renamed_from} with its pairs`,
      merged.length && `taking in ${merged.join(', ')} with any pairs`,
      change.keeps_edited_body && 'keeping the edited body',
    );
    return [`- ${verb} `, styled('cyan', path), `: ${remarks}`];
  });
  const heading = dry_run ? 'Writing to taxonomy/ would:' : 'In taxonomy/:';
  const nothing =
    'Nothing to write. A group needs a name and a treatment, or a situation to adopt.';
  const leftOut = left_out.map(
    ({ group, name, reason }) => `- ${group}${name ? ` ${name}` : ''}: ${reason}`,
  );
  return [
    renderClusterBasis(changes),
    styled('bold', rows.length ? heading : nothing),
    ...rows,
    ...(pairs.length ? [`Pairs that followed: ${pairs.join(', ')}`] : []),
    ...renderSection('Left out:', leftOut),
    ...warnings.map(renderWarning),
  ];
}
