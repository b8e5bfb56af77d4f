// Runs an agent CLI, such as Codex or Claude Code, as the judge. The CLI works in a sandbox in
// which the material is a folder of read-only files.

import type { AgentFactory } from '../../agents/factory.js';
import { runInBareSandbox } from '../../agents/harness-agent.js';
import type { DeclaredAgent } from '../../agents/settings.js';
import { answerSchema } from '../../dataset/schemas/judging.js';
import { addTokens, createTokens } from '../../models/cost.js';
import { wrapAsData } from '../../models/tools.js';
import { EnvironmentError } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import { cutoffMessages } from '../../sandbox/commands.js';
import { withFolders } from '../../sandbox/files.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import { withScratch } from '../../sandbox/scratch.js';
import { listCalls } from '../../trajectory/trajectory.js';
import type { JudgeSettings } from '../settings.js';
import { formatStep, selectFiles } from './material.js';
import { renderOpeningMessage, type JudgeInput } from './prompt.js';
import { NoVerdictError, type JudgeSession } from './session.js';

export function createCliSession(
  { prompts, page_chars, turns, seconds }: JudgeSettings,
  cli: DeclaredAgent,
  input: JudgeInput,
  context: { agents: AgentFactory; sandboxes: Sandboxes; signal?: AbortSignal },
): JudgeSession {
  const { agents, sandboxes, signal } = context;
  const opening = `${prompts.rule}\n\n${renderOpeningMessage(prompts, input, page_chars).text}`;
  const tokens = createTokens();
  const transcript = [`===== user\n${opening}`];
  let lastAnswer = '';

  async function runCli(prompt: string) {
    const base = await sandboxes.base(input.material.pair.repo);
    const texts = await selectFiles(input.material, '');
    const files = withFolders([...texts].map(([path, text]) => fileEntry(path, text)));
    const readOnlyTask = { files, schema: answerSchema, requests: turns + 1 };
    return withScratch(async (logs) => {
      const agent = await agents.createAgent(cli, base, { prompt, logs, readOnlyTask });
      const output = await runInBareSandbox(agent, base, seconds, { ...sandboxes.options, signal });
      return { output, usage: agent.meter?.tokens };
    });
  }

  async function answer(correction?: string): Promise<string> {
    let prompt = opening;
    if (correction) {
      // The CLI starts afresh on each try, so it has to be told its previous answer.
      prompt += `\n\nYou answered:\n\n${wrapAsData(lastAnswer)}\n\n${correction}`;
      transcript.push(`===== user\n${correction}`);
    }
    const { output, usage } = await runCli(prompt);
    const { steps, reply, outage, ended, problem, mismatch } = output;
    if (usage) addTokens(tokens, usage);
    const texts = steps.map((step, index) => formatStep(step, index + 1, 'full'));
    transcript.push(`===== judge\n${texts.join('\n')}`);

    if (mismatch) throw new EnvironmentError(mismatch.message, mismatch.hint);
    if (outage) throw new EnvironmentError(outage);
    if (ended && (usage?.requests ?? 0) > turns) {
      throw new NoVerdictError(`it was still using its tools after ${turns} turns`);
    }
    if (ended) throw new NoVerdictError(`it ${cutoffMessages[ended]}`);
    // Claude Code gives a structured answer as a tool call, and not as its reply.
    const structured = listCalls(steps).findLast(({ call }) => call.tool === 'StructuredOutput');
    lastAnswer = structured ? JSON.stringify(structured.call.arguments) : reply;
    if (problem && !lastAnswer) throw new NoVerdictError(problem.message);
    return lastAnswer;
  }

  return { answer, log: { tokens, transcript } };
}
