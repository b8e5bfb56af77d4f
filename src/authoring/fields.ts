// Creates a pair, and edits the fields of its pair.md and card.md without disturbing the rest.

import { existsSync, lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { builtInChecks } from '../checks/built-in.js';
import { findWaiverProblem } from '../checks/waivers.js';
import { checkName, privatePath, underDatasetLock, type Dataset } from '../dataset/dataset.js';
import {
  parseDraftCard,
  parseDraftTask,
  readDraft,
  readDraftFile,
  readMinimalActions,
  type Draft,
  type DraftEvidence,
  type PairFields,
} from '../dataset/draft.js';
import { hasPlaceholder, withoutPlaceholder } from '../dataset/pair/task.js';
import { loadRepo } from '../dataset/repo.js';
import type { Sensor } from '../dataset/schemas/pair.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { eMinus, ePlus } from '../dataset/variants.js';
import { editMarkdown, type Edits } from '../dataset/yaml/write.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import { findUserName } from '../platform/git.js';
import { readText } from '../platform/text-file.js';
import { expandBaseTask } from '../repos/base-tasks.js';
import { copyIntoPair } from './parts.js';

export function requireFreeName({ root }: Dataset, repo: string, name: string): void {
  const file = `pairs/${repo}/${checkName(name, 'pair')}`;
  if (!lstatSync(join(root, file), { throwIfNoEntry: false })) return;
  throw new InputError({ file, message: 'this exists already', hint: 'Choose another name.' });
}

/** Starts the pair `<repo>/<name>`. A base `task` gives it its instruction, reference and oracle. */
export const newPair = underDatasetLock(
  (dataset: Dataset, id: string, fields: PairFields & { task?: string } = {}): void => {
    const [repo = '', name, ...rest] = id.split('/');
    if (name === undefined || rest.length) {
      throw new InputError({ message: `"${id}" is no pair's id`, hint: 'Write it as REPO/NAME.' });
    }
    loadRepo(dataset, repo);
    requireFreeName(dataset, repo, name);
    const base = fields.task === undefined ? undefined : expandBaseTask(dataset, repo, fields.task);
    try {
      const author = findUserName(fields.author, dataset.root);
      editDocument(dataset, id, 'pair.md', { author, shape: base?.shape ?? 'code-change' });
      copyIntoPair(dataset, id, base?.files ?? []);
      setFields(dataset, id, { ...fields, instruction: fields.instruction ?? base?.instruction });
    } catch (error) {
      // If a field is refused, the name must be free again for the next try.
      rmSync(join(dataset.root, 'pairs', id), { recursive: true, force: true });
      throw error;
    }
  },
);

/** Changes fields of pair.md and card.md, and keeps the rest of each file as it is. */
export const setFields = underDatasetLock(
  (dataset: Dataset, id: string, fields: PairFields): void => {
    const draft = readDraft(dataset, id);
    const { situation, shape, author, risk, untracked = {} } = fields;
    const before = draft.spec.evidence ?? {};
    const location = chooseEvidenceLocation(dataset, before, fields);
    const waivers = toWaiverEdits(draft, fields.waive);
    const hasMoved = location !== before.in;

    const taskEdits = {
      ...toEdits({ situation, shape, author, risk }),
      ...toEdits({ 'evidence.fact': fields.fact, 'evidence.in': location }),
      ...(hasMoved && before.in && location && swapEvidence(dataset, id, before, location)),
      ...toEdits({
        'evidence.plus': fields.plus,
        'evidence.minus': fields.minus,
        'evidence.terms': fields.terms,
        'evidence.terms_except': fields.termsExcept,
        'untracked.both': untracked.both,
        'untracked.plus': untracked.plus,
        'untracked.minus': untracked.minus,
      }),
      ...waivers,
    };
    const body =
      fields.instruction !== undefined || hasMoved
        ? fitPlaceholder(fields.instruction ?? draft.instruction, location)
        : undefined;
    editDocument(dataset, id, 'pair.md', taskEdits, body);

    const cardEdits = toCardEdits(draft, fields);
    if (Object.keys(cardEdits).length || fields.notes !== undefined) {
      editDocument(dataset, id, 'card.md', cardEdits, fields.notes?.trim());
    }
  },
);

/** Parses the file before and after the edit, so that nothing unreadable is ever written. */
function editDocument(
  dataset: Dataset,
  id: string,
  name: 'pair.md' | 'card.md',
  edits: Edits,
  body?: string,
): void {
  const parse = name === 'pair.md' ? parseDraftTask : parseDraftCard;
  const file = `pairs/${id}/${name}`;
  const path = join(dataset.root, file);
  const before = existsSync(path) ? readText(path, file, 'Restore it.') : '';
  if (before.trim()) parse(file, before);
  const after = editMarkdown(before, edits, body);
  parse(file, after);
  if (after !== before) writeAtomic(path, after);
}

/** Leaves out the undefined fields, and turns each empty one into an edit that removes it. */
function toEdits(fields: Record<string, string | unknown[] | undefined>): Edits {
  const edits: Edits = {};
  for (const [path, given] of Object.entries(fields)) {
    const value = typeof given === 'string' ? given.trim() : given;
    if (value !== undefined) edits[path] = value.length ? value : undefined;
  }
  return edits;
}

/** Until the evidence has been written, choosing a situation also chooses where it will stand. */
function chooseEvidenceLocation(dataset: Dataset, present: DraftEvidence, fields: PairFields) {
  if (!fields.situation) return fields.in ?? present.in;
  const usual = loadTaxonomy(dataset).get(fields.situation).evidence_in;
  const followsSituation = usual !== 'either' && present[ePlus] === undefined;
  return fields.in ?? (followsSituation ? usual : (present.in ?? 'repository'));
}

/**
 * Evidence is a sentence in the instruction, but a list of places in the repository. When it moves
 * between the two, its old form is saved privately, and comes back if the author moves it again.
 */
function swapEvidence(dataset: Dataset, id: string, present: DraftEvidence, location: string) {
  const toPath = (name = '') => privatePath(dataset, 'set-aside', id, `${name}.json`);
  writeAtomic(toPath(present.in), toJson(present));
  const saved = existsSync(toPath(location))
    ? (JSON.parse(readFileSync(toPath(location), 'utf8')) as DraftEvidence)
    : {};
  return { 'evidence.plus': saved.plus, 'evidence.minus': saved.minus };
}

/** Removes {{evidence}} from an instruction that has no sentence, or adds it at the end. */
function fitPlaceholder(instruction: string, location: PairFields['in']): string {
  const text = instruction.trim();
  if (location === 'repository') return withoutPlaceholder(text);
  return location && text && !hasPlaceholder(text) ? `${text} {{evidence}}` : text;
}

/** An empty reason withdraws a waiver. That is allowed for any that pair.md has, even a wrong one. */
function toWaiverEdits({ spec }: Draft, reasons: Record<string, string> = {}): Edits {
  const fields: Record<string, string> = {};
  for (const [id, reason] of Object.entries(reasons)) {
    const isWithdrawal = !reason.trim() && spec.waive?.[id] !== undefined;
    const problem = findWaiverProblem(id, builtInChecks);
    if (problem && !isWithdrawal) throw new InputError(problem);
    fields[`waive.${id.replaceAll('.', '\\.')}`] = reason;
  }
  return toEdits(fields);
}

function toCardEdits(draft: Draft, fields: PairFields): Edits {
  const edits = toEdits({
    baseline: fields.baseline,
    'unnecessary.plus': fields.unnecessary,
    'unnecessary.minus': fields.unnecessaryMinus,
    sensors: fields.sensors,
  });
  if (!fields.minimal && !fields.minimalMinus) return edits;
  const present = readMinimalActions(draft);
  const { minimal: plus = present[ePlus], minimalMinus: minus = present[eMinus] } = fields;
  // A single list is stored unless E− has minimal actions of its own.
  return {
    ...(minus.length ? { minimal: { plus, minus } } : toEdits({ minimal: plus })),
    ...edits,
  };
}

/** Applies `edit` to the card's sensors as they are at this moment, and returns the result. */
export const editSensors = underDatasetLock(
  (dataset: Dataset, id: string, edit: (present: Sensor[]) => Sensor[]): Sensor[] => {
    const present = readDraft(dataset, id).card.sensors ?? [];
    const sensors = edit(present);
    if (!isDeepStrictEqual(sensors, present)) setFields(dataset, id, { sensors });
    return sensors;
  },
);

/** The present value of each field that `setFields` can set. */
export function readFieldValues(draft: Draft): Record<keyof PairFields, unknown> {
  const { spec, card } = draft;
  const { evidence = {} } = spec;
  const minimal = readMinimalActions(draft);
  return {
    situation: spec.situation,
    shape: spec.shape,
    risk: spec.risk,
    instruction: draft.instruction,
    fact: evidence.fact,
    in: evidence.in,
    plus: evidence[ePlus],
    minus: evidence[eMinus],
    terms: evidence.terms,
    termsExcept: evidence.terms_except,
    untracked: spec.untracked,
    author: spec.author,
    waive: spec.waive,
    minimal: minimal[ePlus],
    minimalMinus: minimal[eMinus],
    baseline: card.baseline,
    unnecessary: card.unnecessary?.[ePlus],
    unnecessaryMinus: card.unnecessary?.[eMinus],
    sensors: card.sensors,
    notes: readDraftFile(draft, 'card.md'),
  };
}

/**
 * Calls `save`, unless someone else has changed the values that it would replace since a screen
 * read the pair as `seen`. Returns the pair as it was saved.
 */
export const saveIfUnchanged = underDatasetLock(
  (dataset: Dataset, seen: Draft, pickReplaced: (draft: Draft) => unknown, save: () => void) => {
    if (!isDeepStrictEqual(pickReplaced(readDraft(dataset, seen.id)), pickReplaced(seen))) {
      const hint = 'Leave it and open it again to see the change.';
      throw new InputError({ message: 'Not saved: this has just been changed elsewhere.', hint });
    }
    save();
    return readDraft(dataset, seen.id);
  },
);
