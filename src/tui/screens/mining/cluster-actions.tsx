import { openDataset } from '../../../dataset/dataset.js';
import { treatments, type Treatment } from '../../../dataset/vocabulary.js';
import type { Cluster } from '../../../mining/clustering/clusters.js';
import { toPairSeed, type Bench } from '../../../mining/consolidation/bench.js';
import type { Decision } from '../../../mining/consolidation/decisions.js';
import { writeGroups } from '../../../mining/consolidation/writing.js';
import { InputError } from '../../../platform/errors.js';
import { plural } from '../../../platform/text.js';
import {
  formatClusterTitle,
  renderClusterMark,
  renderTaxonomyChanges,
  toSentence,
} from '../../../views/clusters.js';
import { fit } from '../../../views/layout.js';
import { styled, type Line } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import type { Studio } from '../../studio.js';
import { Page } from '../page.js';
import { pick } from '../picker.js';
import { pairFromSegments } from './to-pair.js';

const meanings: Record<Treatment, string> = {
  avoidance: 'the failure cannot happen here',
  transfer: 'someone or something else deals with it',
  mitigation: 'the user wants the risk reduced, by a stated amount',
  acceptance: 'the user has decided to live with it',
};

const nearness = (similarity: number) => styled('dim', `${similarity.toFixed(2).padStart(5)}  `);

/** What the keys of the consolidation screens do. Each asks what it needs, and then decides. */
export class ClusterActions {
  /** The cluster on which the last decision was made, for the cursor to follow. */
  focus?: string;

  constructor(
    private readonly studio: Studio,
    readonly bench: Bench,
  ) {}

  decide(decision: Decision, focus?: string): void {
    const did = this.bench.decide(decision, this.studio.user);
    this.focus = focus;
    this.studio.tell(toSentence(did));
  }

  undo(): void {
    this.studio.tell(`Undone: ${this.bench.undo().join()}.`);
  }

  recut(by: 1 | -1): void {
    if (this.bench.step(by)) this.studio.redraw();
    else
      this.studio.fail(`The undecided segments cannot be cut any ${by > 0 ? 'finer' : 'coarser'}.`);
  }

  /** The other clusters as choices, those nearest to these segments first. */
  private around(segments: string[], own: string): { value: Cluster; row: Line }[] {
    return this.bench
      .nearestTo(segments)
      .filter(({ cluster }) => cluster.id !== own)
      .map(({ cluster, similarity }) => ({
        value: cluster,
        row: [
          nearness(similarity),
          renderClusterMark(cluster),
          ` ${formatClusterTitle(cluster)} (${cluster.size})`,
        ],
      }));
  }

  async merge(cluster: Cluster): Promise<void> {
    const choices = this.around(cluster.segments, cluster.id);
    if (!choices.length) throw new InputError({ message: 'There is no other cluster.' });
    const into = await pick(
      this.studio,
      'Merge',
      `Merge "${formatClusterTitle(cluster)}" into`,
      choices,
    );
    this.decide({ type: 'merge', into, others: [cluster] }, into.id);
  }

  async move(segment: string, from: Cluster): Promise<void> {
    const to = await pick<Cluster | 'new' | 'undecided'>(
      this.studio,
      'Move',
      `Move ${segment} to`,
      [
        ...this.around([segment], from.id),
        { value: 'new', row: 'A new group' },
        ...(from.state === 'undecided' ? [] : [{ value: 'undecided' as const, row: 'Undecided' }]),
      ],
    );
    this.decide({ type: 'move', segments: [segment], to }, from.id);
  }

  async split({ id }: Cluster): Promise<void> {
    const decision = await this.studio.work('splitting', (job) => this.bench.splitting(id, 2, job));
    if (decision) this.decide(decision, id);
  }

  async rename(of: Cluster): Promise<void> {
    const name = await this.studio.ask('Name of the situation', of.name);
    if (name !== undefined) this.decide({ type: 'rename', of, name }, of.id);
  }

  async summary(of: Cluster): Promise<void> {
    const summary = await this.studio.ask('Which evidence makes the work unnecessary?', of.summary);
    if (summary !== undefined) this.decide({ type: 'summary', of, summary }, of.id);
  }

  async treatment(of: Cluster): Promise<void> {
    const choices = treatments.map((value) => ({
      value,
      row: [value.padEnd(12), styled('dim', meanings[value])],
    }));
    const treatment = await pick(
      this.studio,
      'Treatment',
      `Treatment of "${formatClusterTitle(of)}"`,
      choices,
    );
    this.decide({ type: 'treatment', of, treatment }, of.id);
  }

  async adopt(of: Cluster): Promise<void> {
    const choices = this.bench.space
      .profile(of.segments)
      .situations.map(({ id, name, summary, similarity }) => ({
        value: id,
        row: [nearness(similarity), ...fit(name, 32), styled('dim', ` ${summary}`)],
      }));
    const situation = await pick(
      this.studio,
      'Adopt',
      `"${formatClusterTitle(of)}" shows`,
      choices,
    );
    this.decide({ type: 'adopt', of, situation }, of.id);
  }

  pair(cluster: Cluster, lead?: string): Promise<void> {
    const { segments, situation } = toPairSeed(cluster);
    const ordered = lead ? [lead, ...segments.filter((id) => id !== lead)] : segments;
    return pairFromSegments(this.studio, { segments: ordered, situation });
  }

  /** Shows what would be written, and writes it at a second key. */
  write(): void {
    const { studio, bench } = this;
    const writing = (dryRun: boolean) =>
      writeGroups(bench.dataset, bench.space, { by: studio.user, dryRun });
    const plan = writing(true);
    const due = plan.situations.filter(({ action }) => action !== 'unchanged').length;
    async function confirm(): Promise<void> {
      const done = await studio.work('writing', async (job) => {
        const result = writing(false);
        await bench.reload(openDataset(studio.root), job);
        return result;
      });
      if (!done) return;
      studio.pop();
      const title = `Wrote ${plural(due, 'situation')}`;
      studio.push(<Page title={title} lines={renderTaxonomyChanges(done)} />);
    }
    const bindings = due ? [bind('enter w', 'write', 'write this to taxonomy/', confirm)] : [];
    studio.push(
      <Page title="Write the taxonomy" lines={renderTaxonomyChanges(plan)} bindings={bindings} />,
    );
  }
}
