import { setFields } from '../../../authoring/fields.js';
import { isFixture, type Part } from '../../../authoring/parts.js';
import {
  deletePath,
  openEditor,
  resolveInCopy,
  restoreCheckpoint,
  saveCheckpoint,
} from '../../../authoring/working-copy/edit-files.js';
import { capture, type WorkingCopy } from '../../../authoring/working-copy/working-copy.js';
import { withDatasetLock, type Dataset } from '../../../dataset/dataset.js';
import { listPlaces, readDraft } from '../../../dataset/draft.js';
import type { Place } from '../../../dataset/schemas/pair.js';
import { ePlus, variantLabel, variantNames } from '../../../dataset/variants.js';
import { bind, type Binding, type Keys } from '../../keys.js';
import type { Studio } from '../../studio.js';

function describePart(part: Part): string {
  if (part === 'setup') return 'both variants';
  const variant = variantNames.find((name) => name === part);
  return variant ? `${variantLabel(variant)} only` : part;
}

/** The edits to one working copy, from any of its screens. Each is saved at once, and can be undone. */
export class EditSession {
  /** The hunks of the saved patch that no longer apply. The first edit replaces that patch. */
  conflicts: string[];
  /** The checkpoints from before each edit. */
  private undoStack: string[] = [];

  constructor(
    private readonly studio: Studio,
    readonly dataset: Dataset,
    readonly copy: WorkingCopy,
    /** The checkpoint of the files as the screens show them. */
    private shownCheckpoint: string,
  ) {
    this.conflicts = copy.conflicts;
  }

  get title(): string {
    return `${this.copy.id}: ${describePart(this.copy.part)}`;
  }

  edit(change: () => unknown): Promise<void> {
    return this.changeShownFiles('saving', async () => {
      await change();
      this.undoStack.push(this.shownCheckpoint);
    });
  }

  delete(path: string): Promise<void> {
    return this.edit(() => deletePath(this.copy, path));
  }

  openInEditor(path: string, line?: number): Promise<void> {
    return this.editOutside(() =>
      openEditor(this.copy.folder, resolveInCopy(this.copy, path), line),
    );
  }

  /** Lends the terminal to an editor or a shell, and saves what the user did there. */
  editOutside(run: () => void): Promise<void> {
    return this.studio.runJob('saving', async () => {
      const before = await saveCheckpoint(this.copy);
      // No lock is held meanwhile, since the user may run `paranoia pair capture` in that shell.
      this.studio.suspend(run);
      if (before !== this.shownCheckpoint) this.undoStack = [];
      this.undoStack.push(before);
      await this.save(async () => {
        this.shownCheckpoint = await saveCheckpoint(this.copy);
      });
    });
  }

  /** Runs `edit`, if given, and then writes the working copy's changes to the pair's patch. */
  async save(edit?: () => unknown): Promise<void> {
    const { changed, unrelated } = await capture(this.dataset, this.copy.id, this.copy.part, {
      edit,
    });
    if (changed) this.conflicts = [];
    if (changed && unrelated[0])
      this.studio.showMessage(`Not evidence for the fact: ${unrelated.join('; ')}`);
  }

  bindUndo(): Binding {
    return bind('u', this.undoStack.length ? 'undo' : '', 'undo the last edit', () =>
      this.changeShownFiles('undoing', async () => {
        const before = this.undoStack.pop();
        if (before) await restoreCheckpoint(this.copy, before);
      }),
    );
  }

  /** Binds the key that names a place as the evidence in E+, for when the edits do not imply it. */
  bindMarkEvidence(place: Place): Keys {
    const { id, part } = this.copy;
    const mark = () => {
      const draft = readDraft(this.dataset, id);
      if (draft.spec.evidence?.in !== 'repository')
        throw new Error("This pair's evidence is in its instruction.");
      const others = listPlaces(draft, ePlus).filter(
        ({ path, quote }) => path !== place.path || (quote && quote !== place.quote),
      );
      setFields(this.dataset, id, { [ePlus]: [...others, place] });
      this.studio.showMessage(`Marked as the evidence in E+: ${place.quote ?? place.path}`);
    };
    return (
      isFixture(part) &&
      bind('m', '', 'mark this as where the fact stands in E+', () =>
        withDatasetLock(this.dataset, mark),
      )
    );
  }

  /** Refuses the change if a command has altered the files, since line numbers and undos would be wrong. */
  private changeShownFiles(step: string, change: () => Promise<void>): Promise<void> {
    const changeIfUnaltered = async () => {
      const current = await saveCheckpoint(this.copy);
      if (current !== this.shownCheckpoint) {
        this.shownCheckpoint = current;
        this.undoStack = [];
        throw new Error('Not done: these files have been changed elsewhere. They are shown again.');
      }
      await change();
      this.shownCheckpoint = await saveCheckpoint(this.copy);
    };
    return this.studio.runJob(step, () => this.save(changeIfUnaltered));
  }
}
