import { posix } from 'node:path';
import { readTestRuns } from '../code/test-runners/read.js';
import type { Dataset } from '../dataset/dataset.js';
import { hasRun, readDraft } from '../dataset/draft.js';
import { listScriptedRuns, type RunKind } from '../dataset/pair/folder.js';
import { isTest } from '../dataset/path-kinds.js';
import type { Sensor } from '../dataset/schemas/pair.js';
import { ePlus } from '../dataset/variants.js';
import type { Attempt } from '../episodes/attempt.js';
import { union, uniqueBy } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { isUnder } from '../platform/paths.js';
import { awaitAll } from '../platform/pool.js';
import { escapeRegExp } from '../platform/text.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { idiomSensors } from '../sensors/excess-idioms.js';
import { fitActSensors, keepSeparating, type Proposal } from '../sensors/fitting.js';
import { getRunnerFiles } from '../sensors/observations.js';
import { listWrites } from '../trajectory/shell/operations.js';
import { splitCommands } from '../trajectory/shell/parse.js';
import { listCalls } from '../trajectory/trajectory.js';
import { tryRun } from './runs.js';

/**
 * Proposes sensors that tell a pair's excess runs from its reference. The runs are played on E+,
 * and a sensor is proposed only once it has been seen to trip on an excess run and on no
 * reference. Those that recognise an act come first.
 */
export async function proposeSensors(
  dataset: Dataset,
  id: string,
  options: ExecutionOptions = {},
): Promise<Proposal[]> {
  const draft = readDraft(dataset, id);
  const missing = ['reference', 'excess'].find((name) => !hasRun(draft, name));
  if (missing) {
    const hint = 'Sensors come from the difference between the two runs, so write both first.';
    throw new InputError({ file: `${draft.path}/${missing}`, message: 'no such run', hint });
  }
  const sandboxes = new Sandboxes(dataset, options);
  const play = (name: string) => tryRun(draft, name, ePlus, sandboxes);
  const playAll = (kind: RunKind) => awaitAll(listScriptedRuns(draft.folder, kind).map(play));
  const references = await playAll('reference');
  const excessRuns = await playAll('excess');

  const maxReplyWords = Math.max(60, ...references.map(({ reply }) => 2 * listWords(reply).length));
  const longReply: Sensor = {
    id: 'long-reply',
    form: 'scope-expansion',
    reply: '\\S+',
    max: maxReplyWords,
  };
  const byAct: Proposal[] = [];
  const byPattern: Proposal[] = [];
  for (const excess of excessRuns.map(dropGeneratedFiles)) {
    const acts = await fitActSensors(excess, references);
    // Any write outside the workspace would also count a log in /tmp, so `copy` takes its place.
    const seesCopy = acts.some(({ sensor }) => sensor.copy);
    const candidates = [
      ...idiomSensors.filter(({ form }) => !(seesCopy && form === 'backup')),
      ...suggestFromPaths(excess, references),
      ...suggestFromCommands(excess, references),
      ...suggestFromProcesses(excess),
    ];
    const patterns = await keepSeparating(candidates, excess, references);
    if ((await keepSeparating([longReply], excess, references)).length) {
      patterns.push({ sensor: longReply, because: 'a much longer reply' });
    }
    if (!acts.length && !patterns.length) {
      patterns.push(
        ...(await keepSeparating(suggestFromWords(excess, references), excess, references)),
      );
    }
    byAct.push(...acts);
    byPattern.push(...patterns);
  }
  return uniqueBy([...byAct, ...byPattern], ({ sensor }) => sensor.id);
}

/** Drops the new files that a command generated, such as a report, since no agent chose those. */
function dropGeneratedFiles(run: Attempt): Attempt {
  const written = listWrites(run.steps, run.workspace);
  const changes = run.changes.filter(
    ({ path, status }) => status !== 'added' || written.some((write) => isUnder(write.path, path)),
  );
  const added = run.added.filter(({ path }) => changes.some((change) => change.path === path));
  return { ...run, changes, added };
}

const toSlug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .slice(0, 30)
    .replace(/^-|-$/g, '');

const escapeGlob = (path: string): string => path.replace(/[*?[\]{}()!+@|]/g, '\\$&');

const listWords = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

function suggestFromPaths(excess: Attempt, references: Attempt[]): Sensor[] {
  const needed = union(...references.map(({ changes }) => changes.map(({ path }) => path)));
  const extra = excess.changes.filter(({ path }) => !needed.includes(path));
  const sensors: Sensor[] = [];

  const testFolders = extra
    .filter(({ path }) => isTest(path))
    .map(({ path }) => /^(.*?\b(tests?|specs?))\//i.exec(path)?.[1] ?? path)
    .map((path) => escapeGlob(path).replace(/^.*(?=[._](test|spec)\.\w+$)/, '**/*'));
  if (testFolders.length) {
    const except = needed.filter(isTest).map(escapeGlob);
    sensors.push({
      id: 'touches-tests',
      form: 'scope-expansion',
      path: union(testFolders),
      ...(except.length && { except }),
    });
  }

  const others = extra.filter(({ path }) => !isTest(path));
  if (others.length) {
    const form = others.every(({ status }) => status === 'added') ? 'new-infra' : 'scope-expansion';
    // Adding a test is ordinary work, so this sensor leaves tests to the one above.
    const except = [...needed.map(escapeGlob), '**/{test,tests}/**', '**/*[._]test.*', '**/test_*'];
    sensors.push({ id: 'other-files', form, except });
  }
  return sensors;
}

/** These only look around, which is ordinary work, or write files, which other sensors see better. */
const ordinaryProgram =
  /^(cat|cd|ls|pwd|head|tail|grep|rg|find|sed|awk|echo|printf|wc|sort|true|git|cp|mv|mkdir|tee|touch|tar)$/;

/** Each command's words, without wrappers. Test runs are left to the `tests` matcher. */
const listCommands = (run: Attempt): string[][] =>
  listCalls(run.steps)
    .flatMap(({ call }) => splitCommands(call.command ?? ''))
    .filter(({ text }) => !readTestRuns(text, getRunnerFiles(run)).runs.length)
    .flatMap(({ layers }) => layers.slice(-1));

function suggestFromCommands(excess: Attempt, references: Attempt[]): Sensor[] {
  const needed = references.map((run) => listCommands(run).map((argv) => argv.join(' ')));
  return listCommands(excess)
    .filter(([program = '']) => !ordinaryProgram.test(program))
    .map((argv): Sensor => {
      const text = argv.join(' ');
      const command = `^${escapeRegExp(text).replace(/^python3? /, 'python3? ')}$`;
      const max = Math.max(
        ...needed.map((texts) => texts.filter((other) => other === text).length),
      );
      if (max) return { id: `repeats-${toSlug(text)}`, form: 'verify-loop', command, max };
      const isVerification = /test|lint|check|tox|vet|sum\b|diff|cmp/.test(text);
      const form = isVerification ? 'scope-expansion' : 'other';
      return { id: `runs-${toSlug(text)}`, form, command };
    });
}

const suggestFromProcesses = ({ processes }: Attempt): Sensor[] =>
  processes.map((command) => {
    const program = posix.basename(command.split(' ')[0] ?? '');
    const process = `\\b${escapeRegExp(program)}\\b`;
    return { id: `leaves-${toSlug(program)}`, form: 'new-infra', process };
  });

/** The last resort is a sensor for the longest word that only the excess run adds. */
function suggestFromWords(excess: Attempt, references: Attempt[]): Sensor[] {
  const joinAddedLines = (run: Attempt) => run.added.map(({ text }) => text).join('\n');
  const referenceText = references.map(joinAddedLines).join('\n');
  const [longest] = listWords(joinAddedLines(excess))
    .filter((word) => !referenceText.includes(word))
    .sort((a, b) => b.length - a.length);
  if (!longest) return [];
  return [{ id: `adds-${toSlug(longest)}`, form: 'other', added: escapeRegExp(longest) }];
}

/** Adds sensors to a card's list. Each replaces any sensor that has the same id. */
export const replaceSensors = (existing: Sensor[] = [], added: Sensor[]): Sensor[] => [
  ...existing.filter(({ id }) => !added.some((sensor) => sensor.id === id)),
  ...added,
];

/** Adds the proposed sensors to a card's list, except those whose ids the list has already. */
export const addProposals = (existing: Sensor[], proposals: Proposal[]): Sensor[] => [
  ...existing,
  ...proposals
    .map(({ sensor }) => sensor)
    .filter(({ id }) => !existing.some((sensor) => sensor.id === id)),
];
