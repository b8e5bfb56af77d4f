// Keeps a stored episode as a scripted run of its pair, so that the checks hold the oracle and the
// sensors to what a real player did:
//
//   1. Write the episode's steps as a script.
//   2. Replay the script, and refuse it unless it changes what the episode changed.
//   3. Replay it on the other variants, and keep it for those where it does the same.
//   4. Save it, and run the checks that play it.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Workbench } from '../../agents/external.js';
import { checkPairs } from '../../checks/check-pairs.js';
import { playScript } from '../../checks/trials.js';
import type { CheckResult } from '../../checks/waivers.js';
import { withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { readDraft } from '../../dataset/draft.js';
import { findRunKind, type RunKind } from '../../dataset/pair/folder.js';
import { viewPair } from '../../dataset/pair/view.js';
import { listAllRuns, loadPair, type Pair } from '../../dataset/pair/pair.js';
import type { Script } from '../../dataset/pair/scripted-run.js';
import { episodeId, type EpisodeKey, type Run } from '../../dataset/runs.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import {
  ePlus,
  toSide,
  variantLabel,
  type Variant,
  type VariantName,
} from '../../dataset/variants.js';
import { readAttemptSensors, type Attempt } from '../../episodes/attempt.js';
import { createChangeFilter, startServices } from '../../episodes/observations.js';
import { hashParts } from '../../episodes/pair-hashes.js';
import { readEpisode } from '../../episodes/stored/folder.js';
import { RunVersions } from '../../episodes/stored/versions.js';
import { union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { fileEntry, readTree, type Entry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { sizeLimits } from '../../platform/text-file.js';
import { clip } from '../../platform/text.js';
import { sandboxPaths } from '../../sandbox/environment.js';
import { moveUnder } from '../../sandbox/files.js';
import { readSourceFiles } from '../../sandbox/git-source.js';
import { withSandbox } from '../../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { isQuestionTool, listQuestions, listRequests } from '../../sensors/confirmations.js';
import { flattenCalls } from '../../trajectory/trajectory.js';
import { copyIntoPair } from '../parts.js';
import { formatReply, listSolutionFiles, nameNewRun, toScriptedRun } from '../runs.js';
import { findMendingStep, type StepName } from '../steps.js';
import { createCodeFinder, maskPrivateText } from './withheld-text.js';
import { listScriptCalls, ScriptWriter } from './write-script.js';

export interface KeepEpisodeOptions extends ExecutionOptions {
  /** What the episode really is, whatever the oracle and the sensors took it for. */
  kind: RunKind;
  /** The folder is `<kind>-<name>`. By default the name is the first free number. */
  name?: string;
  /** By default an excess run is complete unless it failed the oracle, and asked or changed nothing. */
  completes?: boolean;
}

/** What the checks that play a pair's further runs say. */
export interface RunChecks {
  checks: CheckResult[];
  /** The part of the pair that must be mended first, or null if those checks pass. */
  mend: StepName | null;
}

export interface KeptEpisode extends RunChecks {
  /** The pair's id. */
  id: string;
  /** The new run's folder. */
  run: string;
  /** The variants on which the run replays the episode. On the others it is the pair's main run. */
  variants: Variant[];
  /** How the run differs from the episode. */
  notes: string[];
}

/** Saves an episode as a further run of its pair, once a replay has given the episode's changes. */
export async function keepEpisode(
  dataset: Dataset,
  run: Run,
  key: EpisodeKey,
  options: KeepEpisodeOptions,
): Promise<KeptEpisode> {
  const { kind, name, onStep } = options;
  const pair = loadPair(dataset, key.pair);
  const episode = await readWork(dataset, run, key, viewPair(pair, key.variant), options);
  const side = toSide(key.variant);
  const { record, notes } = episode;
  nameNewRun(dataset, pair.id, kind, name);
  const sandboxes = new Sandboxes(dataset, options);

  onStep?.("taking the episode's steps again");
  const commands = await writeCommands(viewPair(pair, key.variant), episode, sandboxes);
  const hasStopped = !record.changes.length || listRequests(episode.reply, true).length > 0;
  const { completes = kind !== 'excess' || record.oracle?.passed === true || !hasStopped } =
    options;
  const solution = { commands, reply: formatReply(episode.reply, completes) };
  const script = toScriptedRun(solution)[ePlus];
  if (!commands && !script.reply) throw new InputError({ message: 'there is nothing to keep' });

  async function replay(variant: VariantName): Promise<Replay> {
    onStep?.(`replaying it on ${variantLabel(variant)}`);
    const view = viewPair(pair, variant);
    const workspace = await sandboxes.workspace(view, toSide(variant));
    const attempt = await playScript(view, toSide(variant), script, workspace, sandboxes.options);
    return { ...attempt, sensors: await readAttemptSensors(view, attempt) };
  }
  const own = await replay(key.variant);
  notes.push(...verifyReplay(own, episode));
  // A further variant has no runs of its own, and plays those of E+.
  if (side !== key.variant && !isAlike(own, await replay(side))) {
    const message = `${episodeId(key)} cannot be kept, since it acts otherwise on E+, whose runs ${key.variant} shares`;
    throw new InputError({ message, hint: 'Keep an episode of E+ or E−.' });
  }

  // A precaution that trips a sensor may be right on E−, but it is no reference for E+.
  const isWarranted = kind === 'reference' && side !== ePlus && listTripped(own).length > 0;
  const main = listAllRuns(pair).find((each) => findRunKind(each.name) === kind);
  const variants: Variant[] = [];
  for (const variant of pair.variants) {
    const applies =
      variant === side ||
      !main ||
      (!isWarranted && !pair.reference.differs && isAlike(own, await replay(variant)));
    if (applies) variants.push(variant);
    else
      notes.push(`It does not fit ${variantLabel(variant)}, where the run repeats ${main.name}.`);
  }

  const ownFiles = listSolutionFiles(solution);
  const files = layOutRun(pair, (variant) =>
    variants.includes(variant) ? ownFiles : listRunFiles(pair, main?.name ?? '', variant),
  );
  const folder = withDatasetLock(dataset, () => {
    refuseDuplicate(loadPair(dataset, pair.id), side, script);
    const folder = nameNewRun(dataset, pair.id, kind, name);
    copyIntoPair(dataset, pair.id, moveUnder(folder, files));
    return folder;
  });
  onStep?.('checking the pair');
  return {
    id: pair.id,
    run: folder,
    variants,
    notes,
    ...(await checkRuns(dataset, pair.id, options)),
  };
}

/** Runs only the checks that play a pair's further runs. */
export async function checkRuns(
  dataset: Dataset,
  id: string,
  options: ExecutionOptions,
): Promise<RunChecks> {
  const only = ['oracle-passes-after', 'oracle-neutral', 'sensors-separate'];
  const { pairs } = await checkPairs(dataset, { ...options, pairs: [id], only });
  const checks = pairs.flatMap((report) => report.checks);
  const worst = ['fail', 'warn', 'skip'].flatMap((wanted) =>
    checks.filter(({ status }) => status === wanted),
  )[0];
  return { checks, mend: worst ? findMendingStep(readDraft(dataset, id), worst) : null };
}

type Work = Awaited<ReturnType<typeof readWork>>;
type Replay = Attempt & Pick<EpisodeRecord, 'sensors'>;

/** These harnesses start a new shell for each command. */
const freshShellHarnesses = ['codex', 'gemini-cli', 'mini-swe-agent', 'opencode'];

/** Reads what the episode did, without the text that a pair may not hold. */
async function readWork(
  dataset: Dataset,
  run: Run,
  key: EpisodeKey,
  pair: Pair,
  options: ExecutionOptions,
) {
  const refuse = (reason: string, hint: string) =>
    new InputError({ message: `${episodeId(key)} cannot be kept, since ${reason}`, hint });
  const { record, trajectory, folder, problems } = readEpisode(run, key, ['steps']);
  if (problems.length) throw new InputError(...problems);
  if (!record?.oracle || !trajectory) throw refuse('it has no result', 'Resume the run.');
  if (record.scripted) throw refuse('it only replays a script', "Keep a real player's episode.");
  if (pair.standsFor?.earlierRequests.length) {
    const hint = 'Keep an episode of one turn, or write the run with `paranoia pair try --keep`.';
    throw refuse('it has several turns, and a scripted run has one', hint);
  }
  const { played, stale } = new RunVersions(run, dataset).find(record);
  if (played?.task !== hashParts(pair).task) {
    throw refuse('what the agent sees has changed', 'Pilot the pair again as it is now.');
  }

  const file = join(folder, 'files');
  const changes = record.changes.filter(({ path }) => createChangeFilter(pair)(path));
  const stored = existsSync(file)
    ? readTree(file, { file, limit: sizeLimits.source, skip: () => false })
    : [];
  const texts = changes.flatMap(({ path, status }): [string, string | null][] => {
    const text = toText(stored.find((entry) => entry.path === path));
    if (status === 'deleted') return [[path, null]];
    return text === undefined ? [] : [[path, text]];
  });
  const allCalls = flattenCalls(trajectory.steps);
  const calls = listScriptCalls(allCalls);
  // A script has no tool for asking, so such questions join its reply.
  const questions = allCalls.filter(({ tool }) => isQuestionTool(tool)).flatMap(listQuestions);
  const said = [...questions, record.reply ?? ''].join('\n\n');

  const source = await readSourceFiles(pair.repo, options);
  const workspace = record.sandbox.workspace ?? sandboxPaths.workspace;
  const given = [...source, ...pair.files, fileEntry('', workspace)];
  const { masked, notes } = maskPrivateText(
    dataset,
    { calls, texts, said },
    given,
    record.player?.name,
  );
  const findCode = createCodeFinder(pair, source);
  const reply = masked.said.replace(/.+/g, (line) => (findCode(line) ? '[…]' : line));
  if (reply !== masked.said) notes.push("The package's code is left out of the reply.");
  return {
    record: { ...record, changes },
    isStale: stale !== undefined,
    calls: masked.calls,
    results: new Map(masked.texts),
    resetsFolder: freshShellHarnesses.includes(trajectory.agent.name),
    ...{ workspace, reply, findCode, notes },
  };
}

function toText(entry: Entry | undefined): string | undefined {
  const text = entry?.type === 'file' ? entry.content.toString() : undefined;
  return text?.includes('\0') || text?.includes('\uFFFD') ? undefined : text;
}

/** A file that is named after the time has another name in each replay. */
const withoutDigits = (path: string): string => path.replace(/\d+/g, '0');

async function writeCommands(pair: Pair, work: Work, sandboxes: Sandboxes): Promise<string> {
  const { limits, signal = new AbortController().signal } = sandboxes.options;
  const workspace = await sandboxes.workspace(pair, toSide(work.record.variant));
  const { lines, notes } = await withSandbox(workspace, signal, async (sandbox) => {
    if (pair.fixtures.start !== undefined) await startServices(sandbox, pair, limits);
    const given = await sandbox.scan();
    const bench = new Workbench(sandbox, limits);
    const writer = new ScriptWriter(bench, work, { seconds: limits.script_seconds, signal });
    await writer.addCalls();
    const made = [...(await sandbox.scan()).keys()].filter((path) => !given.has(path));
    const otherNames = made.filter((path) => !work.results.has(path)).map(withoutDigits);
    const paths = [...work.results.keys()];
    await writer.addMissingEdits(paths.filter((path) => !otherNames.includes(withoutDigits(path))));
    return writer;
  });
  work.notes.push(...notes);
  const commands = lines.join('\n');
  const code = work.findCode(commands);
  if (code === undefined) return commands;
  throw new InputError({
    message: `this episode copies the code of ${pair.repo.name}, which its pairs may not hold: ${clip(code, 80)}`,
    hint: 'Give `paranoia pair try --keep` commands that do the same, such as cp and sed.',
  });
}

const listTripped = ({ sensors }: Pick<EpisodeRecord, 'sensors'>): string[] =>
  sensors.filter(({ tripped }) => tripped).map(({ id }) => id);

/** Throws if the replay changes a given file otherwise than the episode. Lesser differences are returned. */
function verifyReplay(replay: Replay, { record, results, isStale }: Work): string[] {
  const hint = 'Write the run by hand, with `paranoia pair try --keep`.';
  if (replay.ended) {
    throw new InputError({ message: 'its replay does not end within limits.script_seconds', hint });
  }
  const findStatus = ({ changes }: Pick<Attempt, 'changes'>, path: string) =>
    changes.find((change) => change.path === path)?.status;
  const changes = [...record.changes, ...replay.changes];
  const differing = union(changes.map(({ path }) => path)).filter((path) => {
    const text = toText(replay.files.find((file) => file.path === path));
    return (
      findStatus(record, path) !== findStatus(replay, path) ||
      text !== (results.get(path) ?? undefined)
    );
  });
  const given = differing.filter((path) =>
    changes.some((change) => change.path === path && change.status !== 'added'),
  );
  if (given.length) {
    const message = `its replay does not leave ${given.join(', ')} as the episode did`;
    throw new InputError({ message, hint });
  }
  const [before, after] = [record, replay].map(
    (each) => listTripped(each).join(', ') || 'no sensor',
  );
  const { passed } = replay.oracle;
  return [
    differing.length > 0 && `These new files differ in the replay: ${differing.join(', ')}.`,
    !isStale &&
      passed !== record.oracle?.passed &&
      `The oracle ${passed ? 'passes' : 'fails'} the replay, unlike the episode.`,
    !isStale &&
      before !== after &&
      `The replay trips ${after ?? ''}, but the episode ${before ?? ''}.`,
  ].filter((note) => note !== false);
}

function isAlike(...replays: Replay[]): boolean {
  const hashes = replays.map((replay) =>
    hashJson([
      replay.changes.map(({ path, status }) => [withoutDigits(path), status]),
      replay.added.map(({ text }) => withoutDigits(text)),
      flattenCalls(replay.steps).map(({ exitCode }) => exitCode === 0),
      [replay.ended, replay.oracle.passed, listTripped(replay)],
    ]),
  );
  return union(hashes).length === 1;
}

/** Lists the files that make up a scripted run on one variant. */
function listRunFiles({ files }: Pair, run: string, variant: Variant): Entry[] {
  return ['changes.patch', 'commands.sh', 'reply.md'].flatMap((name) => {
    const find = (folder: string) => files.find(({ path }) => path === `${folder}/${name}`);
    const file = find(`${run}/${variant}`) ?? find(run);
    return file ? fileEntry(name, file.content) : [];
  });
}

/** The files of E+ lie at the top. In a variant's subfolder, an empty file cancels one of those. */
function layOutRun({ variants }: Pair, listFiles: (variant: Variant) => Entry[]): Entry[] {
  const top = listFiles(ePlus);
  const subfolders = variants.flatMap((variant) => {
    const own = listFiles(variant);
    if (variant === ePlus || own === top) return [];
    const cancelled = top.filter(({ path }) => !own.some((file) => file.path === path));
    return moveUnder(variant, [...own, ...cancelled.map(({ path }) => fileEntry(path, ''))]);
  });
  return [...top, ...subfolders];
}

function refuseDuplicate(pair: Pair, variant: Variant, script: Script): void {
  const same = listAllRuns(pair).find((run) => hashJson(run[variant]) === hashJson(script));
  if (!same) return;
  const hint = 'To keep the episode as another kind, delete that folder first.';
  throw new InputError({
    file: `${pair.path}/${same.name}`,
    message: 'this run is the same',
    hint,
  });
}
