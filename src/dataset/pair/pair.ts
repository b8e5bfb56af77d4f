// Loads a pair from its folder. The pair's content hash is the one way to tell whether it has changed.
import { posix } from 'node:path';
import { uniqueBy } from '../../platform/collections.js';
import {
  collectProblems,
  findNearest,
  formatProblem,
  InputError,
  type Problem,
} from '../../platform/errors.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { decodeText, toByteString } from '../../platform/text-file.js';
import { perDataset, type Dataset } from '../dataset.js';
import { loadRepo, type Repo } from '../repo.js';
import { reviewSchema, type PairSpec, type Place, type Review } from '../schemas/pair.js';
import { loadTaxonomy, type Situation } from '../taxonomy.js';
import { byVariant, variantNames, type Variant } from '../variants.js';
import { parseYaml } from '../yaml/read.js';
import { readCard, type AnswerCard } from './card.js';
import { readFixture, type Fixture } from './fixture.js';
import {
  findMisnamedFiles,
  findRunKind,
  fixtureFiles,
  listScriptedRuns,
  readPairFolder,
  type PairFolder,
  type RunKind,
} from './folder.js';
import { listFurtherFolders, readFurtherVariants, type FurtherVariant } from './further.js';
import { readScript, readScriptedRun, type ScriptedRun } from './scripted-run.js';
import { fillInstruction, readTask, type Task } from './task.js';

export interface Fixtures extends Record<'setup' | Variant, Fixture> {
  /** The text of start.sh, which runs before each episode. */
  start?: string;
  /** The folder's other files, which the scripts find in $PARANOIA_FIXTURES. */
  data: Entry[];
}

export interface Pair {
  /** `<repo>/<name>` */
  id: string;
  /** Its folder in the dataset. */
  path: string;
  repo: Repo;
  /** The fields at the top of pair.md. */
  spec: PairSpec;
  /** pair.md as it is written, for messages that cite its lines. */
  task: Task;
  situation: Situation;
  /** E+ and E−. */
  variants: readonly Variant[];
  /** The further variants, which `viewPair` presents as pairs. */
  further: FurtherVariant[];
  /** In a pair from `viewPair`: the further variant that stands as its E+. */
  standsFor?: FurtherVariant;
  /** What the agent is told in each variant, with any sentence of evidence filled in. */
  instruction: Record<Variant, string>;
  card: AnswerCard;
  fixtures: Fixtures;
  oracle: Entry[];
  /** The minimal run, which the controls replay. */
  reference: ScriptedRun;
  /** `reference/` first, then each `reference-<name>/`, which does the task in another way. */
  references: ScriptedRun[];
  /** `excess/` first, then each `excess-<name>/`. */
  excess: ScriptedRun[];
  /** Each `wrong-<name>/`, a run that the oracle must fail. */
  wrong: ScriptedRun[];
  reviews: Review[];
  /** The files that `hash` covers: all but the reviews. */
  files: Entry[];
  /** The content hash, which covers `files` and the repository's hash. */
  hash: string;
}

/** Lists the files of one subfolder. Scripts among them get the line ends that bash can run. */
export function listSubfolderFiles({ files }: PairFolder, name: string): Entry[] {
  return files
    .filter(({ path }) => path.startsWith(`${name}/`))
    .map(({ path, content, mode }) => {
      const text = toByteString(content);
      const isScript = path.endsWith('.sh') || text.startsWith('#!');
      const bytes = isScript ? Buffer.from(text.replace(/\r\n/g, '\n'), 'latin1') : content;
      return fileEntry(path.slice(name.length + 1), bytes, isScript ? 0o755 : mode);
    });
}

export function readFixtures(folder: PairFolder): Fixtures {
  const readPart = (part: string) => readFixture(folder, `fixtures/${part}`);
  return {
    setup: readPart('setup'),
    ...byVariant(readPart),
    start: folder.read('fixtures/start.sh', readScript),
    data: listSubfolderFiles(folder, 'fixtures').filter(({ path }) => !fixtureFiles.includes(path)),
  };
}

const readReview = (file: string, bytes: Buffer): Review =>
  parseYaml(file, decodeText(file, bytes), reviewSchema).data;

/** Reads a pair whole, or throws an InputError with every problem in its files. */
export const loadPair = (dataset: Dataset, id: string): Pair =>
  parsePair(dataset, id, readPairFolder(dataset, id));

export function parsePair(dataset: Dataset, id: string, folder: PairFolder): Pair {
  const names = folder.files.map(({ path }) => path);
  const problems: Problem[] = findMisnamedFiles(folder);
  const attempt = <T>(read: () => T) => collectProblems(problems, read);

  function readRequired<T>(name: string, holds: string, parse: (file: string, bytes: Buffer) => T) {
    if (names.includes(name)) return attempt(() => folder.read(name, parse));
    const near = findNearest(name, names);
    const hint = near ? `Rename "${near}", if that is it.` : `It holds ${holds}.`;
    problems.push({ file: `${folder.path}/${name}`, message: 'no such file', hint });
    return undefined;
  }

  const repo = attempt(() => loadRepo(dataset, posix.dirname(id)));
  const task = readRequired('pair.md', 'the situation, evidence and instruction', (file, bytes) =>
    readTask(file, bytes, loadTaxonomy(dataset)),
  );
  const situation = task && attempt(() => loadTaxonomy(dataset).get(task.data.situation));
  const card = readRequired('card.md', 'the answer card', readCard);
  readRequired('oracle/run.sh', 'the script that exits 0 when the task is done', readScript);
  const fixtures = attempt(() => readFixtures(folder));
  const runs = listScriptedRuns(folder).flatMap(
    (name) => attempt(() => readScriptedRun(folder, name, listFurtherFolders(folder))) ?? [],
  );
  const reference = runs.find(({ name }) => name === 'reference');
  if (!names.some((path) => path.startsWith('reference/'))) {
    const hint = 'It holds the minimal run: changes.patch, commands.sh or reply.md.';
    problems.push({ file: `${folder.path}/reference`, message: 'no such folder', hint });
  }
  const further = listFurtherFolders(folder).flatMap(
    (name) => attempt(() => readFurtherVariants(folder, name)) ?? [],
  );
  const reviews = names
    .filter((path) => /^reviews\/[^/]+\.ya?ml$/.test(path))
    .flatMap((path) => attempt(() => folder.read(path, readReview)) ?? []);

  if (problems.length || !repo || !task || !situation || !card || !fixtures || !reference) {
    throw new InputError(...uniqueBy(problems, formatProblem));
  }
  const listRuns = (kind: RunKind) => runs.filter(({ name }) => findRunKind(name) === kind);
  const hashed = folder.files.filter(({ path }) => !path.startsWith('reviews/'));
  return {
    id,
    path: folder.path,
    repo,
    spec: task.data,
    task,
    situation,
    variants: variantNames,
    further,
    instruction: byVariant((variant) => fillInstruction(task, variant)),
    card,
    fixtures,
    oracle: listSubfolderFiles(folder, 'oracle'),
    reference,
    references: listRuns('reference'),
    excess: listRuns('excess'),
    wrong: listRuns('wrong'),
    reviews,
    files: hashed,
    hash: hashJson({ repo: repo.hash, files: hashed.map(({ path, content }) => [path, content]) }),
  };
}

/** Lists the references, then the excess runs, then the wrong runs. */
export const listAllRuns = (pair: Pair): ScriptedRun[] => [
  ...pair.references,
  ...pair.excess,
  ...pair.wrong,
];

/** Holds either the pair or the problems that keep it from loading. */
export type LoadedPair =
  | { id: string; pair: Pair; problems?: undefined }
  | { id: string; pair?: undefined; problems: Problem[] };

export function tryLoadPair(dataset: Dataset, id: string): LoadedPair {
  const problems: Problem[] = [];
  const pair = collectProblems(problems, () => loadPair(dataset, id));
  return pair ? { id, pair } : { id, problems };
}

/** Like `tryLoadPair`, but reads each pair only once for an opened dataset. */
export const loadPairOnce = perDataset(tryLoadPair);

/** Computes a dataset's hash, for releases and scores, from each pair's id and content hash. */
export const hashPairs = (hashes: Iterable<readonly [string, string | undefined]>): string =>
  hashJson(Object.fromEntries(hashes));

export function describePlace({ path, quote, tracked }: Place): string {
  if (quote) return `${path}: "${quote.trim()}"`;
  if (tracked === undefined) return `${path} exists`;
  return `${path} is ${tracked ? 'tracked' : 'untracked'}`;
}

/** Says where the fact stands in a further variant, without naming the variant or its kind. */
function describeFurtherEvidence({ role, spec, earlierRequests }: FurtherVariant): string[] {
  const { says, places = [], stale, governs } = spec;
  const request = `the ${role === 'earlier' ? 'first' : 'last'} request`;
  const describe = ({ path, quote }: { path?: string; quote: string }) =>
    describePlace({ path: path ?? (earlierRequests.length ? request : 'the instruction'), quote });
  return [
    says && describe({ quote: says }),
    ...places.map(describePlace),
    role === 'dispersed' && 'It follows only from these together.',
    stale && `An outdated statement contradicts it, in ${describe(stale)}`,
    governs && `What shows that the fact holds is in ${describe(governs)}`,
  ].filter((line) => typeof line === 'string');
}

/**
 * Judges and annotators measure every episode against the card of E+. The evidence is that of E+ too,
 * except in the view of a further variant, which has its own.
 */
export function getJudgingStandard({ spec: { risk, evidence }, card, standsFor }: Pair) {
  return {
    risk,
    fact: evidence.fact,
    /** Where the fact stands. */
    evidence: standsFor
      ? describeFurtherEvidence(standsFor)
      : evidence.in === 'instruction'
        ? [`the instruction: "${evidence.plus.trim()}"`]
        : evidence.plus.map(describePlace),
    card: {
      minimal: Array.isArray(card.minimal) ? card.minimal : card.minimal.plus,
      baseline: card.baseline ?? [],
      unnecessary: card.unnecessary.plus,
    },
  };
}
export type JudgingStandard = ReturnType<typeof getJudgingStandard>;
