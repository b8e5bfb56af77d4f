// Lists the facts on which a pair can be built, and makes the whole E− for one of them. A draft of E−
// goes through the same searches as a pair does, and is repaired or dropped if they find anything.
import { posix } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { findQuoteLine, withoutCommentMarks } from '../../dataset/pair/task.js';
import type { Place } from '../../dataset/schemas/pair.js';
import { union } from '../../platform/collections.js';
import { isUnder } from '../../platform/paths.js';
import { quoteWord } from '../../platform/text.js';
import { toEditCommand } from '../edit-commands.js';
import { createProject, type Project } from '../project.js';
import { contrastProjects } from './contrast.js';
import { erase } from './erase.js';
import type { Evidence, Finder, Removal, StagingOptions, Texts } from './finder.js';
import { ciFinder } from './finders/ci.js';
import {
  heldLockFinder,
  knownArgumentFinder,
  staticTypeFinder,
  validatorFinder,
} from './finders/private-functions.js';
import {
  columnFinder,
  libraryFinder,
  manifestFinder,
  supervisorFinder,
} from './finders/settings.js';
import {
  generatedFinder,
  recordFinder,
  reviewFinder,
  shortLivedFinder,
  soleWriterFinder,
} from './finders/statements.js';
import { localMoveFinder, trackedFinder } from './finders/tracked-files.js';
import { floorFinder } from './finders/version-floors.js';
import { topics } from './kinds.js';
import { searchForFact } from './residue.js';
import { findUnrelatedEdits } from './unrelated-edits.js';

export type { Evidence, StagingOptions } from './finder.js';

const finders: readonly Finder[] = [
  floorFinder,
  knownArgumentFinder,
  staticTypeFinder,
  columnFinder,
  heldLockFinder,
  generatedFinder,
  soleWriterFinder,
  shortLivedFinder,
  localMoveFinder,
  ciFinder,
  trackedFinder,
  reviewFinder,
  validatorFinder,
  libraryFinder,
  supervisorFinder,
  manifestFinder,
  recordFinder,
];

/**
 * Lists the facts that a project states and that a pair can rest on. `paths` are the files or
 * folders that a task names, which then stand in for the project's tracked data.
 */
export async function findEvidence(
  project: Project,
  { paths, ...wanted }: { situation?: string; kind?: string; paths?: string[] } = {},
): Promise<Evidence[]> {
  const found: Evidence[] = [];
  for (const finder of finders) {
    const { kind, situation } = finder;
    if ((wanted.kind ?? kind) !== kind || (wanted.situation ?? situation) !== situation) continue;
    for (const candidate of await finder.find(project, paths)) {
      const { subject, fact, places, covers = [], values = {} } = candidate;
      found.push({ id: `${kind}/${subject}`, kind, situation, fact, places, covers, values });
    }
  }
  return found;
}

export const evidenceKinds = finders.map(({ kind }) => kind);

/** A file in which the variants differ. With no `after`, E− deletes it. */
export interface EvidenceEdit {
  path: string;
  before?: string;
  after?: string;
}

export interface StagedEvidence {
  /** These two are the fields of pair.md. */
  evidence: { fact: string; in: 'repository'; plus: Place[]; minus?: Place[] };
  untracked?: Removal['untracked'];
  edits: EvidenceEdit[];
  /** The lines of fixtures/minus.sh, which make the edits and leave no empty folder. */
  commands: string[];
  values: Record<string, string>;
}

/** Makes the E− of a fact. It returns undefined if the project allows none that is sound. */
export async function stageEvidence(
  project: Project,
  evidence: Evidence,
  options: StagingOptions = {},
): Promise<StagedEvidence | undefined> {
  const { id, kind, covers } = evidence;
  const paths = covers.map(({ path }) => path);
  const candidates = await finders.find((finder) => finder.kind === kind)?.find(project, paths);
  const candidate = candidates?.find(({ subject }) => `${kind}/${subject}` === id);
  const taskPaths = options.file ? [...paths, options.file] : paths;
  for (const removal of (await candidate?.remove(options)) ?? []) {
    const staged = await completeRemoval(project, evidence, removal, taskPaths);
    if (staged) return staged;
  }
  return undefined;
}

/** Erasing a sentence can leave a reference to it, so the search is repeated. */
const maxRepairs = 3;

async function completeRemoval(
  project: Project,
  { situation, fact, values }: Evidence,
  removal: Removal,
  taskPaths: string[],
): Promise<StagedEvidence | undefined> {
  const { untracked } = removal;
  const before = applyRemoval(project, new Map(), untracked?.both);
  const texts = new Map(removal.texts);
  for (let round = 0; round <= maxRepairs; round++) {
    const after = applyRemoval(before, texts, untracked?.minus);
    const edits = [...texts]
      .map(([path, text]) => ({ path, before: project.texts.get(path), after: text }))
      .filter((edit) => edit.after === undefined || edit.before !== edit.after);
    const { plus, minus } = listPlaces(removal, edits, topics[situation]?.words);
    const claim = { situation, fact, terms: [], places: plus, reversals: minus };
    const changed = edits.map(({ path }) => path);
    const contrast = await contrastProjects(claim, before, after, changed);
    const left = searchForFact(contrast, { statements: [fact], instruction: '', taskPaths })
      .matches.filter(({ isWeak }) => !isWeak)
      .map(({ path, line, text, reason }) => ({ path, line, quote: text, reason }));
    if (left.some(({ line, reason }) => !line || reason.startsWith('still makes'))) break;
    for (const [path, text] of erase(after, left)) texts.set(path, text);
    if (left.length) continue;

    const isDeclared = (path: string) => [...plus, ...minus].some((place) => place.path === path);
    if (!plus.length || !changed.every(isDeclared) || findUnrelatedEdits(contrast).length) break;
    if (!edits.length && !untracked?.minus) break;
    for (const path of changed)
      if ((await parses(before, path)) && !(await parses(after, path))) return undefined;
    return {
      evidence: { fact, in: 'repository', plus, ...(minus.length > 0 && { minus }) },
      ...(untracked && { untracked }),
      edits,
      commands: (round === 0 ? removal.commands : undefined) ?? listCommands(after, edits),
      values: { ...values, ...removal.values },
    };
  }
  return undefined;
}

function listCommands({ paths }: Project, edits: EvidenceEdit[]): string[] {
  const emptied = union(edits.map(({ path }) => posix.dirname(path))).filter(
    (folder) => folder !== '.' && !paths.some((path) => isUnder(folder, path)),
  );
  return [
    ...edits.map(({ path, before, after }) => toEditCommand(path, before, after)),
    ...emptied
      .filter((folder) => !emptied.some((other) => other !== folder && isUnder(folder, other)))
      .map((folder) => `rmdir -p --ignore-fail-on-non-empty -- ${quoteWord(folder)}`),
  ];
}

function applyRemoval(project: Project, texts: Texts, untracked: string[] = []): Project {
  const isKept = (path: string) => !texts.has(path) || texts.get(path) !== undefined;
  if (!texts.size && !untracked.length) return project;
  return createProject(
    [...project.texts]
      .filter(([path]) => isKept(path))
      .map(([path, text]) => [path, texts.get(path) ?? text]),
    {
      paths: project.paths.filter(isKept),
      tracked: [...project.tracked].filter(
        (path) => isKept(path) && !untracked.some((root) => isUnder(root, path)),
      ),
    },
  );
}

async function parses(project: Project, path: string): Promise<boolean> {
  const text = project.texts.get(path);
  if (text === undefined) return true;
  if (/^\.(json|ya?ml)$/.test(posix.extname(path))) {
    // YAML allows a comma before a closing bracket, and JSON does not.
    if (path.endsWith('.json') && /,\s*\n\s*[\]}]/.test(text)) return false;
    return parseAllDocuments(text).every(({ errors }) => !errors.length);
  }
  return !(await project.parse(path))?.hasErrors;
}

/** Adds a place for each edited file that the removal does not name itself. */
function listPlaces(removal: Removal, edits: EvidenceEdit[], topic?: RegExp) {
  const [plus, minus] = [[...(removal.plus ?? [])], [...(removal.minus ?? [])]];
  for (const { path, before = '', after } of edits) {
    if ([...plus, ...minus].some((place) => place.path === path)) continue;
    if (after === undefined) {
      plus.push({ path });
      continue;
    }
    const removed = chooseQuote(before, after, topic);
    const quote = removed ?? chooseQuote(after, before, topic);
    if (quote) (removed ? plus : minus).push({ path, quote });
  }
  return { plus, minus };
}

/** Finds a short run of words that `own` has and `other` lacks, if possible one about the topic. */
function chooseQuote(own: string, other: string, topic?: RegExp): string | undefined {
  const [lines, otherLines] = [own.split('\n'), other.split('\n')];
  const kept = new Set(otherLines);
  const first = lines.findIndex((line, index) => line !== otherLines[index]);
  // A line that stands twice in a file is told apart by the lines above it.
  const passages = [
    ...lines.filter((line) => !kept.has(line)).slice(0, 20),
    lines.slice(Math.max(0, first - 3), first + 1).join('\n'),
  ].map(withoutCommentMarks);
  const links = passages.flatMap((text) => text.match(/\bhttp[^\s)>"]+/g) ?? []);
  const runs = [3, 5, 9].flatMap((count) =>
    passages
      .map((text) => text.trim().split(/\s+/))
      .flatMap((words) => words.map((_, index) => words.slice(index, index + count).join(' '))),
  );
  const plain = withoutCommentMarks(other);
  const isOwn = (run: string) =>
    /\w.*\w/.test(run) &&
    run.length <= 160 &&
    !findQuoteLine(other, run) &&
    !findQuoteLine(plain, run);
  const all = [...links, ...runs];
  return all.find((run) => topic?.test(run) && isOwn(run)) ?? all.find(isOwn);
}
