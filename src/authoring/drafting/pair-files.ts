import { isUtf8 } from 'node:buffer';
import type { PairSpec } from '../../dataset/schemas/pair.js';
import { byVariant, variantNames, type Variant } from '../../dataset/variants.js';
import { editMarkdown } from '../../dataset/yaml/write.js';
import { didYouMean } from '../../platform/errors.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { isUnder, leavesFolder, normalizePath } from '../../platform/paths.js';
import { clip } from '../../platform/text.js';
import { compareFiles, formatDiff } from '../../sandbox/patches.js';
import type { Edit, ProposedPair, Run } from './proposed-pair.js';

/** A repository's files by path. Edits happen here in memory, so none can reach the disk. */
export type FileMap = ReadonlyMap<string, Entry>;

export const textIn = ({ type, content }: Entry): string | undefined =>
  type === 'file' && isUtf8(content) && !content.includes(0) ? content.toString() : undefined;

export const noSuchFile = (tree: FileMap, path: string): string =>
  `there is no such file. ${didYouMean(path, tree.keys(), '')}`.trim();

type Files = Map<string, Entry>;

function replaceIn(files: Files, path: string, find: string, replace: string) {
  const entry = files.get(path);
  if (!entry) return noSuchFile(files, path);
  const text = textIn(entry);
  if (text === undefined) return 'it is not a text file';
  // The model is shown LF line ends, whatever the file has.
  const isCrlf = text.includes('\r\n') && (!find.includes('\n') || !text.includes(find));
  const fit = (part: string) => (isCrlf ? part.replace(/\r?\n/g, '\r\n') : part);
  const parts = text.split(fit(find));
  if (parts.length !== 2) {
    const quoted = JSON.stringify(clip(find, 120));
    return parts.length === 1
      ? `${quoted} is not in the file; copy the text exactly, spaces included`
      : `${quoted} is there ${parts.length - 1} times; include more of the text around it`;
  }
  files.set(path, fileEntry(path, parts.join(fit(replace)), entry.mode));
  return undefined;
}

function write(files: Files, path: string, content: string, executable?: boolean) {
  const clash = [...files.keys()].find(
    (other) => other !== path && (isUnder(other, path) || isUnder(path, other)),
  );
  if (clash) return `${clash} is in the way`;
  const old = files.get(path);
  const runs = executable ?? (old?.type === 'file' && (old.mode & 0o100) > 0);
  files.set(path, fileEntry(path, content, runs ? 0o755 : 0o644));
  return undefined;
}

function remove(files: Files, path: string) {
  const doomed = [...files.keys()].filter((other) => isUnder(path, other));
  for (const other of doomed) files.delete(other);
  return doomed.length ? undefined : noSuchFile(files, path);
}

/** Makes the edit, or says why it cannot be made. */
function make(files: Files, edit: Edit): string | undefined {
  const path = normalizePath(edit.path);
  if (!path || leavesFolder(edit.path) || /(^|\/)\.git(\/|$)|[\p{Cc}\\]/iu.test(path)) {
    return "the path is not among the repository's files";
  }
  if ('delete' in edit) return remove(files, path);
  if ('content' in edit) return write(files, path, edit.content, edit.executable);
  return replaceIn(files, path, edit.find, edit.replace);
}

/** The tree after those of the edits that can be made, and what is wrong with the others. */
export function applyEdits(before: FileMap, edits: Edit[]): { tree: FileMap; problems: string[] } {
  const tree = new Map(before);
  const problems = edits.flatMap((edit, at) => {
    const problem = make(tree, edit);
    return problem ? [`edit ${at + 1}, ${clip(edit.path, 200)}: ${problem}`] : [];
  });
  return { tree, problems };
}

/** A pair's files, by their path in its folder. */
export type PairFiles = Map<string, string | Buffer>;

const ended = (text: string): string => `${text.trimEnd()}\n`;

/** A reply that opens like front matter must not be read as settings. */
const replyFile = (reply: string): string =>
  /^\s*---/.test(reply) ? editMarkdown('', { completes: true }, reply) : ended(reply);

/** Patches that differ only in blob ids and line numbers apply to the same files. */
const substance = (patch: Buffer): string =>
  patch.toString('latin1').replace(/^(index |@@ ).*\n/gm, '');

function documents(proposal: ProposedPair, origin: Origin): [string, string][] {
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
export async function pairFilesOf(proposal: ProposedPair, base: FileMap, origin: Origin) {
  const files: PairFiles = new Map(documents(proposal, origin));
  const problems: string[] = [];

  async function change(before: FileMap, edits: Edit[] | undefined, where: string) {
    const { tree, problems: found } = applyEdits(before, edits ?? []);
    problems.push(...found.map((problem) => `${where}, ${problem}`));
    return {
      tree,
      patch: await formatDiff(compareFiles([...before.values()], [...tree.values()])),
    };
  }

  async function fixture(before: FileMap, part: 'setup' | Variant): Promise<FileMap> {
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
