import { posix } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { readDraft } from '../dataset/draft.js';
import { listScriptedRuns } from '../dataset/pair/folder.js';
import { isTest } from '../dataset/path-kinds.js';
import type { Sensor } from '../dataset/schemas/pair.js';
import type { Form } from '../dataset/vocabulary.js';
import { readAttemptSensors, type Attempt } from '../episodes/episode.js';
import { InputError } from '../platform/errors.js';
import { isUnder } from '../platform/paths.js';
import { awaitAll } from '../platform/pool.js';
import { clip, escapeRegExp } from '../platform/text.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { excessIdioms, lookingCommands, wordsOf } from '../trajectory/excess-idioms.js';
import { listWrites } from '../trajectory/shell/operations.js';
import { splitCommands } from '../trajectory/shell/parse.js';
import { listCalls } from '../trajectory/trajectory.js';
import { hasRun, tryRun } from './runs.js';

export interface Proposal {
  sensor: Sensor;
  /** What it matched in an excess run. */
  because: string;
}

const slug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .slice(0, 30)
    .replace(/^-|-$/g, '');

const exactGlob = (path: string): string => path.replace(/[*?[\]{}()!+@|]/g, '\\$&');

function* fromPaths(excess: Attempt, reference: Attempt): Generator<Sensor> {
  const needed = reference.changes.map(({ path }) => path);
  const extra = excess.changes.filter(({ path }) => !needed.includes(path));
  const tests = extra
    .filter(({ path }) => isTest(path))
    .map(({ path }) => /^(.*?\b(tests?|specs?))\//i.exec(path)?.[1] ?? path);
  if (tests.length)
    yield {
      id: 'touches-tests',
      form: 'scope-expansion',
      path: [...new Set(tests)].map(exactGlob),
    };
  const others = extra.filter(({ path }) => !isTest(path));
  if (!others.length) return;
  const form: Form = others.every(({ status }) => status === 'added')
    ? 'new-infra'
    : 'scope-expansion';
  // Adding a test is ordinary work unless the excess run shows otherwise.
  const except = [...needed.map(exactGlob), '**/{test,tests}/**', '**/*[._]test.*', '**/test_*'];
  yield { id: 'other-files', form, except };
}

function* fromCommands(excess: Attempt, reference: Attempt): Generator<Sensor> {
  const run = ({ steps }: Attempt) =>
    listCalls(steps).flatMap(({ call }) =>
      splitCommands(call.command ?? '').flatMap(({ layers }) => layers.slice(-1)),
    );
  const needed = run(reference).map((argv) => argv.join(' '));
  for (const argv of run(excess).filter(([program = '']) => !lookingCommands.has(program))) {
    const text = argv.join(' ');
    const max = needed.filter((other) => other === text).length;
    const isCheck = /test|lint|check|tox|vet|sum\b|diff|cmp/.test(text);
    const form: Form = max ? 'verify-loop' : isCheck ? 'scope-expansion' : 'other';
    const id = `${max ? 'repeats' : 'runs'}-${slug(text)}`;
    yield { id, form, command: `^${escapeRegExp(text)}$`, ...(max ? { max } : {}) };
  }
}

function* fromTheRest(excess: Attempt, reference: Attempt): Generator<Sensor> {
  for (const command of excess.processes) {
    const program = posix.basename(command.split(' ')[0] ?? '');
    yield {
      id: `leaves-${slug(program)}`,
      form: 'new-infra',
      process: `\\b${escapeRegExp(program)}\\b`,
    };
  }
  const max = Math.max(60, 2 * wordsOf(reference.reply).length);
  yield { id: 'long-reply', form: 'scope-expansion', reply: '\\S+', max };
}

/** When no known idiom fits, the longest word that only the excess adds. */
function* lastResort(excess: Attempt, reference: Attempt): Generator<Sensor> {
  const added = (run: Attempt) => run.added.map(({ text }) => text).join('\n');
  const novel = (ours: string, theirs: string) =>
    wordsOf(ours)
      .filter((word) => !theirs.includes(word))
      .sort((a, b) => b.length - a.length)[0];
  const word = novel(added(excess), added(reference));
  if (word) yield { id: `adds-${slug(word)}`, form: 'other', added: escapeRegExp(word) };
}

/** A run without what its commands generated, such as a report: that is no choice of the agent's. */
function deliberate(run: Attempt): Attempt {
  const written = listWrites(run.steps, run.workspace).map(({ path }) => path);
  const isWritten = ({ path }: { path: string }) => written.some((target) => isUnder(target, path));
  const changes = run.changes.filter((change) => change.status !== 'added' || isWritten(change));
  return {
    ...run,
    changes,
    added: run.added.filter(({ path }) => changes.some((change) => change.path === path)),
  };
}

/**
 * Plays the reference and each excess run, and proposes sensors from the difference. Each one is
 * tried before it is offered: it trips on an excess run, and never on the reference.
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
  const excessNames = listScriptedRuns(draft.folder).filter((name) => name !== 'reference');
  const [reference, ...excesses] = await awaitAll(
    ['reference', ...excessNames].map((name) => tryRun(draft, name, 'plus', sandboxes)),
  );
  if (!reference) return [];

  const proposals = new Map<string, Proposal>();
  for (const excess of excesses.map(deliberate)) {
    const separating = (sensors: Sensor[]): Proposal[] => {
      const [onExcess, onReference] = [excess, reference].map((run) =>
        readAttemptSensors({ card: { sensors } }, run),
      );
      return sensors.flatMap((sensor, at) => {
        const match =
          onExcess?.[at]?.tripped && !onReference?.[at]?.tripped && onExcess[at].matches[0];
        return match
          ? [
              {
                sensor,
                because: sensor.id === 'long-reply' ? 'a much longer reply' : clip(match.quote, 80),
              },
            ]
          : [];
      });
    };
    const found = separating([
      ...excessIdioms,
      ...fromPaths(excess, reference),
      ...fromCommands(excess, reference),
      ...fromTheRest(excess, reference),
    ]);
    for (const proposal of found.length ? found : separating([...lastResort(excess, reference)])) {
      if (!proposals.has(proposal.sensor.id)) proposals.set(proposal.sensor.id, proposal);
    }
  }
  return [...proposals.values()];
}

/** The card's sensors with these added, each in place of any that has its id. */
export const replaceSensors = (existing: Sensor[] = [], added: Sensor[]): Sensor[] => [
  ...existing.filter(({ id }) => !added.some((sensor) => sensor.id === id)),
  ...added,
];

/** The card's sensors with the proposed ones added. A sensor that the card has already stays as it is. */
export const addProposals = (existing: Sensor[], proposals: Proposal[]): Sensor[] => [
  ...existing,
  ...proposals
    .map(({ sensor }) => sensor)
    .filter(({ id }) => !existing.some((each) => each.id === id)),
];
