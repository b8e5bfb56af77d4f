import type { Cluster, Clustering, ClusterMember } from '../mining/clustering/clusters.js';
import type { NearbySituation } from '../mining/clustering/profiles.js';
import type { Writing } from '../mining/consolidation/writing.js';
import { clip, plural } from '../platform/text.js';
import { marks, renderTable } from './blocks.js';
import { styled, type Line, type Span } from './spans.js';

export const renderClusterBasis = ({ coders, note }: Pick<Clustering, 'coders' | 'note'>): Span =>
  styled(coders === 'person' ? 'dim' : 'yellow', note);

export const renderClusterSource = (result: Clustering): Line[] => [
  renderClusterBasis(result),
  styled('dim', result.encoder.note),
];

export const formatClusteringTitle = (title: string, { coders }: Clustering): string =>
  title + { none: ' (a first look)', model: ' (model-coded)', person: '' }[coders];

export const toSentence = (did: string): string => `${did.charAt(0).toUpperCase()}${did.slice(1)}.`;

export const formatClusterTitle = ({ state, name, terms }: Cluster): string =>
  state === 'noise' ? 'Set aside as noise' : (name ?? terms.slice(0, 4).join(', '));

export function renderClusterMark({ state, written, name, treatment }: Cluster): Span {
  if (state !== 'decided') return styled('dim', state === 'noise' ? '×' : '·');
  if (written) return marks.pass;
  return name && treatment ? styled('green', '●') : styled('yellow', '○');
}

const nearby = ({ id, similarity }: Pick<NearbySituation, 'id' | 'similarity'>): string =>
  `${id} (${similarity.toFixed(2)})`;

export function formatClusterCounts({ clusters }: Clustering): string {
  const count = (state: Cluster['state']) => clusters.filter((one) => one.state === state).length;
  return `${count('decided')} decided, ${count('undecided')} undecided`;
}

function standing(cluster: Cluster): string {
  const { state, adopts, written, name, treatment, nearest, resembles } = cluster;
  if (state === 'noise') return '';
  if (adopts) return `adopts ${adopts}`;
  if (written) return `${treatment ?? 'no treatment'}, written as ${written}`;
  if (name ?? treatment) return treatment ?? 'no treatment yet';
  if (resembles) return `resembles ${nearby(resembles)}`;
  return nearest ? `near ${nearby(nearest)}` : '';
}

/** A row for each cluster, with its most typical member below. */
export function renderClusterTable(clusters: Cluster[]): Line[] {
  const rows = clusters.map((cluster) => [
    renderClusterMark(cluster),
    styled('cyan', cluster.id),
    `${cluster.size}`.padStart(4),
    clip(formatClusterTitle(cluster), 36),
    standing(cluster),
  ]);
  return renderTable(['', 'id', 'size', 'name or terms', 'situation'], rows).flatMap((line, at) => {
    const example = clusters[at - 1]?.typical[0]?.labels[0];
    return example ? [line, styled('dim', `${' '.repeat(19)}${clip(example, 60)}`)] : [line];
  });
}

export function renderClustering(result: Clustering): Line[] {
  const { segments, held_out, granularity, exact, seed, clusters } = result;
  const aside = held_out ? ` (and ${held_out} held out)` : '';
  return [
    ...renderClusterSource(result),
    `${plural(segments, 'segment')}${aside}, cut into ${granularity}: ${formatClusterCounts(result)}.`,
    ...(exact ? [] : [`At this size the tree is approximate (seed ${seed}).`]),
    '',
    ...renderClusterTable(clusters),
  ];
}

const field = (label: string, text: string | false | null | undefined): Line[] =>
  text ? [[styled('bold', label.padEnd(11)), text]] : [];

export const renderClusterMember = ({ id, similarity, labels, reasons }: ClusterMember): Line[] => [
  ['- ', labels.join(' / '), styled('dim', `  ${id} (${similarity.toFixed(2)})`)],
  ...reasons.map((reason) => styled('dim', `  ${reason}`)),
];

export function renderClusterDetails(cluster: Cluster, members = cluster.typical): Line[] {
  const { name, treatment, summary, adopts, written, terms, nearest, resembles, absent } = cluster;
  return [
    ...field('Name', name && `${name} (${treatment ?? 'no treatment yet'})`),
    ...field('Treatment', !name && treatment),
    ...field('Evidence', summary),
    ...field('Adopts', adopts),
    ...field('Written as', written),
    ...field('Terms', terms.join(', ')),
    ...field('Nearest', nearest && `${nearby(nearest)}, ${nearest.treatment}`),
    ...field('Resembles', resembles && `${resembles.name ?? 'the group'}, ${nearby(resembles)}`),
    ...field('Left out', !!absent && `${absent} excluded, held out or not coded yet`),
    styled('bold', members.length < cluster.size ? 'Typical members' : 'Members'),
    ...members.flatMap(renderClusterMember),
  ];
}

const verbs = {
  create: ['create', 'created'],
  update: ['update', 'updated'],
  adopt: ['add provenance to', 'added provenance to'],
  unchanged: ['no change to', 'no change to'],
} as const;

export function renderTaxonomyChanges(writing: Writing): Line[] {
  const { situations, left_out, pairs, warnings, dry_run } = writing;
  const rows = situations.map((each): Line => {
    const { action, situation, treatment, segments, renamed_from, merged } = each;
    const remarks = [
      plural(segments, 'segment'),
      renamed_from && `renamed from ${renamed_from} with its pairs`,
      merged.length > 0 && `taking in ${merged.join(', ')} with any pairs`,
      each.keeps_edited_body && 'keeping the edited body',
    ].filter(Boolean);
    const place = styled('cyan', treatment ? `${treatment}/${situation}` : situation);
    return [`- ${verbs[action][dry_run ? 0 : 1]} `, place, `: ${remarks.join(', ')}`];
  });
  const none = 'Nothing to write. A group needs a name and a treatment, or a situation to adopt.';
  return [
    renderClusterBasis(writing),
    styled('bold', !rows.length ? none : dry_run ? 'Writing to taxonomy/ would:' : 'In taxonomy/:'),
    ...rows,
    ...(pairs.length ? [`Pairs that followed: ${pairs.join(', ')}`] : []),
    ...(left_out.length ? [styled('bold', 'Left out:')] : []),
    ...left_out.map(({ group, name, reason }) => `- ${group}${name ? ` ${name}` : ''}: ${reason}`),
    ...warnings.map((warning) => [marks.warn, ` ${warning}`]),
  ];
}
