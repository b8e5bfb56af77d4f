// The loop in which a model works through tools, and its shell. Drafting a pair and repairing a
// recipe each bring their own prompts, their further tools, and the test of when the work is over.

import { Type, type Static, type TObject } from '@sinclair/typebox';
import { OverBudgetError, TokenBudget } from '../../models/budget.js';
import type { Chat } from '../../models/chat.js';
import {
  detachFromHistory,
  type Completion,
  type Message,
  type Offer,
} from '../../models/completion.js';
import { readToolArguments, ToolError, wrapAsData } from '../../models/tools.js';
import { ContextOverflowError } from '../../models/transport.js';
import { InputError } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { abridge, clip, collapseWhitespace } from '../../platform/text.js';
import { cutoffMessages, runStagedScript, toExecLimits } from '../../sandbox/commands.js';
import { readNetworkSettings } from '../../sandbox/environment.js';
import { stageFiles } from '../../sandbox/files.js';
import { withSandbox, type SandboxOptions } from '../../sandbox/sandbox.js';
import type { ExecutionOptions, Workspace } from '../../sandbox/sandboxes.js';

export interface AgentOptions extends ExecutionOptions {
  /** A name under `models` in paranoia.yaml. By default the first is used. */
  model?: string;
  /** How many times a failed attempt may go back to the model. The default is 3. */
  repairs?: number;
  /** The most tokens that may go in and out. The default is 2,000,000. */
  budget?: number;
}

export const defaultBudget = 2_000_000;

/** The most characters of one result that the model is shown. */
export const resultSize = 20_000;

const maxRequests = 200;

/**
 * Servers refuse a limit that is beyond their model, and a low limit cuts off a long file. So a
 * reply is limited only once the budget has less room than any model's longest reply.
 */
const replyLimits = { replyTokens: 16_000, unlimitedFrom: 400_000 };

export interface Tool<S extends TObject = TObject> {
  name: string;
  description: string;
  parameters: S;
  /** Returns the result for the model. An InputError goes to the model too, which may try again. */
  run(args: Static<S>): string | Promise<string>;
}

/** This only lets TypeScript infer the type of `args` from `parameters`. */
export const defineTool = <S extends TObject>(tool: Tool<S>): Tool => tool;

/** An error for the user, which ends the work instead of going to the model. */
export class StopError extends InputError {}

export interface AgentTask {
  system: string;
  opening: string;
  tools: Tool[];
  isOver(): boolean;
  /** Answers a reply that calls no tool. Without an answer, the model has given up. */
  answerReply?(): Promise<string | undefined>;
}

/** `over` means that the task itself ended the work. `note` is the last thing that the model said. */
export interface AgentEnding {
  ended: 'over' | 'budget' | 'gave-up';
  note: string;
}

export async function runAgent(
  chat: Chat,
  task: AgentTask,
  { budget = defaultBudget, onStep }: AgentOptions,
): Promise<AgentEnding> {
  const messages: Message[] = [
    { role: 'system', content: task.system },
    { role: 'user', content: hidePasswords(task.opening) },
  ];
  const offer = {
    tools: task.tools,
    spending: { budget: new TokenBudget(budget), ...replyLimits },
  };
  let note = '';
  for (let requests = 0; !task.isOver(); requests++) {
    const completion = requests < maxRequests && (await requestTurn(chat, messages, offer));
    if (!completion) return { ended: 'budget', note };
    const { text, calls, original, input } = completion;
    note = text.trim();
    if (!calls.length) {
      const answer = await task.answerReply?.();
      if (answer === undefined) return { ended: 'gave-up', note };
      messages.push(
        { role: 'assistant', content: text },
        { role: 'user', content: hidePasswords(answer) },
      );
      continue;
    }
    messages.push({ role: 'assistant', content: text, original, tokensBefore: input });
    for (const call of calls) {
      if (task.isOver()) break;
      const result = await callTool(task.tools, call, onStep);
      messages.push({ role: 'tool', call, content: hidePasswords(result) });
    }
  }
  return { ended: 'over', note };
}

/** A `setup` gets the user's proxy and package-index URLs, and may print or store their passwords. */
function hidePasswords(text: string): string {
  const settings = Object.values(readNetworkSettings()).join(' ');
  // A token may stand in the place of the user's name, so the whole login is hidden first.
  const logins = [/(?<=\/\/)[^/\s]+@/g, /[^/:@\s]+@/g].flatMap(
    (each) => settings.match(each) ?? [],
  );
  return logins.reduce((rest, login) => rest.replaceAll(login, '[password]@'), text);
}

const removedNotice = '[Removed to make room. Call the tool again if you need this.]';

/**
 * Sends the conversation. If it overflows the context, the older half of the results is dropped.
 * Gives undefined if the budget does not cover the request and its reply.
 */
async function requestTurn(
  chat: Chat,
  messages: Message[],
  offer: Offer,
): Promise<Completion | undefined> {
  try {
    const completion = await chat.turn(messages, offer);
    if (!completion.cut) return completion;
    throw chat.createCutReplyError();
  } catch (error) {
    if (error instanceof OverBudgetError) return undefined;
    const results = messages.filter(
      ({ role, content }) => role === 'tool' && content.length > removedNotice.length,
    );
    if (!(error instanceof ContextOverflowError) || !results.length) throw error;
    for (const result of results.slice(0, Math.ceil(results.length / 2))) {
      result.content = removedNotice;
    }
    messages.forEach(detachFromHistory);
    return requestTurn(chat, messages, offer);
  }
}

async function callTool(
  tools: Tool[],
  { toolName, input }: Completion['calls'][number],
  onStep: ProgressOptions['onStep'],
): Promise<string> {
  const tool = tools.find(({ name }) => name === toolName);
  if (!tool) return `Error: The tools are ${tools.map(({ name }) => name).join(', ')}.`;
  try {
    const args = readToolArguments(tool.parameters, input);
    const subject = args.command ?? args.path;
    onStep?.(
      clip(collapseWhitespace(`${tool.name} ${typeof subject === 'string' ? subject : ''}`), 100),
    );
    return await tool.run(args);
  } catch (error) {
    const isForModel = error instanceof ToolError || error instanceof InputError;
    if (!isForModel || error instanceof StopError) throw error;
    return `Error: ${abridge(error.message, resultSize)}`;
  }
}

export const commandSchema = Type.String({ description: 'A bash script.' });

/** Runs a model's command in a sandbox of its own, so that no command can spoil a later one. */
export async function runCommand(
  workspace: Workspace,
  command: string,
  { limits, signal }: SandboxOptions,
): Promise<string> {
  const { exitCode, ended, stdout } = await withSandbox(workspace, signal, async (sandbox) => {
    await stageFiles(sandbox, [fileEntry('command.sh', command)]);
    return runStagedScript(sandbox, 'command.sh', toExecLimits(limits.script_seconds, limits));
  });
  const ending = ended ? cutoffMessages[ended] : `exited with status ${String(exitCode)}`;
  return `It ${ending}.\n${wrapAsData(abridge(stdout, resultSize))}`;
}

/** Warns before a model gets a shell that is not kept away from this machine. */
export function noteMissingIsolation({ base }: Workspace, { onNotice }: ProgressOptions): void {
  if (base.isIsolated) return;
  onNotice?.(
    `The ${base.kind} sandbox isolates nothing: the model's commands can reach your files and the network`,
  );
}

/** Lists paths. If they do not all fit, those nearest the root are kept. */
export function formatFileList(paths: string[]): string {
  const byDepth = paths.toSorted((a, b) => a.split('/').length - b.split('/').length);
  const omitted = paths.length - 400;
  const lines = byDepth.slice(0, 400).sort();
  if (omitted > 0) lines.push(`[cut: ${omitted} more files are not listed]`);
  return wrapAsData(lines.join('\n'));
}
