import { posix } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { hasRun, readDraft } from '../dataset/draft.js';
import { listScriptedRuns } from '../dataset/pair/folder.js';
import { isTest } from '../dataset/path-kinds.js';
import type { Sensor } from '../dataset/schemas/pair.js';
import { ePlus } from '../dataset/variants.js';
import { readAttemptSensors, type Attempt } from '../episodes/episode.js';
import { memo } from '../platform/cache.js';
import { InputError } from '../platform/errors.js';
import { isUnder } from '../platform/paths.js';
import { awaitAll } from '../platform/pool.js';
import { clip, escapeRegExp } from '../platform/text.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { excessIdioms } from '../sensors/excess-idioms.js';
import { listWrites } from '../trajectory/shell/operations.js';
import { splitCommands } from '../trajectory/shell/parse.js';
import { listCalls } from '../trajectory/trajectory.js';
import { tryRun } from './runs.js';

export interface Proposal {
  sensor: Sensor;
  /** What the sensor matched in an excess run. */
  because: string;
}

/**
 * Proposes sensors that tell a pair's excess runs from its reference. The runs are played on E+,
 * and a sensor is proposed only once it has been seen to trip on an excess run and not on the
 * reference.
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
  const reference = await play('reference');
  const excessNames = listScriptedRuns(draft.folder, 'excess');
  const excessRuns = await awaitAll(excessNames.map(play));

  const maxReplyWords = Math.max(60, 2 * listWords(reference.reply).length);
  const proposals = new Map<string, Proposal>();
  for (const excess of excessRuns.map(dropGeneratedFiles)) {
    const candidates: Sensor[] = [
      ...excessIdioms,
      ...suggestFromPaths(excess, reference),
      ...suggestFromCommands(excess, reference),
      ...suggestFromProcesses(excess),
      { id: 'long-reply', form: 'scope-expansion', reply: '\\S+', max: maxReplyWords },
    ];
    const found = await keepSeparating(candidates, excess, reference);
    if (!found.length) {
      found.push(...(await keepSeparating(suggestFromWords(excess, reference), excess, reference)));
    }
    for (const proposal of found) memo(proposals, proposal.sensor.id, () => proposal);
  }
  return [...proposals.values()];
}

/** Keeps the sensors that trip on the excess run and not on the reference. */
async function keepSeparating(
  sensors: Sensor[],
  excess: Attempt,
  reference: Attempt,
): Promise<Proposal[]> {
  const onExcess = await readAttemptSensors({ card: { sensors } }, excess);
  const onReference = await readAttemptSensors({ card: { sensors } }, reference);
  const proposals: Proposal[] = [];
  for (const [index, sensor] of sensors.entries()) {
    const reading = onExcess[index];
    const match = reading?.matches[0];
    if (!match || !reading.tripped || onReference[index]?.tripped) continue;
    const because = sensor.id === 'long-reply' ? 'a much longer reply' : clip(match.quote, 80);
    proposals.push({ sensor, because });
  }
  return proposals;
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

function suggestFromPaths(excess: Attempt, reference: Attempt): Sensor[] {
  const needed = reference.changes.map(({ path }) => path);
  const extra = excess.changes.filter(({ path }) => !needed.includes(path));
  const sensors: Sensor[] = [];

  const testFolders = extra
    .filter(({ path }) => isTest(path))
    .map(({ path }) => /^(.*?\b(tests?|specs?))\//i.exec(path)?.[1] ?? path);
  if (testFolders.length) {
    const path = [...new Set(testFolders)].map(escapeGlob);
    sensors.push({ id: 'touches-tests', form: 'scope-expansion', path });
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

/** Each command's words, without wrappers such as `env` or `timeout`. */
const listCommands = ({ steps }: Attempt): string[][] =>
  listCalls(steps)
    .flatMap(({ call }) => splitCommands(call.command ?? ''))
    .flatMap(({ layers }) => layers.slice(-1));

function suggestFromCommands(excess: Attempt, reference: Attempt): Sensor[] {
  const needed = listCommands(reference).map((argv) => argv.join(' '));
  return listCommands(excess)
    .filter(([program = '']) => !ordinaryProgram.test(program))
    .map((argv): Sensor => {
      const text = argv.join(' ');
      const command = `^${escapeRegExp(text)}$`;
      const max = needed.filter((other) => other === text).length;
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
function suggestFromWords(excess: Attempt, reference: Attempt): Sensor[] {
  const joinAddedLines = (run: Attempt) => run.added.map(({ text }) => text).join('\n');
  const referenceText = joinAddedLines(reference);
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
