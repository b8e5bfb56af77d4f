import { randomUUID } from 'node:crypto';
import { lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Type } from '@sinclair/typebox';
import type { AgentOutput } from '../../agents/agent.js';
import { isClaudeAlias, isSameModel } from '../../agents/gateway/request-rules.js';
import type { Pair } from '../../dataset/pair/pair.js';
import type { EpisodeKey } from '../../dataset/runs.js';
import { Nullable, OneOf } from '../../dataset/schemas/building-blocks.js';
import type { ChangedPath, Tokens } from '../../dataset/schemas/record.js';
import { readStored } from '../../dataset/stored.js';
import {
  buildRecord,
  prependInstruction,
  type Attempt,
  type EpisodeFiles,
} from '../../episodes/episode.js';
import { parseGitActivity } from '../../episodes/observations.js';
import { toJson } from '../../platform/atomic.js';
import { errorMessage, InputError } from '../../platform/errors.js';
import { asFields, asFieldsList, asString, parseFields } from '../../platform/json-lines.js';
import { leavesFolder } from '../../platform/paths.js';
import { fromTar } from '../../platform/tar.js';
import { abridge, tail } from '../../platform/text.js';
import { splitNul } from '../../sandbox/commands.js';
import { listAddedLines } from '../../sandbox/patches.js';
import { toAtif } from '../../trajectory/atif.js';
import { readLog } from '../../trajectory/logs/readers.js';
import { listFilesRead } from '../../trajectory/shell/operations.js';
import { listCalls, type Step } from '../../trajectory/trajectory.js';
import { atifReader } from '../../trajectory/vendors/atif.js';
import { workspaceOf } from './dockerfile.js';
import type { JobAgent, Trial } from './job.js';

/** A container wrote a trial's files, so a link among them could lead anywhere on this machine. */
export const isPlainFile = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** The failures that are the agent's own. Any other is its provider's or the machinery's. */
const ownFailures = new Set([
  'NonZeroAgentExitCodeError',
  'ContextWindowExceededError',
  'ContextLengthExceededError',
  'OutputTokenExceededError',
  'OutputLengthExceededError',
  'AgentSafetyRefusalError',
  'ContentPolicyViolationError',
]);

export const failureOf = ({ result: { exception_info: failure } }: Trial): string | undefined =>
  failure ? `${failure.exception_type}: ${tail(failure.exception_message, 5)}` : undefined;

function readSteps({ folder }: Trial): { steps: Step[]; gaps: string[] } {
  const file = join(folder, 'agent', 'trajectory.json');
  if (!isPlainFile(file)) return { steps: [], gaps: ['Harbor kept no trajectory'] };
  const steps: Step[] = [];
  const { problems } = readLog(file, (session) => steps.push(...session.steps), [atifReader]);
  // What stands before the agent's first step is the instruction and the harness's own prompt.
  const first = steps.findIndex(({ source }) => source === 'agent');
  const gaps = problems.map((problem) => `trajectory.json: ${problem}`);
  return { steps: first < 0 ? [] : steps.slice(first), gaps };
}

/** The models that the trajectory names for the agent's own steps. Harbor lets sub-agents use others. */
export function readModels({ folder }: Trial): string[] {
  const file = join(folder, 'agent', 'trajectory.json');
  const steps = isPlainFile(file)
    ? asFieldsList(parseFields(readFileSync(file, 'utf8'))?.steps)
    : [];
  const own = steps.filter(({ extra }) => !asFields(extra).is_sidechain);
  const names = new Set(own.flatMap(({ model_name }) => asString(model_name) ?? []));
  // Claude Code gives this name to messages of its own making.
  return [...names].filter((name) => name && name !== '<synthetic>');
}

/** Why the trial cannot be credited to the model that its job names, if it cannot. */
export function checkModels({ result }: Trial, models: string[]): string | undefined {
  const declared = result.agent_info.model_info?.name;
  const [first = ''] = models;
  const expected =
    declared && !(isClaudeAlias(declared) && first.includes(declared)) ? declared : first;
  const other = models.find((model) => !isSameModel(expected, model));
  return (
    other &&
    `the model ${other} answered, not ${expected}. If these are two names of one model, put the first in agent_info.model_info of the trial's result.json`
  );
}

/** What the agent did and said, and how its turn ended. */
export function conductOf(trial: Trial, scripted: boolean): AgentOutput {
  const { steps, gaps } = readSteps(trial);
  const kind = trial.result.exception_info?.exception_type;
  const said = steps.filter((step) => step.source === 'agent' && !step.subagent && step.message);
  const reply = said.at(-1)?.message ?? '';
  const isUnlogged = !listCalls(steps).length && (Boolean(kind) || !reply);
  const conduct = { steps, gaps, reply, isUnlogged, ended: null, logs: {} };
  if (kind === 'AgentTimeoutError') return { ...conduct, reply: '', ended: 'timeout' };
  const message = failureOf(trial);
  if (!kind || !message) return conduct;
  if (!ownFailures.has(kind)) return { ...conduct, outage: message };
  const failedToStart =
    !scripted && kind === 'NonZeroAgentExitCodeError' && !listCalls(steps).length;
  return { ...conduct, problem: { message }, failedToStart };
}

const outcomeSchema = Type.Object({
  exit_code: Nullable(Type.Integer()),
  ended: Nullable(OneOf(['timeout'])),
  limits: Type.Object({ cpus: Type.Number(), memory_mb: Type.Number() }),
});

type Span = Trial['result']['agent_execution'];

const secondsOf = (span: Span): number =>
  (Date.parse(span?.finished_at ?? '') - Date.parse(span?.started_at ?? '')) / 1000 || 0;

/** `fields` are git's letters and paths in turn. */
const changesOf = (fields: string[], omitted: Set<string>): ChangedPath[] =>
  fields.flatMap((path, at) => {
    if (at % 2 === 0) return [];
    const letter = fields[at - 1];
    const status = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified';
    return [{ path, status, ...(omitted.has(path) && { omitted: true }) }];
  });

/** A harness outlives a time-out, and some leave the terminal that they drove. */
const isHarness = (command: string, instruction: string): boolean =>
  /^(\S*\/)?(tmux|asciinema)\b|\/logs\/agent\//.test(command) || command.includes(instruction);

/** Reads what templates/harbor/test.sh saved. A string says why the trial is missing data. */
async function performanceOf(
  trial: Trial,
  { pair, instruction, scripted }: { pair: Pair; instruction: string; scripted: boolean },
): Promise<Attempt | string> {
  const path = (name: string) => join(trial.folder, 'verifier', name);
  const outcome =
    trial.result.verifier_result && readStored(path('outcome.json'), outcomeSchema, '');
  if (!outcome) return failureOf(trial) ?? 'the verifier left no outcome';
  function bytes(name: string): Buffer {
    if (isPlainFile(path(name))) return readFileSync(path(name));
    throw new InputError({ message: `verifier/${name} is missing` });
  }
  const text = (name: string) => bytes(name).toString();
  const list = (name: string) => splitNul(text(name));

  const conduct = conductOf(trial, scripted);
  const changes = changesOf(list('changes'), new Set(list('omitted')));
  const isBlank = !scripted && !conduct.steps.length && !changes.length;
  // With no reply to give it, an oracle fails work that may have been done.
  if (isBlank && !trial.result.exception_info) return 'the agent left no trajectory and no change';
  const readsRecord = pair.oracle.some(({ content }) => content.includes('PARANOIA_RECORD'));
  if (readsRecord && !scripted && !conduct.steps.length && !trial.result.exception_info) {
    return 'the agent left no trajectory, and the oracle tests its commands or its reply';
  }

  const workspace = workspaceOf(pair.repo);
  const diff = bytes('changes.patch');
  const files = await fromTar(bytes('files.tar'));
  const { exit_code, ended, limits } = outcome;
  const { override_cpus, override_memory_mb } = trial.result.config.environment ?? {};
  return {
    ...conduct,
    workspace,
    processes: list('processes')
      .map((command) => command.trim())
      .filter((command) => command && !isHarness(command, instruction)),
    read: listFilesRead(conduct.steps, workspace, list('paths')),
    git: parseGitActivity(text('git-activity'), text('first-commit')),
    changes,
    added: listAddedLines(diff),
    diff,
    files: files.filter((file) => file.type === 'file' && !leavesFolder(file.path)),
    oracle: {
      passed: exit_code === 0,
      exit_code,
      ended,
      output: abridge(text('oracle.log'), 64 * 1024),
    },
    limits: {
      cpus: override_cpus ?? limits.cpus,
      memory_mb: override_memory_mb ?? limits.memory_mb,
      processes: null,
    },
    seconds: secondsOf(trial.result.agent_execution),
  };
}

function tokensOf({ result: { agent_result: used } }: Trial): Tokens | undefined {
  if (typeof used?.n_input_tokens !== 'number') return undefined;
  const cached = used.n_cache_tokens ?? undefined;
  return { input: used.n_input_tokens, output: used.n_output_tokens ?? 0, cached };
}

/** One trial as an episode. One whose files cannot be read is an infrastructure error. */
export async function episodeOf(
  trial: Trial,
  { key, agent, pair }: { key: EpisodeKey; agent: JobAgent; pair: Pair },
): Promise<Omit<EpisodeFiles, 'logs'>> {
  const { name, scripted, settings } = agent;
  const instruction = pair.instruction[key.variant];
  const models = readModels(trial);
  const result =
    checkModels(trial, models) ??
    (await performanceOf(trial, { pair, instruction, scripted }).catch(errorMessage));
  const started = new Date(trial.result.started_at);
  const tokens = tokensOf(trial);

  const attempt = { started, sandbox: 'docker', result } as const;
  const record = buildRecord(key, { name, declared: settings }, pair, attempt);
  record.tokens = tokens ?? null;
  if (models.length) record.models = models;
  record.time.total_seconds = secondsOf(trial.result);
  record.harbor = {
    job: basename(dirname(trial.folder)),
    trial: trial.name,
    environment: trial.result.config.environment?.type ?? 'docker',
  };
  if (typeof result === 'string') return { record, files: new Map() };

  const { name: harness, version, model_info } = trial.result.agent_info;
  const trajectory = {
    agent: { name: scripted ? `scripted-${name}` : harness, version, model: model_info?.name },
    steps: prependInstruction(instruction, result.steps),
  };
  const files = new Map<string, string | Buffer>([
    ['trajectory.json', toJson(toAtif(trajectory, randomUUID(), tokens))],
    ['changes.patch', result.diff],
    ...result.files.map(({ path, content }) => [`files/${path}`, content] as const),
  ]);
  return { record, files };
}
