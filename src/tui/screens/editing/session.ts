import { placesIn, readDraft } from '../../../authoring/editing/draft.js';
import { isFixture } from '../../../authoring/editing/parts.js';
import { checkpoint } from '../../../authoring/editing/quick-edits.js';
import { setFields } from '../../../authoring/editing/set-fields.js';
import { capture, type WorkingCopy } from '../../../authoring/editing/working-copy.js';
import type { Dataset } from '../../../dataset/dataset.js';
import type { Place } from '../../../dataset/schemas/pair.js';
import { bind, type Binding } from '../../bindings.js';
import type { Studio } from '../../studio.js';

const partNames: Record<string, string> = {
  setup: 'both variants',
  plus: 'E+ only',
  minus: 'E− only',
};

/** Edits to one working copy from any of its screens. Each is captured at once, and can be undone. */
export class EditSession {
  /** Until the first edit replaces the saved patch. */
  conflicts: string[];
  private readonly undos: (() => Promise<unknown>)[] = [];

  constructor(
    private readonly studio: Studio,
    readonly dataset: Dataset,
    readonly copy: WorkingCopy,
  ) {
    this.conflicts = copy.conflicts;
  }

  get title(): string {
    return `${this.copy.id}: ${partNames[this.copy.part] ?? this.copy.part}`;
  }

  async change(edit: () => unknown): Promise<void> {
    await this.studio.work('saving', async () => {
      const undo = await checkpoint(this.copy);
      await edit();
      this.undos.push(undo);
      await this.capture();
    });
  }

  /** Lends the terminal to an editor or a shell, and captures what was done there. */
  outside(run: () => void): Promise<void> {
    return this.change(() => this.studio.suspend(run));
  }

  undoKey(): Binding {
    return bind('u', this.undos.length ? 'undo' : '', 'undo the last edit', () =>
      this.studio.work('undoing', async () => {
        await this.undos.pop()?.();
        await this.capture();
      }),
    );
  }

  /** Names a place as where the fact stands in E+, for when the edits do not imply it. */
  markKey(place: Place | undefined): Binding[] {
    const { id, part } = this.copy;
    if (!place || !isFixture(part)) return [];
    const mark = () => {
      const draft = readDraft(this.dataset, id);
      if (draft.spec.evidence?.in !== 'repository')
        throw new Error("This pair's evidence is in its instruction.");
      const others = placesIn(draft, 'plus').filter(
        ({ path, quote }) => path !== place.path || (quote && quote !== place.quote),
      );
      setFields(this.dataset, id, { plus: [...others, place] });
      this.studio.tell(`Marked as the evidence in E+: ${place.quote ?? place.path}`);
    };
    return [bind('m', '', 'mark this as where the fact stands in E+', mark)];
  }

  async capture(): Promise<void> {
    const { changed } = await capture(this.dataset, this.copy.id, this.copy.part);
    if (changed) this.conflicts = [];
  }
}
