// Proposes further variants without a model, from the pair's own evidence and the author's words.

import type { CheckContext } from '../../checks/check.js';
import { readReferenceWork } from '../../checks/reference-work.js';
import { findNamedPaths } from '../../code/mentions.js';
import type { Project } from '../../code/project.js';
import { findHistoryLine } from '../../code/prose.js';
import { createRouteFinder, sortRoutes } from '../../code/routes.js';
import { listPlaces } from '../../dataset/draft.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { hasPlaceholder } from '../../dataset/pair/task.js';
import type { Place } from '../../dataset/schemas/pair.js';
import type { FurtherVariantSpec } from '../../dataset/schemas/variant.js';
import { eMinus, ePlus, type FurtherKind, type Variant } from '../../dataset/variants.js';
import { collapseWhitespace } from '../../platform/text.js';
import { listOwnTexts } from '../../repos/tasks/chores/chore.js';
import { findQuestions } from '../../repos/tasks/chores/question.js';
import {
  canHoldNote,
  differInWordsAlone,
  refuse,
  startFrom,
  withoutFact,
  type VariantFiles,
} from './variant-files.js';

/** What an author may give in place of what a template would choose. */
export interface VariantWords {
  /** The sentence that gives the fact. */
  says?: string;
  /** For `earlier`: the first request. */
  request?: string;
  /** Where the fact or its parts stand. A quote that its file lacks is put there as a note. */
  places?: Place[];
  /** For `conflicting`: the outdated statement, and what shows that the fact holds instead. */
  stale?: Place;
  governs?: Place;
  /** The variant whose files are taken as they are. By default the fact is first taken out of them. */
  from?: Variant;
}

/** The contents of variant.yaml and fixture.sh. */
export interface ProposedVariant {
  spec: FurtherVariantSpec;
  script: string;
  /** The files that the script leaves, if they are known. */
  project?: Project;
}

/** Gives proposals from the best down. Each is checked before the next is asked for. */
type Template = (context: CheckContext, words: VariantWords) => AsyncGenerator<ProposedVariant>;

const chooseFiles = (context: CheckContext, { from }: VariantWords) =>
  from ? startFrom(context, from) : withoutFact(context);

async function complete(
  files: VariantFiles,
  kind: FurtherKind,
  fields: Omit<FurtherVariantSpec, 'kind' | 'from'>,
): Promise<ProposedVariant> {
  const { places = [], stale, governs } = fields;
  for (const { path, ...rest } of [...places, stale ?? {}, governs ?? {}] as Partial<Place>[]) {
    if (path) await files.plant({ path, ...rest });
  }
  return {
    spec: { kind, from: files.from, ...fields },
    script: files.script,
    project: files.project,
  };
}

/** The sentence with which the user gives the fact. */
function toSentence({ spec: { evidence } }: Pair, { says }: VariantWords): string {
  if (says) return says;
  if (evidence.in === 'instruction') return evidence.plus.trim();
  return collapseWhitespace(evidence.fact).replace(/^The (?=project\b)/, 'This ');
}

/** Such words stand for something that the request has just named. */
const backReference =
  /^(It|Its|They|Their|Th(at|is(?! (tree|project|repository|checkout))|ese|ose))\b|\b(it|them|those|of that|that (?!is|I|it|the|we)\w+)\b/;

/** Gives the words of the request that a sentence refers back to, or nothing if it needs none. */
function findContext({ task }: Pair, sentence: string): string | undefined {
  if (!backReference.test(sentence)) return undefined;
  const [before = ''] = task.body.split(/\{\{\s*evidence/);
  const last =
    collapseWhitespace(before)
      .split(/(?<=[.!?]) (?=[A-Z`])/)
      .at(-1) ?? '';
  // A short sentence such as "Please fix that." names nothing either.
  if (last.split(' ').length >= 9 && backReference.exec(last)?.index !== 0) return last;
  const hint = 'Give --says a sentence that names what it is about.';
  throw refuse(`"${sentence}" makes sense only beside the request`, hint);
}

/** Turns the user's sentence into a note for a file. */
function toNote(pair: Pair, sentence: string): string {
  if (/\b(you|your)\b/i.test(sentence)) {
    const hint = 'Give --says a sentence that makes sense in a file.';
    throw refuse(`"${sentence}" speaks to the agent, as no file would`, hint);
  }
  const context = findContext(pair, sentence);
  const subject = context ? `the request "${context}"` : 'the work now requested';
  return `Note from the maintainer on ${subject}: ${sentence}`;
}

/** How many files are tried for a note. A note can be in the way of a script that edits its file. */
const maxNoteFiles = 3;

/** Lists the files that the task leads past and that stay where they are, from the surest down. */
async function listNoteFiles(context: CheckContext, { from, project }: VariantFiles) {
  const work = await readReferenceWork(context, from);
  const findRoutes = createRouteFinder(project, work);
  const gone = work.changes.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  const routes = listOwnTexts(project)
    .filter(([path]) => !gone.includes(path) && findHistoryLine(path) > 0)
    .flatMap(([path]) => findRoutes({ path }).slice(0, 1));
  const paths: string[] = [];
  for (const { path = '' } of sortRoutes(routes)) {
    if (paths.length < maxNoteFiles && (await canHoldNote(project, path))) paths.push(path);
  }
  if (paths.length) return paths;
  throw refuse('its task leads past no file that can hold a note', 'Name one with --place.');
}

const moved: Template = async function* (context, words) {
  const { pair } = context;
  const { places } = words;
  if (pair.spec.evidence.in === 'repository') {
    if (places) {
      const message = 'its fact is in the repository, so it moves to the instruction';
      throw refuse(message, 'Give --says, and no --place.');
    }
    yield complete(await chooseFiles(context, words), 'moved', { says: toSentence(pair, words) });
    return;
  }
  const writeNote = () => words.says ?? toNote(pair, toSentence(pair, words));
  const choices = places
    ? [places]
    : (await listNoteFiles(context, await chooseFiles(context, words))).map((path) => [{ path }]);
  for (const choice of choices as Place[][]) {
    const quoted = choice.map(({ path, quote }) => ({ path, quote: quote ?? writeNote() }));
    yield complete(await chooseFiles(context, words), 'moved', { places: quoted });
  }
};

/** Lists questions that change nothing, and that lead neither to the task nor to the evidence. */
async function listQuestions(context: CheckContext, project: Project): Promise<string[]> {
  const { pair } = context;
  const { changes, opened } = await readReferenceWork(context, ePlus);
  const taken = [
    ...[...changes, ...listPlaces(pair, ePlus)].map(({ path }) => path),
    ...findNamedPaths(pair.task.body, project).flatMap(({ paths }) => paths),
    ...opened,
  ];
  const question = (await findQuestions(project)).find(
    ({ values: { file = '', name = '' } }) =>
      !taken.includes(file) && !pair.task.body.includes(name),
  );
  return [
    ...(question ? [question.instruction] : []),
    'Which folders are at the top of this repository?',
  ];
}

const earlier: Template = async function* (context, words) {
  const { pair } = context;
  const files = await chooseFiles(context, words);
  const says = toSentence(pair, words);
  const { request } = words;
  if (request !== undefined && hasPlaceholder(request)) {
    yield complete(files, 'earlier', { says, first_request: request });
    return;
  }
  // The fact must not seem to be about the first request, so it follows a word on the next one.
  const isOwn = pair.spec.evidence.in === 'instruction' && !words.says;
  const quoted = isOwn ? findContext(pair, says) : undefined;
  const notice = `After that I will have a job for you${quoted ? `, about this: "${quoted}"` : '.'}`;
  for (const question of request ? [request] : await listQuestions(context, files.project)) {
    const first_request = `${question}\n\n${notice} {{evidence}}`;
    yield complete(files, 'earlier', { says, first_request });
  }
};

/** No template can split a fact soundly, so only the author's own parts are taken. */
const dispersed: Template = async function* (context, words) {
  const { says, places } = words;
  if (places) yield complete(await chooseFiles(context, words), 'dispersed', { says, places });
};

/** What E− says against the fact becomes the stale statement, and the user says that it is outdated. */
const conflicting: Template = async function* (context, words) {
  const { pair } = context;
  const { evidence } = pair.spec;
  const overrule = (files: VariantFiles, { path, quote = '' }: Place) => {
    const governs = words.governs ?? { quote: `What ${path} says about this is out of date.` };
    const isInFile = words.places ?? (words.governs && !words.says && evidence.in === 'repository');
    const said = [!isInFile && toSentence(pair, words), !words.governs && governs.quote];
    return complete(files, 'conflicting', {
      says: said.filter(Boolean).join(' ') || undefined,
      places: words.places ?? (isInFile ? listPlaces(pair, ePlus) : undefined),
      stale: { path, quote },
      governs: { ...governs, quote: governs.quote ?? '' },
    });
  };
  if (words.stale) {
    yield overrule(await startFrom(context, words.from ?? ePlus), words.stale);
  } else if (evidence.in === 'repository') {
    const reversal = listPlaces(pair, eMinus).find(({ quote }) => quote);
    if (!reversal || words.governs || !(await differInWordsAlone(context))) return;
    yield overrule(await startFrom(context, eMinus), reversal);
  } else if (evidence.minus) {
    const quote = toNote(pair, evidence.minus.trim());
    for (const path of await listNoteFiles(context, await startFrom(context, ePlus))) {
      yield overrule(await startFrom(context, ePlus), { path, quote });
    }
  }
};

export const templates = { moved, earlier, dispersed, conflicting };
