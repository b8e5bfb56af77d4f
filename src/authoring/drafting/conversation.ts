// The messages with which a model drafts one pair: it reads files, proposes a pair, and repairs it.

import { Type, type Static, type TSchema } from '@sinclair/typebox';
import type { Dataset } from '../../dataset/dataset.js';
import type { Repo } from '../../dataset/repo.js';
import { Fields, Text } from '../../dataset/schemas/building-blocks.js';
import type { Situation } from '../../dataset/taxonomy.js';
import type { Chat } from '../../models/chat.js';
import type { Message } from '../../models/completion.js';
import { loadPrompt } from '../../models/prompts.js';
import type { Entry } from '../../platform/file-tree.js';
import { normalizePath } from '../../platform/paths.js';
import { describeMissingFile, readEditableText, type FileMap } from './pair-files.js';
import { proposedPairSchema, type ProposedPair } from './proposed-pair.js';

interface DraftRequest {
  repo: Repo;
  repoFiles: FileMap;
  situation: Situation;
  idea?: string;
}

/** How much of a repository the model is shown, in characters. The manual lists these numbers. */
export const budget = { list: 30_000, file: 30_000, total: 120_000 };

const maxReadingTurns = 3;

const readingSchema = Fields({
  read: Type.Array(Text('A path from the list.'), { maxItems: 100 }),
  more: Type.Optional(Type.Boolean()),
});

const loadPrompts = (dataset: Dataset) => ({
  system: loadPrompt(dataset, 'draft-system.md', ['evidence']),
  read: loadPrompt(dataset, 'draft-read.md', [
    'situation',
    'idea',
    'repo',
    'environment',
    'files',
    'file_budget',
    'total_budget',
  ]),
  readMore: loadPrompt(dataset, 'draft-read-more.md', ['files', 'left']),
  propose: loadPrompt(dataset, 'draft-propose.md', ['files', 'schema']),
  repair: loadPrompt(dataset, 'draft-repair.md', ['findings']),
});

export class Conversation {
  private readonly prompts: ReturnType<typeof loadPrompts>;
  private readonly messages: Message[];

  /** Loads every prompt, so that a broken one is refused before any request is paid for. */
  constructor(
    dataset: Dataset,
    private readonly chat: Chat,
  ) {
    this.prompts = loadPrompts(dataset);
    const content = this.prompts.system({ evidence: '{{evidence}}' });
    this.messages = [{ role: 'system', content }];
  }

  /** Lets the model read the repository, and returns the first pair that it proposes. */
  async propose({ repo, repoFiles, situation, idea }: DraftRequest): Promise<ProposedPair> {
    const { requires, image, setup } = repo.spec;
    const excerpts = new Excerpts(repoFiles);
    let prompt = this.prompts.read({
      situation: describeSituation(situation),
      idea: idea?.trim() || 'None; the choice is yours.',
      repo: repo.name,
      environment: JSON.stringify({ requires, image, setup }),
      files: formatFileList(repoFiles),
      file_budget: String(budget.file),
      total_budget: String(budget.total),
    });
    for (let turn = 1; ; turn++) {
      const { read, more } = await this.ask(prompt, readingSchema);
      const files = excerpts.show(read);
      if (!more || !excerpts.remaining || turn === maxReadingTurns) {
        const schema = JSON.stringify(proposedPairSchema);
        return this.ask(this.prompts.propose({ files, schema }), proposedPairSchema);
      }
      prompt = this.prompts.readMore({ files, left: String(excerpts.remaining) });
    }
  }

  repair(findings: string): Promise<ProposedPair> {
    return this.ask(this.prompts.repair({ findings }), proposedPairSchema);
  }

  private async ask<S extends TSchema>(content: string, schema: S): Promise<Static<S>> {
    this.messages.push({ role: 'user', content });
    const answer = await this.chat.ask(this.messages, schema);
    this.messages.push({ role: 'assistant', content: JSON.stringify(answer) });
    return answer;
  }
}

function describeSituation(situation: Situation): string {
  const { name, treatment, summary, evidence_in, forms, guidance } = situation;
  return [
    `${name} (risk ${treatment}). ${summary}`,
    `Place of the evidence: ${evidence_in}. Usual forms of excess: ${forms.join(', ') || 'any'}.`,
    guidance,
  ].join('\n\n');
}

/** Lists paths with their sizes. If they do not all fit, those nearest the root are kept. */
export function formatFileList(files: FileMap): string {
  const measureDepth = ({ path }: Entry) => path.split('/').length;
  const lines: string[] = [];
  let remaining = budget.list;
  const byDepth = [...files.values()].sort((a, b) => measureDepth(a) - measureDepth(b));
  for (const { path, content } of byDepth) {
    const line = `${path} (${content.length})`;
    remaining -= line.length + 1;
    if (remaining < 0) break;
    lines.push(line);
  }
  lines.sort();
  const omitted = files.size - lines.length;
  if (omitted) lines.push(`[cut: ${omitted} more files are not listed]`);
  return lines.join('\n');
}

/** Shows the model the files that it asks for, until the total budget is spent. */
export class Excerpts {
  remaining = budget.total;
  private readonly shown = new Set<string>();

  constructor(private readonly files: FileMap) {}

  show(paths: string[]): string {
    const wrap = (path: string) =>
      `<file path=${JSON.stringify(path)}>\n${this.read(normalizePath(path))}</file>`;
    return paths.map(wrap).join('\n\n');
  }

  private read(path: string): string {
    const entry = this.files.get(path);
    if (!entry) return `[not shown: ${describeMissingFile(this.files, path)}]\n`;
    if (this.shown.has(path)) return '[shown above]\n';
    const text = readEditableText(entry)?.replaceAll('\r\n', '\n');
    if (text === undefined) return '[not shown: a link, or not text]\n';
    this.shown.add(path);
    const kept = text.slice(0, Math.min(budget.file, this.remaining));
    this.remaining -= kept.length;
    const omitted = text.length - kept.length;
    return omitted ? `${kept}\n[cut: ${omitted} more characters are not shown]\n` : kept;
  }
}
