// Finds repair tasks by planting one slip at a time in the code that a test file reaches.
import { posix } from 'node:path';
import { applyEdits, isFunction } from '../../../code/edits.js';
import { listSlips, slipKinds } from '../../../code/slips.js';
import {
  findAncestor,
  getField,
  listNodes,
  type SourceTree,
  type SyntaxNode,
} from '../../../code/syntax.js';
import { listDeclaredTests } from '../../../code/test-suite.js';
import { seededRandom } from '../../../stats/random.js';
import type { TaskContext } from '../context.js';
import type { RepoTask } from '../task.js';
import { listSourceFiles, type Session } from './calls.js';
import {
  makeFixTask,
  nameFunction,
  readBaseline,
  tryFault,
  type Baseline,
  type CaughtFault,
} from './fix-task.js';

/** A function that is not inside another. */
interface Unit {
  tree: SourceTree;
  nodes: SyntaxNode[];
  /** The names by which other code reaches it: its own, and for a special method its class's. */
  names: string[];
}

interface Candidate {
  unit: Unit;
  /** It is the same for one slip in every search. */
  key: string;
  plant: () => string;
}

/** The search in one test file, which is taken up again after the other files have had a turn. */
interface Search {
  testFile: string;
  baseline?: Baseline;
  candidates: Candidate[];
  caught: (CaughtFault & { unit: Unit })[];
}

const triesPerTurn = 8;
const maxFruitlessRuns = 80;

/** A search that is held to a few functions reads no more test files than this. */
const maxNearFiles = 2;

/** `tests/test_lru.py`, `lru_test.go` and `lru/index.js` all give "lru". */
const toSubject = (path: string): string =>
  posix
    .basename(path.replace(/\/(__init__|index)\.\w+$/, ''))
    .replace(/^(tests?)?[_-]*|([._-](test|spec))?\.\w+$/g, '');

export const isNear = (near: string[], path: string, names: string[] = []): boolean =>
  near.some((each) => `${path}/`.startsWith(each.replace(/\/?$/, '/')) || names.includes(each));

async function listUnits(context: TaskContext): Promise<Unit[]> {
  const trees = await Promise.all(
    listSourceFiles(context).slice(0, 300).map(context.project.parse),
  );
  return trees.flatMap((tree) => {
    if (!tree) return [];
    const functions = listNodes(tree.root).filter(
      (node) => isFunction(node) && !findAncestor(node, isFunction),
    );
    return functions.map((node) => {
      const name = nameFunction(node) ?? '';
      const owner = findAncestor(node, ({ type }) => /^class(_de\w+)?$/.test(type));
      const isSpecial = owner && /^(__|constructor$)/.test(name);
      const names = [name, ...(isSpecial ? [getField(owner, 'name')?.text ?? ''] : [])];
      return { tree, nodes: listNodes(getField(node, 'body') ?? node), names };
    });
  });
}

/** Orders the slips by how few calls lie between the recorded ones and their function, going by names.
 * Where the recorder says which lines those calls ran, only slips in these lines are kept. */
function listCandidates(
  units: Unit[],
  { testFile, examples }: Baseline,
  near: string[],
): Candidate[] {
  const isOwn = ({ tree }: Unit) => toSubject(tree.path) === toSubject(testFile);
  const isInReach = ({ tree: { path, language } }: Unit) =>
    language !== 'go' || posix.dirname(path) === posix.dirname(testFile);
  const depths = new Map<Unit, number>();
  let words = new Set(
    [...examples.keys()].flatMap((script) => script.match(/[\w$]+(?=[(.]|$)/gm) ?? []),
  );
  for (let depth = 0; depth < 4; depth++) {
    let reached = units.filter(
      (unit) => !depths.has(unit) && isInReach(unit) && unit.names.some((name) => words.has(name)),
    );
    // A test may call a module's default export by any name.
    if (!depth && !reached.length) reached = units.filter(({ names }) => !names[0]);
    for (const unit of reached) depths.set(unit, depth);
    words = new Set(
      reached.flatMap(({ nodes }) =>
        nodes.flatMap(({ type, text }) => (type.endsWith('identifier') ? text : [])),
      ),
    );
  }
  const covered = new Set([...examples.values()].flatMap(({ event }) => event.lines ?? []));
  const random = seededRandom(1);
  const rated = units.flatMap((unit) => {
    const { tree, nodes, names } = unit;
    const isCovered = ({ line }: SyntaxNode) =>
      !covered.size || covered.has(`${tree.path}:${line}`);
    const depth = depths.get(unit) ?? (covered.size ? 2 : isOwn(unit) ? 4 : undefined);
    if (depth === undefined || !nodes.some(isCovered)) return [];
    // Most tests run a constructor, so too many of them would catch a slip in it.
    const isConstructor = /^(__init__|constructor)$/.test(names[0] ?? '');
    const distance =
      (isConstructor ? 3 : 0) +
      Math.max(depth, 1) +
      (isOwn(unit) ? 0 : 2) -
      (isNear(near, tree.path, names) ? 20 : 0);
    return listSlips(tree, nodes)
      .filter(({ node }) => isCovered(node))
      .map((slip) => ({
        unit,
        key: JSON.stringify([tree.path, slip.replacements]),
        plant: () => applyEdits(tree.text, [slip]),
        rank: distance + slipKinds.indexOf(slip.kind) / 2 + random(),
      }));
  });
  // Each further slip in one function ranks lower, since the tests may not reach that function at all.
  const counts = new Map<Unit, number>();
  for (const candidate of rated.sort((a, b) => a.rank - b.rank)) {
    counts.set(candidate.unit, (counts.get(candidate.unit) ?? 0) + 1);
    candidate.rank += (counts.get(candidate.unit) ?? 0) / 2;
  }
  return rated.sort((a, b) => a.rank - b.rank);
}

/** Tries slips until one has a very clear symptom or two have any, and proves the clearest. */
async function takeTurn(
  session: Session,
  search: Search,
  baseline: Baseline,
  used: Set<Unit | string>,
) {
  session.context.options.onStep?.(`trying faults under ${search.testFile}`);
  const getCost = ({ symptoms }: CaughtFault) => symptoms[0]?.cost ?? Infinity;
  for (let tries = 1; tries <= triesPerTurn; tries++) {
    search.candidates = search.candidates.filter(
      ({ unit, key }) => !used.has(unit) && !used.has(key),
    );
    const next = search.candidates.shift();
    if (next) {
      const { unit, key, plant } = next;
      used.add(key);
      const caught = await tryFault(session, baseline, new Map([[unit.tree.path, plant()]]));
      if (caught) search.caught.push({ ...caught, unit });
    }
    search.caught = search.caught
      .filter(({ unit }) => !used.has(unit))
      .sort((a, b) => getCost(a) - getCost(b));
    const [best, second] = search.caught;
    if (!best || !(getCost(best) < 60 || second || !next || tries === triesPerTurn)) continue;
    search.caught.shift();
    const task = await makeFixTask(session, best);
    if (!task) continue;
    used.add(best.unit);
    return task;
  }
  return undefined;
}

export async function* findPlantedTasks(
  context: TaskContext,
  near: string[],
  onlyNear = false,
): AsyncGenerator<RepoTask> {
  const units = await listUnits(context);
  const nearUnits = units.filter(({ tree, names }) => isNear(near, tree.path, names));
  // A file is promising if it has a source file of its own, and many calls with literal arguments.
  const rate = (path: string) => {
    const text = context.project.texts.get(path) ?? '';
    const isSubject = ({ tree }: Unit) => toSubject(tree.path) === toSubject(path);
    const isNamed = ({ names }: Unit) => names.some((name) => name && text.includes(`${name}(`));
    if (listDeclaredTests(path, text).length < 2) return -Infinity;
    return (
      (nearUnits.some(isSubject) ? 40 : nearUnits.some(isNamed) ? 20 : 0) +
      (units.some(isSubject) ? 2 : 0) +
      Math.log2(1 + (text.match(/[({]\[?b?["'\d]/g)?.length ?? 0))
    );
  };
  const rated = context.testFiles.map((testFile) => ({ testFile, rating: rate(testFile) }));
  const searches = rated
    .filter(({ rating }) => rating > -Infinity)
    .sort((a, b) => b.rating - a.rating)
    .slice(0, onlyNear ? maxNearFiles : undefined)
    .map(({ testFile }): Search => ({ testFile, candidates: [], caught: [] }));

  // This holds the functions that have a task, and the slips that were tried on any test file.
  const used = new Set<Unit | string>();
  let fruitlessRuns = 0;
  for (const search of searches) {
    let waiting = 0;
    const task = await context.withSandbox(async (run, sandbox) => {
      const session = { context, run, sandbox };
      if (!search.baseline) {
        search.baseline = await readBaseline(session, search.testFile);
        const all = search.baseline ? listCandidates(units, search.baseline, near) : [];
        search.candidates = all.filter(({ unit }) => !onlyNear || nearUnits.includes(unit));
      }
      waiting = search.candidates.length;
      return search.baseline && takeTurn(session, search, search.baseline, used);
    });
    if (task) yield task;
    fruitlessRuns = task ? 0 : fruitlessRuns + 1 + Math.min(waiting, triesPerTurn);
    if (fruitlessRuns >= (onlyNear ? maxFruitlessRuns / 4 : maxFruitlessRuns)) return;
    if (search.candidates.length || search.caught.length) searches.push(search);
  }
}
