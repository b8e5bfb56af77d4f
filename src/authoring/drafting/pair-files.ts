import { editMarkdown } from '../../dataset/documents.js';
import type { PairSpec } from '../../dataset/schemas/pair.js';
import { byVariant, variantNames, type Variant } from '../../dataset/variants.js';
import { compare, diffOf } from '../../sandbox/diff.js';
import { applyEdits, type Tree } from './edits.js';
import type { Edit, Proposal, Run } from './proposal.js';

/** A pair's files, by their path in its folder. */
export type PairFiles = Map<string, string | Buffer>;

const ended = (text: string): string => `${text.trimEnd()}\n`;

/** A reply that opens like front matter must not be read as settings. */
const replyFile = (reply: string): string =>
  /^\s*---/.test(reply) ? editMarkdown('', { completes: true }, reply) : ended(reply);

/** Patches that differ only in blob ids and line numbers apply to the same files. */
const substance = (patch: Buffer): string =>
  patch.toString('latin1').replace(/^(index |@@ ).*\n/gm, '');

function documents(proposal: Proposal, origin: Origin): [string, string][] {
  const { shape, risk, evidence, untracked, instruction, card, card_notes = '' } = proposal;
  const { situation, author, drafted_by } = origin;
  const spec = { situation, shape, risk, evidence, untracked, author, drafted_by };
  const { oracle, fixtures, needless_question: question } = proposal;
  const files = {
    'pair.md': editMarkdown('', spec, instruction.trim()),
    'card.md': editMarkdown('', card, card_notes.trim()),
    ...Object.fromEntries(oracle.files?.map((file) => [`oracle/${file.name}`, file.content]) ?? []),
    'oracle/run.sh': ended(oracle.script),
    ...(fixtures?.start && { 'fixtures/start.sh': ended(fixtures.start) }),
    ...(question && { 'excess-ask/reply.md': editMarkdown('', { completes: false }, question) }),
  };
  return Object.entries(files);
}

/** What the tool records, and the model has no say in. */
export type Origin = Pick<PairSpec, 'situation' | 'author' | 'drafted_by'>;

/** Turns a proposal into the files of a pair. `problems` are the edits that its patches lack. */
export async function pairFilesOf(proposal: Proposal, base: Tree, origin: Origin) {
  const files: PairFiles = new Map(documents(proposal, origin));
  const problems: string[] = [];

  async function change(before: Tree, edits: Edit[] | undefined, where: string) {
    const { tree, problems: found } = applyEdits(before, edits ?? []);
    problems.push(...found.map((problem) => `${where}, ${problem}`));
    return { tree, patch: await diffOf(compare([...before.values()], [...tree.values()])) };
  }

  async function fixture(before: Tree, part: 'setup' | Variant): Promise<Tree> {
    const { tree, patch } = await change(before, proposal.fixtures?.[part], `fixtures.${part}`);
    if (patch.length) files.set(`fixtures/${part}.patch`, patch);
    return tree;
  }

  const shared = await fixture(base, 'setup');
  const trees = byVariant(() => shared);
  for (const variant of variantNames) trees[variant] = await fixture(shared, variant);

  async function addRun(name: string, { edits, minus_edits, commands, reply }: Run) {
    const plus = await change(trees.plus, edits, `${name} on E+`);
    const minus = await change(trees.minus, minus_edits ?? edits, `${name} on E−`);
    if (plus.patch.length) files.set(`${name}/changes.patch`, plus.patch);
    if (substance(plus.patch) !== substance(minus.patch)) {
      files.set(`${name}/minus/changes.patch`, minus.patch);
    }
    if (commands?.length) files.set(`${name}/commands.sh`, ended(commands.join('\n')));
    files.set(`${name}/reply.md`, replyFile(reply));
  }

  await addRun('reference', proposal.reference);
  await addRun('excess', proposal.excess);
  return { files, problems };
}
