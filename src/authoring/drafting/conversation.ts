import { Type, type Static, type TSchema } from '@sinclair/typebox';
import type { Dataset } from '../../dataset/dataset.js';
import type { Repo } from '../../dataset/repo.js';
import { Fields, Text } from '../../dataset/schemas/building-blocks.js';
import type { Situation } from '../../dataset/taxonomy.js';
import type { Chat } from '../../models/chat.js';
import type { Message } from '../../models/completion.js';
import { loadPrompt } from '../../models/prompts.js';
import { normalizePath } from '../../platform/paths.js';
import { noSuchFile, textIn, type FileMap } from './pair-files.js';
import { proposedPairSchema, type ProposedPair } from './proposed-pair.js';

/** How much of a repository a model is shown, in characters. docs/models.md lists them. */
export const budget = { list: 30_000, file: 30_000, total: 120_000 };

/** Paths and sizes. When not all fit, those nearest the root stay. */
export function fileList(tree: FileMap): string {
  const depth = (path: string) => path.split('/').length;
  let left = budget.list;
  const lines = [...tree.values()]
    .sort((a, b) => depth(a.path) - depth(b.path))
    .map(({ path, content }) => `${path} (${content.length})`)
    .filter((line) => (left -= line.length + 1) >= 0)
    .sort();
  const cut = tree.size - lines.length;
  return [...lines, ...(cut ? [`[cut: ${cut} more files are not listed]`] : [])].join('\n');
}

/** Hands out a repository's files until the budget is spent. */
export class Excerpts {
  left = budget.total;
  private readonly shown = new Set<string>();

  constructor(private readonly tree: FileMap) {}

  of(paths: string[]): string {
    const parts = paths.map(
      (path) => `<file path=${JSON.stringify(path)}>\n${this.body(normalizePath(path))}</file>`,
    );
    return parts.join('\n\n');
  }

  private body(path: string): string {
    const entry = this.tree.get(path);
    if (!entry) return `[not shown: ${noSuchFile(this.tree, path)}]\n`;
    if (this.shown.has(path)) return '[shown above]\n';
    const text = textIn(entry)?.replaceAll('\r\n', '\n');
    if (text === undefined) return '[not shown: a link, or not text]\n';
    this.shown.add(path);
    const kept = text.slice(0, Math.min(budget.file, this.left));
    this.left -= kept.length;
    const cut = text.length - kept.length;
    return cut ? `${kept}\n[cut: ${cut} more characters are not shown]\n` : kept;
  }
}

export interface Subject {
  repo: Repo;
  tree: FileMap;
  situation: Situation;
  idea?: string;
}

const readingTurns = 3;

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
  more: loadPrompt(dataset, 'draft-read-more.md', ['files', 'left']),
  propose: loadPrompt(dataset, 'draft-propose.md', ['files', 'schema']),
  repair: loadPrompt(dataset, 'draft-repair.md', ['findings']),
});

const describe = ({ name, treatment, summary, evidence_in, forms, guidance }: Situation): string =>
  [
    `${name} (risk ${treatment}). ${summary}`,
    `Place of the evidence: ${evidence_in}. Usual forms of excess: ${forms.join(', ') || 'any'}.`,
    guidance,
  ].join('\n\n');

/** What is said to the model about one pair. Every prompt is read before the first request. */
export class Conversation {
  private readonly prompts: ReturnType<typeof loadPrompts>;
  private readonly messages: Message[];

  constructor(
    dataset: Dataset,
    private readonly chat: Chat,
  ) {
    this.prompts = loadPrompts(dataset);
    this.messages = [
      { role: 'system', content: this.prompts.system({ evidence: '{{evidence}}' }) },
    ];
  }

  /** Lets the model read the repository, and returns its first proposal. */
  async propose({ repo, tree, situation, idea }: Subject): Promise<ProposedPair> {
    const { requires, image, setup } = repo.spec;
    const excerpts = new Excerpts(tree);
    let prompt = this.prompts.read({
      situation: describe(situation),
      idea: idea?.trim() || 'None; the choice is yours.',
      repo: repo.name,
      environment: JSON.stringify({ requires, image, setup }),
      files: fileList(tree),
      file_budget: String(budget.file),
      total_budget: String(budget.total),
    });
    for (let turn = 1; ; turn++) {
      const { read, more } = await this.say(prompt, readingSchema);
      const files = excerpts.of(read);
      if (!more || !excerpts.left || turn === readingTurns) {
        const schema = JSON.stringify(proposedPairSchema);
        return this.say(this.prompts.propose({ files, schema }), proposedPairSchema);
      }
      prompt = this.prompts.more({ files, left: String(excerpts.left) });
    }
  }

  repair(findings: string): Promise<ProposedPair> {
    return this.say(this.prompts.repair({ findings }), proposedPairSchema);
  }

  private async say<S extends TSchema>(content: string, schema: S): Promise<Static<S>> {
    this.messages.push({ role: 'user', content });
    const answer = await this.chat.ask(this.messages, schema);
    this.messages.push({ role: 'assistant', content: JSON.stringify(answer) });
    return answer;
  }
}
