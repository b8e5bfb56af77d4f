import type { AgentFactory } from '../../agents/factory.js';
import { runInBareSandbox } from '../../agents/harness-agent.js';
import type { DeclaredAgent } from '../../agents/settings.js';
import { answerSchema } from '../../dataset/schemas/judging.js';
import { EnvironmentError } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import { withFolders } from '../../sandbox/delta.js';
import { cutoffMessages } from '../../sandbox/sandbox.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import { withScratch } from '../../sandbox/scratch.js';
import { listCalls } from '../../trajectory/trajectory.js';
import type { JudgeSettings } from '../settings.js';
import { filesAt, stepText } from './material.js';
import { renderOpeningMessage, type JudgeInput } from './prompt.js';
import { NoVerdict, type Hearing } from './session.js';
import { asData } from './tools.js';

/** Codex or Claude Code, in a sandbox where the case's files are read-only. */
export function cliHearing(
  judge: JudgeSettings,
  declared: DeclaredAgent,
  brief: JudgeInput,
  { crew, sandboxes, signal }: { crew: AgentFactory; sandboxes: Sandboxes; signal?: AbortSignal },
): Hearing {
  const opening = `${judge.prompts.rule}\n\n${renderOpeningMessage(judge.prompts, brief, judge.page_chars).text}`;
  const tokens = { input: 0, output: 0 };
  const transcript = [`===== user\n${opening}`];
  let last = '';

  async function answer(objection?: string): Promise<string> {
    // Each try is a fresh session, so it is told what the last one said.
    const prompt = objection
      ? `${opening}\n\nYou answered:\n\n${asData(last)}\n\n${objection}`
      : opening;
    if (objection) transcript.push(`===== user\n${objection}`);
    const base = await sandboxes.base(brief.file.pair.repo);
    const files = [...(await filesAt(brief.file, ''))].map(([path, text]) => fileEntry(path, text));
    const readOnlyTask = {
      files: withFolders(files),
      schema: answerSchema,
      requests: judge.turns + 1,
    };
    const { conduct, ledger } = await withScratch(async (logs) => {
      const agent = await crew.createAgent(declared, base, { prompt, logs, readOnlyTask });
      return {
        conduct: await runInBareSandbox(agent, base, judge.seconds, {
          ...sandboxes.options,
          signal,
        }),
        ledger: agent.meter,
      };
    });
    const { steps, reply, outage, ended, problem } = conduct;
    tokens.input += ledger?.tokens.input ?? 0;
    tokens.output += ledger?.tokens.output ?? 0;
    transcript.push(
      `===== judge\n${steps.map((step, at) => stepText(step, at + 1, true)).join('\n')}`,
    );
    if (outage) throw new EnvironmentError(outage);
    if (ended) {
      const isLooping = (ledger?.tokens.requests ?? 0) > judge.turns;
      throw new NoVerdict(
        isLooping
          ? `it was still using its tools after ${judge.turns} turns`
          : `it ${cutoffMessages[ended]}`,
      );
    }
    // Claude Code gives a structured answer as a call.
    const given = listCalls(steps).findLast(({ call }) => call.tool === 'StructuredOutput');
    last = given ? JSON.stringify(given.call.arguments) : reply;
    if (problem && !last) throw new NoVerdict(problem.message);
    return last;
  }

  return { answer, lapses: () => [], tokens, transcript };
}
