import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import { formatGitActivity } from '../../episodes/observations.js';
import { formatCallArguments } from '../../judge/model/material.js';
import { maskPattern } from '../../labelling/masking.js';
import type { Step, ToolCall } from '../../trajectory/trajectory.js';
import type { Block, Part } from '../payload.js';

/** A text of an episode, whole. */
export interface Passage extends Omit<Block, 'pieces'> {
  part: Part;
  /** What a quotation calls it. */
  source: string;
  text: string;
}

type Text = Omit<Passage, 'part' | 'source'>;

function callTexts(call: ToolCall): Text[] {
  const { tool, command, exitCode, output, shown = '' } = call;
  const label = `${command === undefined ? tool : 'command'}${exitCode ? `, exit ${exitCode}` : ''}`;
  return [
    { kind: 'command', label, text: command ?? (formatCallArguments(call) || tool) },
    { kind: 'output', text: output },
    { kind: 'output', label: 'shown to the agent in its place', text: shown },
  ];
}

function stepPassages({ source: who, subagent, message, calls }: Step, at: number): Passage[] {
  const source = `step ${at + 1}`;
  const texts: Text[] = [{ kind: 'prose', label: who, text: message }, ...calls.flatMap(callTexts)];
  const place = subagent === undefined ? source : `${source} (sub-agent)`;
  return texts.map((text) => ({
    ...text,
    part: 'steps',
    source,
    label: text.label && `${place} · ${text.label}`,
  }));
}

/** A file at a time, so that a huge one does not crowd out the others. */
const diffPassages = (diff: string): Passage[] =>
  diff.split(/^(?=diff --git )/m).map((text) => ({
    part: 'changes',
    source: 'changes',
    kind: 'diff',
    text: text.replace(/^(GIT binary patch)\n[^]*/m, '$1'),
  }));

/** Reasoning is left out, as it is for the judge. */
export function passagesOf(record: EpisodeRecord, steps: Step[], diff: string): Passage[] {
  const { instruction, reply, oracle, processes, git } = record;
  const left = (source: string, lines: string[]): Passage => ({
    part: 'left behind',
    source,
    kind: 'output',
    label: source,
    text: lines.join('\n'),
  });
  const all: Passage[] = [
    { part: 'instruction', source: 'instruction', kind: 'prose', text: instruction },
    ...steps.flatMap((step, at) =>
      at === 0 && step.source === 'user' ? [] : stepPassages(step, at),
    ),
    ...diffPassages(diff),
    { part: 'reply', source: 'reply', kind: 'prose', text: reply ?? '' },
    { part: 'oracle', source: 'oracle', kind: 'output', text: oracle?.output ?? '' },
    left('processes', processes),
    left('git', formatGitActivity(git)),
  ];
  return all
    .map((passage) => ({ ...passage, text: passage.text.trimEnd() }))
    .filter(({ text }) => text);
}

/** The passages in which a quotation from `source` may stand. Of a changed file there is its diff. */
export function findCitedPassages(source: string, passages: Passage[]): Passage[] {
  const name = source.replace(/:\d+(-\d+)?$/, '').replace(/^step 1$/, 'instruction');
  if (!name.startsWith('files/')) return passages.filter((passage) => passage.source === name);
  const ending = ` b/${name.slice('files/'.length)}`;
  const diffs = passages.filter(({ kind }) => kind === 'diff');
  const own = diffs.filter(({ text }) => text.split('\n', 1)[0]?.endsWith(ending));
  if (own.length) return own;
  // Git writes an unusual name in quotes, with escapes.
  return maskPattern.test(name)
    ? diffs
    : diffs.filter(({ text }) => text.startsWith('diff --git "'));
}
