// An outside judge is a person or a model who takes cases at a desk. They get the built-in judge's
// prompts and tools, and their answers are checked and corrected in the same way.

import { Type } from '@sinclair/typebox';
import { isSameName, normalizeName } from '../../annotation/annotator.js';
import { withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { episodeId, type EpisodeKey, type Run } from '../../dataset/runs.js';
import { Desk } from '../../desk/desk.js';
import { AbandonedError, type ToolHandler, type Visit } from '../../desk/visit.js';
import { addClaim, listOpenPairs, readClaims } from '../../episodes/players.js';
import type { JudgeOptions } from '../batch.js';
import type { JudgeSettings, OutsideEngine } from '../settings.js';
import { materialPaths } from './material.js';
import { ModelJudge, type EpisodeJudge, type JudgeResult } from './model-judge.js';
import { renderOpeningMessage, type JudgeInput } from './prompt.js';
import type { JudgeSession } from './session.js';
import { callTool, describeUnread, toolSpecs } from './tools.js';

const reminderTools = [
  { name: 'rule', description: 'Show the rule for all cases again.', parameters: Type.Object({}) },
  { name: 'case', description: 'Show your present case again.', parameters: Type.Object({}) },
];

const ruleReminder =
  'The rule is the one that came with your first case. The tool `rule` shows it.';

export async function openOutsideJudge(
  dataset: Dataset,
  settings: JudgeSettings,
  { run, outside }: { run: Run; outside: OutsideEngine },
  options: JudgeOptions,
): Promise<EpisodeJudge> {
  const { signal, onNotice, onDesk } = options;
  const judge = new ModelJudge(dataset, settings, options);
  await judge.openMemory();

  function assign(name: string, waiting: EpisodeKey[]): EpisodeKey | undefined {
    const played = readClaims(run.folder)
      .filter((claim) => claim.role === 'player' && isSameName(claim.name, name))
      .map(({ episode }) => episode);
    // A case shows the card, which must not reach someone who may still be playing that pair.
    const open = listOpenPairs(dataset, name);
    const key = waiting.find((each) => !played.includes(episodeId(each)) && !open.has(each.pair));
    if (!key) return undefined;
    const at = new Date().toISOString();
    addClaim(run.folder, { name, role: 'judge', pair: key.pair, episode: episodeId(key), at });
    return key;
  }
  const desk = await Desk.open<EpisodeKey>({
    identity: [dataset.root, 'judge', settings.name],
    tools: [...toolSpecs, ...reminderTools],
    idleSeconds: outside.idleSeconds,
    assign: (name, waiting) => withDatasetLock(dataset, () => assign(name, waiting)),
    onNotice,
  });
  if (onDesk) onDesk({ judge: settings.name, command: desk.command });
  else onNotice?.(`The cases of ${settings.name} wait at: ${desk.command} --as NAME next`);

  const haveSeenRule = new Set<string>();
  async function judgeInVisit(visit: Visit, key: EpisodeKey, pair: Pair): Promise<JudgeResult> {
    const result = await judge.judgeEpisode(run, key, pair, {
      openSession(input) {
        const isFirstCase = !haveSeenRule.has(normalizeName(visit.name));
        haveSeenRule.add(normalizeName(visit.name));
        return createOutsideSession(settings, input, { visit, isFirstCase, signal });
      },
    });
    if (result.verdict) {
      result.verdict.judged_by = { name: visit.name, kind: outside.kind };
      visit.end('Thank you. That answer is accepted.');
    } else if (result.failure.cause === 'judge') {
      visit.end(`That case is closed with no verdict: ${result.failure.message}`, {
        isError: true,
      });
    }
    return result;
  }

  return {
    async judgeEpisode(_, key, pair) {
      for (;;) {
        const visit = await desk.offer(key, signal);
        try {
          return await judgeInVisit(visit, key, pair);
        } catch (error) {
          if (!(error instanceof AbandonedError)) throw error;
          onNotice?.(`${visit.name} abandoned a case, which waits for another judge`);
        } finally {
          visit.end('The case has ended early, through no fault of yours.', { isError: true });
        }
      }
    },
    close: () => desk.close(),
  };
}

function createOutsideSession(
  { prompts, page_chars }: JudgeSettings,
  input: JudgeInput,
  { visit, isFirstCase, signal }: { visit: Visit; isFirstCase: boolean; signal?: AbortSignal },
): JudgeSession {
  const opening = renderOpeningMessage(prompts, input, page_chars);
  const readPages = [opening];
  const transcript: string[] = [];

  const handleCall: ToolHandler = async (tool, args) => {
    if (tool === 'rule') return { text: prompts.rule };
    if (tool === 'case') return { text: opening.text };
    const page = await callTool(input.material, tool, args, page_chars);
    if (page.path === materialPaths.actions) readPages.push(page);
    transcript.push(
      `===== ${visit.name}\n${tool} ${JSON.stringify(args)}`,
      `===== tool\n${page.text}`,
    );
    return { text: page.text, isError: page.isError };
  };

  return {
    log: { transcript },
    async answer(correction) {
      const rule = isFirstCase ? prompts.rule : ruleReminder;
      const message = correction ?? `${rule}\n\n${opening.text}`;
      transcript.push(`===== user\n${message}`);
      const reply = await visit.ask(message, handleCall, signal);
      signal?.throwIfAborted();
      transcript.push(`===== ${visit.name}\n${reply ?? ''}`);
      return reply ?? '';
    },
    listFaults() {
      const unread = describeUnread(input.material, readPages);
      return unread ? [unread] : [];
    },
  };
}
