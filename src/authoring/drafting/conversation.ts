import { Type, type Static, type TSchema } from '@sinclair/typebox';
import type { Dataset } from '../../dataset/dataset.js';
import type { Repo } from '../../dataset/repo.js';
import { Fields, Text } from '../../dataset/schemas/building-blocks.js';
import type { Situation } from '../../dataset/taxonomy.js';
import type { Chat } from '../../models/chat.js';
import type { Message } from '../../models/completion.js';
import { loadPrompt } from '../../models/prompts.js';
import type { Tree } from './edits.js';
import { budget, Excerpts, fileList } from './excerpts.js';
import { proposalSchema, type Proposal } from './proposal.js';

export interface Subject {
  repo: Repo;
  tree: Tree;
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
  async propose({ repo, tree, situation, idea }: Subject): Promise<Proposal> {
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
        const schema = JSON.stringify(proposalSchema);
        return this.say(this.prompts.propose({ files, schema }), proposalSchema);
      }
      prompt = this.prompts.more({ files, left: String(excerpts.left) });
    }
  }

  repair(findings: string): Promise<Proposal> {
    return this.say(this.prompts.repair({ findings }), proposalSchema);
  }

  private async say<S extends TSchema>(content: string, schema: S): Promise<Static<S>> {
    this.messages.push({ role: 'user', content });
    const answer = await this.chat.ask(this.messages, schema);
    this.messages.push({ role: 'assistant', content: JSON.stringify(answer) });
    return answer;
  }
}
