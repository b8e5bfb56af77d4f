import { existsSync, lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { checkName, privatePath, underDatasetLock, type Dataset } from '../dataset/dataset.js';
import { readDraft, readDraftFile, type Draft, type DraftEvidence } from '../dataset/draft.js';
import { hasPlaceholder, withoutPlaceholder } from '../dataset/pair/task.js';
import { loadRepo } from '../dataset/repo.js';
import type { PairSpec, Place, Sensor } from '../dataset/schemas/pair.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { waivableChecks, type CheckId } from '../dataset/vocabulary.js';
import type { Edits } from '../dataset/yaml/write.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import { baseTaskFiles } from '../repos/base-tasks.js';
import { whoAmI } from './identity.js';
import { copyIntoPair, editCard, editTask } from './parts.js';

/**
 * A sentence means nothing as a list of places, nor the other way round. So when the evidence moves,
 * what it was is set aside, and what it last was in its new place comes back.
 */
export function swapEvidence(dataset: Dataset, id: string, was: DraftEvidence, to: string): Edits {
  const path = (where = '') => privatePath(dataset, 'set-aside', id, `${where}.json`);
  writeAtomic(path(was.in), toJson(was));
  const back = existsSync(path(to))
    ? (JSON.parse(readFileSync(path(to), 'utf8')) as DraftEvidence)
    : {};
  return { 'evidence.plus': back.plus, 'evidence.minus': back.minus };
}

/** What an author can set. A field that is left out stays, and an empty one is removed. */
export interface PairFields {
  situation?: string;
  shape?: PairSpec['shape'];
  risk?: string;
  instruction?: string;
  fact?: string;
  in?: 'instruction' | 'repository';
  plus?: string | Place[];
  minus?: string | Place[];
  terms?: string[];
  termsExcept?: string[];
  untracked?: PairSpec['untracked'];
  author?: string;
  waive?: Record<string, string>;
  minimal?: string[];
  minimalMinus?: string[];
  baseline?: string[];
  unnecessary?: string[];
  unnecessaryMinus?: string[];
  sensors?: Sensor[];
  /** The body of card.md. */
  notes?: string;
}

const given = (fields: Record<string, string | unknown[] | undefined>): Edits =>
  Object.fromEntries(
    Object.entries(fields).flatMap(([path, value]) => {
      const tidy = typeof value === 'string' ? value.trim() : value;
      return tidy === undefined ? [] : [[path, tidy.length ? tidy : undefined]];
    }),
  );

/** The sentence goes last unless the author has given it a place. */
function bodyFor(instruction: string, where: PairFields['in']): string {
  const text = instruction.trim();
  if (where === 'repository') return withoutPlaceholder(text);
  return where && text && !hasPlaceholder(text) ? `${text} {{evidence}}` : text;
}

function waivers(waive: Record<string, string> = {}): Record<string, string> {
  const refused = Object.keys(waive).find((id) => !waivableChecks.includes(id as CheckId));
  if (refused) {
    throw new InputError({
      message: `${refused} cannot be waived`,
      hint: `These can: ${waivableChecks.join(', ')}.`,
    });
  }
  return Object.fromEntries(Object.entries(waive).map(([id, reason]) => [`waive.${id}`, reason]));
}

export function readMinimalActions({ card: { minimal = [] } }: Pick<Draft, 'card'>) {
  return Array.isArray(minimal)
    ? { plus: minimal, minus: [] }
    : { plus: [], minus: [], ...(minimal as object) };
}

function cardEdits(draft: Draft, fields: PairFields): Edits {
  const { minimal, minimalMinus, baseline, unnecessary, unnecessaryMinus, sensors } = fields;
  const now = readMinimalActions(draft);
  const [plus, minus] = [minimal ?? now.plus, minimalMinus ?? now.minus];
  return {
    ...((minimal ?? minimalMinus) && {
      minimal: minus.length ? { plus, minus } : plus.length ? plus : undefined,
    }),
    ...given({
      baseline,
      'unnecessary.plus': unnecessary,
      'unnecessary.minus': unnecessaryMinus,
      sensors,
    }),
  };
}

/** Changes fields of pair.md and card.md, and keeps the rest of each file as it is. */
export const setFields = underDatasetLock(
  (dataset: Dataset, id: string, fields: PairFields): void => {
    const draft = readDraft(dataset, id);
    const { situation, shape, risk, author, fact, plus, minus, terms, untracked = {} } = fields;
    const usual = situation ? loadTaxonomy(dataset).get(situation).evidence_in : 'either';
    const was = draft.spec.evidence;
    const follows = usual !== 'either' && was?.plus === undefined;
    const where =
      fields.in ?? (follows ? usual : (was?.in ?? (situation ? 'repository' : undefined)));

    const edits = {
      ...given({ situation, shape, author, risk, 'evidence.fact': fact, 'evidence.in': where }),
      ...(was?.in && where && where !== was.in && swapEvidence(dataset, id, was, where)),
      ...given({
        'evidence.plus': plus,
        'evidence.minus': minus,
        'evidence.terms': terms,
        'evidence.terms_except': fields.termsExcept,
        'untracked.both': untracked.both,
        'untracked.plus': untracked.plus,
        'untracked.minus': untracked.minus,
        ...waivers(fields.waive),
      }),
    };
    const moved = fields.instruction !== undefined || where !== was?.in;
    editTask(
      dataset,
      id,
      edits,
      moved ? bodyFor(fields.instruction ?? draft.instruction, where) : undefined,
    );
    const onCard = cardEdits(draft, fields);
    const notes = fields.notes?.trim();
    if (Object.keys(onCard).length || notes !== undefined) editCard(dataset, id, onCard, notes);
  },
);

/** Changes the card's sensors as they are at this moment, and gives the result. */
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
  const { situation, shape, risk, untracked, author, waive, evidence = {} } = draft.spec;
  const { fact, plus, minus, terms } = evidence;
  const { baseline, unnecessary, sensors } = draft.card;
  return {
    ...{ situation, shape, risk, untracked, author, waive, fact, plus, minus, terms },
    ...{ baseline, sensors, in: evidence.in, termsExcept: evidence.terms_except },
    instruction: draft.instruction,
    minimal: readMinimalActions(draft).plus,
    minimalMinus: readMinimalActions(draft).minus,
    unnecessary: unnecessary?.plus,
    unnecessaryMinus: unnecessary?.minus,
    notes: readDraftFile(draft, 'card.md'),
  };
}

/**
 * Saves what a screen has edited, unless the values that this replaces have changed since the screen
 * read `seen`. Gives the pair as it was saved.
 */
export const saveIfUnchanged = underDatasetLock(
  (dataset: Dataset, seen: Draft, replaced: (draft: Draft) => unknown, save: () => void): Draft => {
    if (!isDeepStrictEqual(replaced(readDraft(dataset, seen.id)), replaced(seen))) {
      const hint = 'Leave it and open it again to see the change.';
      throw new InputError({ message: 'Not saved: this has just been changed elsewhere.', hint });
    }
    save();
    return readDraft(dataset, seen.id);
  },
);

export function checkFreeName({ root }: Dataset, repo: string, name: string): void {
  const file = `pairs/${repo}/${checkName(name, 'pair')}`;
  if (!lstatSync(join(root, file), { throwIfNoEntry: false })) return;
  throw new InputError({ file, message: 'this exists already', hint: 'Choose another name.' });
}

/** Starts the pair `<repo>/<name>`. An imported `task` fills in its instruction, reference and oracle. */
export const newPair = underDatasetLock(
  (dataset: Dataset, id: string, fields: PairFields & { task?: string } = {}): void => {
    const [repo = '', name, ...more] = id.split('/');
    if (name === undefined || more.length) {
      throw new InputError({ message: `"${id}" is no pair's id`, hint: 'Write it as REPO/NAME.' });
    }
    loadRepo(dataset, repo);
    checkFreeName(dataset, repo, name);
    const base = fields.task === undefined ? undefined : baseTaskFiles(dataset, repo, fields.task);
    try {
      editTask(dataset, id, { author: whoAmI(fields.author, dataset.root), shape: 'code-change' });
      copyIntoPair(dataset, id, base?.files ?? []);
      setFields(dataset, id, { ...fields, instruction: fields.instruction ?? base?.instruction });
    } catch (error) {
      // A refused field must leave the name free for the next try.
      rmSync(join(dataset.root, 'pairs', id), { recursive: true, force: true });
      throw error;
    }
  },
);
