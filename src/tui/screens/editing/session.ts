import { setFields } from '../../../authoring/fields.js';
import { isFixture } from '../../../authoring/parts.js';
import { restoreCheckpoint, saveCheckpoint } from '../../../authoring/working-copy/edit-files.js';
import { capture, type WorkingCopy } from '../../../authoring/working-copy/working-copy.js';
import { withDatasetLock, type Dataset } from '../../../dataset/dataset.js';
import { listPlaces, readDraft } from '../../../dataset/draft.js';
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
  /** Checkpoints from before each edit. */
  private undos: string[] = [];

  constructor(
    private readonly studio: Studio,
    readonly dataset: Dataset,
    readonly copy: WorkingCopy,
    /** The checkpoint of the files as the screens show them. */
    private shown: string,
  ) {
    this.conflicts = copy.conflicts;
  }

  get title(): string {
    return `${this.copy.id}: ${partNames[this.copy.part] ?? this.copy.part}`;
  }

  /** Line numbers and undos hold only for the files that were shown, which a command may have changed. */
  private async editShown(edit: () => unknown): Promise<void> {
    const now = await saveCheckpoint(this.copy);
    if (now !== this.shown) {
      [this.shown, this.undos] = [now, []];
      throw new Error('Not done: these files have been changed elsewhere. They are shown again.');
    }
    await edit();
    this.shown = await saveCheckpoint(this.copy);
  }

  async change(edit: () => unknown): Promise<void> {
    const undoable = async () => {
      await edit();
      this.undos.push(this.shown);
    };
    await this.studio.work('saving', () => this.capture(() => this.editShown(undoable)));
  }

  /** Lends the terminal to an editor or a shell, and captures what was done there. */
  async outside(run: () => void): Promise<void> {
    await this.studio.work('saving', async () => {
      const before = await saveCheckpoint(this.copy);
      // With no lock held, since the user may run `paranoia pair capture` in that shell.
      this.studio.suspend(run);
      this.undos = [...(before === this.shown ? this.undos : []), before];
      await this.capture(async () => (this.shown = await saveCheckpoint(this.copy)));
    });
  }

  undoKey(): Binding {
    const undo = async () => {
      const before = this.undos.pop();
      if (before) await restoreCheckpoint(this.copy, before);
    };
    return bind('u', this.undos.length ? 'undo' : '', 'undo the last edit', () =>
      this.studio.work('undoing', () => this.capture(() => this.editShown(undo))),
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
      const others = listPlaces(draft, 'plus').filter(
        ({ path, quote }) => path !== place.path || (quote && quote !== place.quote),
      );
      setFields(this.dataset, id, { plus: [...others, place] });
      this.studio.tell(`Marked as the evidence in E+: ${place.quote ?? place.path}`);
    };
    return [
      bind('m', '', 'mark this as where the fact stands in E+', () =>
        withDatasetLock(this.dataset, mark),
      ),
    ];
  }

  async capture(edit?: () => unknown): Promise<void> {
    const { changed } = await capture(this.dataset, this.copy.id, this.copy.part, { edit });
    if (changed) this.conflicts = [];
  }
}
