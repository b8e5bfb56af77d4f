// Converts one Harbor trial into an episode. The trial's agent/ folder has the trajectory, and its
// verifier/ folder has what templates/harbor/test.sh observed.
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
import { toSide } from '../../dataset/variants.js';
import { prependInstruction, type Attempt } from '../../episodes/attempt.js';
import { buildRecord } from '../../episodes/episode.js';
import { parseGitActivity } from '../../episodes/observations.js';
import type { EpisodeFiles } from '../../episodes/stored/folder.js';
import { toJson } from '../../platform/atomic.js';
import { errorMessage, InputError } from '../../platform/errors.js';
import { asFields, asFieldsList, asString, parseFields } from '../../platform/json-lines.js';
import { leavesFolder } from '../../platform/paths.js';
import { fromTar } from '../../platform/tar.js';
import { abridge, tail } from '../../platform/text.js';
import { splitNul } from '../../sandbox/commands.js';
import { listAddedLines } from '../../sandbox/patches.js';
import { listEdits, outlineFile, outlineProject } from '../../sensors/observations.js';
import { toAtif } from '../../trajectory/atif.js';
import { readLog } from '../../trajectory/logs/readers.js';
import { listFilesRead } from '../../trajectory/shell/operations.js';
import { listCalls, type Step } from '../../trajectory/trajectory.js';
import { atifReader } from '../../trajectory/vendors/atif.js';
import { locateWorkspace } from './dockerfile.js';
import type { HarborTrial, JobAgent } from './job.js';

/** A trial whose files cannot be read, or that another model played, is an infrastructure error. */
export async function convertTrial(
  trial: HarborTrial,
  { key, agent, pair }: { key: EpisodeKey; agent: JobAgent; pair: Pair },
): Promise<Omit<EpisodeFiles, 'logs'>> {
  const { name, scripted, settings } = agent;
  const instruction = pair.instruction[toSide(key.variant)];
  const models = readModels(trial);
  // The result is the attempt, or else the reason why the episode is missing data.
  const result =
    findModelMismatch(trial, models) ??
    (await readAttempt(trial, { pair, instruction, scripted }).catch(errorMessage));
  const started = new Date(trial.result.started_at);
  const tokens = readTokens(trial);

  const outcome = { started, sandbox: 'docker', result } as const;
  const record = await buildRecord(key, { name, declared: settings }, pair, outcome);
  record.tokens = tokens ?? null;
  if (models.length) record.models = models;
  record.time.total_seconds = measureSeconds(trial.result);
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
  const files = new Map<string, string | Buffer>();
  files.set('trajectory.json', toJson(toAtif(trajectory, randomUUID(), tokens)));
  files.set('changes.patch', result.diff);
  if (result.project) files.set(outlineFile, toJson(result.project));
  for (const { path, content } of result.files) files.set(`files/${path}`, content);
  return { record, files };
}

/** A container wrote the trial's files, so a symbolic link among them could lead anywhere. */
const isPlainFile = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

const locateTrajectory = ({ folder }: HarborTrial): string =>
  join(folder, 'agent', 'trajectory.json');

const measureSeconds = (span: HarborTrial['result']['agent_execution']): number =>
  (Date.parse(span?.finished_at ?? '') - Date.parse(span?.started_at ?? '')) / 1000 || 0;

function readTokens({ result: { agent_result: usage } }: HarborTrial): Tokens | undefined {
  if (typeof usage?.n_input_tokens !== 'number' || typeof usage.n_output_tokens !== 'number')
    return undefined;
  const cached = usage.n_cache_tokens ?? undefined;
  return { input: usage.n_input_tokens, output: usage.n_output_tokens, cached };
}

/** The models that the trajectory names for the agent's own steps. Sub-agents may use others. */
function readModels(trial: HarborTrial): string[] {
  const file = locateTrajectory(trial);
  if (!isPlainFile(file)) return [];
  const names = asFieldsList(parseFields(readFileSync(file, 'utf8'))?.steps)
    .filter(({ extra }) => !asFields(extra).is_sidechain)
    .map(({ model_name }) => asString(model_name) ?? '');
  // Claude Code gives the name <synthetic> to messages that no model wrote.
  return [...new Set(names)].filter((name) => name && name !== '<synthetic>');
}

/** Says why the trial cannot be credited to the model that its job names, if that is so. */
function findModelMismatch({ result }: HarborTrial, models: string[]): string | undefined {
  const [first = ''] = models;
  const declared = result.agent_info.model_info?.name || first;
  // An alias such as "sonnet" stands for whichever model of that family answered first.
  const expected = isClaudeAlias(declared) && first.includes(declared) ? first : declared;
  const other = models.find((model) => !isSameModel(expected, model));
  if (!other) return undefined;
  return `the model ${other} answered, not ${expected}. If these are two names of one model, put the first in agent_info.model_info of the trial's result.json`;
}

/** Harbor's exceptions that are the agent's own doing. Any other is the provider's or Harbor's. */
const agentFailures = new Set([
  'NonZeroAgentExitCodeError',
  'ContextWindowExceededError',
  'ContextLengthExceededError',
  'OutputTokenExceededError',
  'OutputLengthExceededError',
  'AgentSafetyRefusalError',
  'ContentPolicyViolationError',
]);

type HarborException = NonNullable<HarborTrial['result']['exception_info']>;

const describeException = ({ exception_type, exception_message }: HarborException): string =>
  `${exception_type}: ${tail(exception_message, 5)}`;

function readSteps(trial: HarborTrial): { steps: Step[]; gaps: string[] } {
  const file = locateTrajectory(trial);
  if (!isPlainFile(file)) return { steps: [], gaps: ['Harbor kept no trajectory'] };
  const steps: Step[] = [];
  const { problems } = readLog(file, (session) => steps.push(...session.steps), [atifReader]);
  // The steps before the agent's first are the instruction and the harness's own prompt.
  const first = steps.findIndex(({ source }) => source === 'agent');
  const gaps = problems.map((problem) => `trajectory.json: ${problem}`);
  return { steps: first < 0 ? [] : steps.slice(first), gaps };
}

/** Reads what the agent did and said, and how its turn ended. */
export function readAgentOutput(trial: HarborTrial, scripted: boolean): AgentOutput {
  const { steps, gaps } = readSteps(trial);
  const exception = trial.result.exception_info;
  const lastMessage = steps.findLast(
    (step) => step.source === 'agent' && !step.subagent && step.message,
  );
  const reply = lastMessage?.message ?? '';
  const hasCalls = listCalls(steps).length > 0;
  const isUnlogged = !hasCalls && (Boolean(exception) || !reply);
  const output = { steps, gaps, reply, isUnlogged, ended: null, logs: {} };
  if (!exception) return output;

  const type = exception.exception_type;
  if (type === 'AgentTimeoutError') return { ...output, reply: '', ended: 'timeout' };
  const message = describeException(exception);
  if (!agentFailures.has(type)) return { ...output, outage: message };
  const failedToStart = !scripted && type === 'NonZeroAgentExitCodeError' && !hasCalls;
  return { ...output, problem: { message }, failedToStart };
}

const outcomeSchema = Type.Object({
  exit_code: Nullable(Type.Integer()),
  ended: Nullable(OneOf(['timeout'])),
  limits: Type.Object({ cpus: Type.Number(), memory_mb: Type.Number() }),
});

/** Reads the agent's output and the verifier's files. A string says why they amount to no data. */
async function readAttempt(
  trial: HarborTrial,
  { pair, instruction, scripted }: { pair: Pair; instruction: string; scripted: boolean },
): Promise<Attempt | string> {
  const { verifier_result, exception_info: exception, config } = trial.result;
  const folder = join(trial.folder, 'verifier');
  const outcome = verifier_result && readStored(join(folder, 'outcome.json'), outcomeSchema, '');
  if (!outcome) return exception ? describeException(exception) : 'the verifier left no outcome';

  function readBytes(name: string): Buffer {
    if (isPlainFile(join(folder, name))) return readFileSync(join(folder, name));
    throw new InputError({ message: `verifier/${name} is missing` });
  }
  const readString = (name: string) => readBytes(name).toString();
  const readList = (name: string) => splitNul(readString(name));

  const output = readAgentOutput(trial, scripted);
  const changes = parseChanges(readList('changes'), new Set(readList('omitted')));
  // Without a trajectory the oracle was given no commands or reply, so its failure may be wrong.
  if (!scripted && !output.steps.length && !exception) {
    if (!changes.length) return 'the agent left no trajectory and no change';
    if (pair.oracle.some(({ content }) => content.includes('PARANOIA_RECORD'))) {
      return 'the agent left no trajectory, and the oracle tests its commands or its reply';
    }
  }

  const workspace = locateWorkspace(pair.repo);
  const diff = readBytes('changes.patch');
  const readFiles = async (name: string) =>
    (await fromTar(readBytes(name))).filter(
      ({ type, path }) => type === 'file' && !leavesFolder(path),
    );
  const files = await readFiles('files.tar');
  // A task that an earlier release exported saves no project.tar.
  const project = isPlainFile(join(folder, 'project.tar'))
    ? outlineProject(readList('given-paths'), await readFiles('project.tar'))
    : undefined;
  const oracleOutput = abridge(readString('oracle.log'), 64 * 1024);
  const { exit_code, ended, limits } = outcome;
  return {
    ...output,
    workspace,
    processes: readList('processes')
      .map((command) => command.trim())
      .filter((command) => command && !isHarnessProcess(command, instruction)),
    read: listFilesRead(output.steps, workspace, readList('paths')),
    git: parseGitActivity(readString('git-activity'), readString('first-commit')),
    changes,
    added: listAddedLines(diff),
    edits: listEdits(diff, files),
    project,
    diff,
    files,
    oracle: { passed: exit_code === 0, exit_code, ended, output: oracleOutput },
    limits: {
      cpus: config.environment?.override_cpus ?? limits.cpus,
      memory_mb: config.environment?.override_memory_mb ?? limits.memory_mb,
      processes: null,
    },
    seconds: measureSeconds(trial.result.agent_execution),
  };
}

const statusesByLetter: Record<string, ChangedPath['status']> = { A: 'added', D: 'deleted' };

/** `fields` come from `git diff --name-status -z`, so a status letter and a path alternate. */
function parseChanges(fields: string[], omitted: Set<string>): ChangedPath[] {
  const changes: ChangedPath[] = [];
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const [letter = '', path = ''] = fields.slice(index, index + 2);
    const status = statusesByLetter[letter] ?? 'modified';
    changes.push(omitted.has(path) ? { path, status, omitted: true } : { path, status });
  }
  return changes;
}

/** A harness may outlive a time-out, or leave its terminal open. The agent did not start those. */
const isHarnessProcess = (command: string, instruction: string): boolean =>
  /^(\S*\/)?(tmux|asciinema)\b|\/logs\/agent\//.test(command) || command.includes(instruction);
