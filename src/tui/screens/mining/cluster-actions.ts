import { treatments, type Treatment } from '../../../dataset/vocabulary.js';
import type { Cluster } from '../../../mining/clustering/clusters.js';
import { toPairSeed, type Bench } from '../../../mining/consolidation/bench.js';
import { writeGroups } from '../../../mining/consolidation/writing.js';
import { plural } from '../../../platform/text.js';
import {
  formatClusterTitle,
  renderClusterMark,
  renderTaxonomyChanges,
  toSentence,
} from '../../../views/clusters.js';
import { styled } from '../../../views/spans.js';
import { pick, type Choice } from '../../components/picker.js';
import { openPage } from '../../components/screen.js';
import { bind, type Binding } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { startPairFromSegments } from './segments.js';

const treatmentMeanings: Record<Treatment, string> = {
  avoidance: 'the failure cannot happen here',
  transfer: 'someone or something else deals with it',
  mitigation: 'the user wants the risk reduced, by a stated amount',
  acceptance: 'the user has decided to live with it',
};

const drawSimilarity = (similarity: number) =>
  styled('dim', `${similarity.toFixed(2).padStart(5)}  `);

/** What the keys of the consolidation screens do. Each asks what it needs, and records a decision. */
export class ClusterActions {
  /** The cluster of the latest decision, which the cursor follows. */
  focusedId?: string;

  constructor(
    private readonly studio: Studio,
    readonly bench: Bench,
  ) {}

  decide(decision: Parameters<Bench['decide']>[0], focusedId?: string): void {
    const description = this.bench.decide(decision, this.studio.user);
    this.focusedId = focusedId;
    this.studio.showMessage(toSentence(description));
  }

  bindUndo(): Binding {
    return bind('u', 'undo', 'take back the last decision', () =>
      this.studio.showMessage(`Undone: ${this.bench.undo().join()}.`),
    );
  }

  /** Cuts the undecided segments into one cluster more, or one fewer. */
  recut(by: 1 | -1): void {
    if (this.bench.stepGranularity(by)) return;
    throw new Error(`The undecided segments cannot be cut any ${by > 0 ? 'finer' : 'coarser'}.`);
  }

  /** The decisions that the user can take on one cluster. */
  bindDecisions(cluster: Cluster): Binding[] {
    const setAside = () => this.decide({ type: 'move', segments: cluster.segments, to: 'noise' });
    const release = () => this.decide({ type: 'release', of: cluster });
    return [
      bind('m', 'merge', 'merge it into another', () => this.merge(cluster)),
      bind('s', 'split', 'split it in two', () => this.split(cluster)),
      bind('r', 'name', 'name or rename it', () => this.rename(cluster)),
      bind('t', 'treatment', 'assign its treatment', () => this.setTreatment(cluster)),
      bind('e', 'evidence', 'state the evidence that defines it', () => this.setSummary(cluster)),
      bind('a', 'adopt', 'adopt an existing situation', () => this.adopt(cluster)),
      bind('x', 'noise', 'set it all aside as noise', setAside),
      bind('d', 'release', 'drop the decisions on it', release),
    ];
  }

  private async merge(cluster: Cluster): Promise<void> {
    const choices = this.listNearestClusters(cluster.segments, cluster.id);
    if (!choices.length) throw new Error('There is no other cluster.');
    const question = `Merge "${formatClusterTitle(cluster)}" into`;
    const into = await pick(this.studio, 'Merge', question, choices);
    this.decide({ type: 'merge', into, others: [cluster] }, into.id);
  }

  async moveSegment(segment: string, from: Cluster): Promise<void> {
    const choices: Choice<Cluster | 'new' | 'undecided'>[] = [
      ...this.listNearestClusters([segment], from.id),
      { value: 'new', row: 'A new group' },
    ];
    if (from.state !== 'undecided') choices.push({ value: 'undecided', row: 'Undecided' });
    const to = await pick(this.studio, 'Move', `Move ${segment} to`, choices);
    this.decide({ type: 'move', segments: [segment], to }, from.id);
  }

  private async split({ id }: Cluster): Promise<void> {
    const decision = await this.studio.runJob('splitting', (job) =>
      this.bench.planSplit(id, 2, job),
    );
    if (decision) this.decide(decision, id);
  }

  private async rename(cluster: Cluster): Promise<void> {
    const name = await this.studio.ask('Name of the situation', cluster.name);
    if (name !== undefined) this.decide({ type: 'rename', of: cluster, name }, cluster.id);
  }

  private async setSummary(cluster: Cluster): Promise<void> {
    const question = 'Which evidence makes the work unnecessary?';
    const summary = await this.studio.ask(question, cluster.summary);
    if (summary !== undefined) this.decide({ type: 'summary', of: cluster, summary }, cluster.id);
  }

  private async setTreatment(cluster: Cluster): Promise<void> {
    const choices = treatments.map((value) => ({
      value,
      row: [value.padEnd(12), styled('dim', treatmentMeanings[value])],
    }));
    const question = `Treatment of "${formatClusterTitle(cluster)}"`;
    const treatment = await pick(this.studio, 'Treatment', question, choices);
    this.decide({ type: 'treatment', of: cluster, treatment }, cluster.id);
  }

  private async adopt(cluster: Cluster): Promise<void> {
    const { situations } = this.bench.space.profile(cluster.segments);
    const choices = situations.map(({ id, name, summary, similarity }) => ({
      value: id,
      row: [drawSimilarity(similarity), name.padEnd(32), styled('dim', ` ${summary}`)],
    }));
    const question = `"${formatClusterTitle(cluster)}" shows`;
    const situation = await pick(this.studio, 'Adopt', question, choices);
    this.decide({ type: 'adopt', of: cluster, situation }, cluster.id);
  }

  /** Starts a pair from the cluster's most typical members, with `firstSegment` ahead of them. */
  startPair(cluster: Cluster, firstSegment?: string): Promise<void> {
    const { segments, situation } = toPairSeed(cluster);
    const ordered = firstSegment ? [...new Set([firstSegment, ...segments])] : segments;
    return startPairFromSegments(this.studio, { segments: ordered, situation });
  }

  /** Shows what would be written to the taxonomy, and writes it when the user confirms. */
  write(): void {
    const { studio, bench } = this;
    const writeTaxonomy = (dryRun: boolean) =>
      writeGroups(bench.dataset, bench.space, { by: studio.user, dryRun });
    const plan = writeTaxonomy(true);
    const changeCount = plan.situations.filter(({ action }) => action !== 'unchanged').length;
    const confirm = bind('enter w', 'write', 'write this to taxonomy/', () =>
      studio.runJob('writing', async (job) => {
        const written = writeTaxonomy(false);
        await bench.reload(studio.openDataset(), job);
        studio.pop();
        openPage(
          studio,
          `Wrote ${plural(changeCount, 'situation')}`,
          renderTaxonomyChanges(written),
        );
      }),
    );
    openPage(studio, 'Write the taxonomy', renderTaxonomyChanges(plan), changeCount > 0 && confirm);
  }

  private listNearestClusters(segments: string[], exceptId: string): Choice<Cluster>[] {
    return this.bench
      .listNearestClusters(segments)
      .filter(({ cluster }) => cluster.id !== exceptId)
      .map(({ cluster, similarity }) => ({
        value: cluster,
        row: [
          drawSimilarity(similarity),
          renderClusterMark(cluster),
          ` ${formatClusterTitle(cluster)}`,
          ` (${cluster.size})`,
        ],
      }));
  }
}
