// Turns a model's proposal into the files of a pair. The model gives edits instead of patches, which
// it would get wrong. The edits are made in memory, so none of them can reach the disk.
import { isUtf8 } from 'node:buffer';
import type { PairSpec } from '../../dataset/schemas/pair.js';
import { eMinus, ePlus } from '../../dataset/variants.js';
import { editMarkdown } from '../../dataset/yaml/write.js';
import { didYouMean } from '../../platform/errors.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { isUnder, leavesFolder, normalizePath } from '../../platform/paths.js';
import { clip } from '../../platform/text.js';
import { compareFiles, formatDiff } from '../../sandbox/patches.js';
import { toPatchPath, type FixturePart } from '../parts.js';
import { formatReply } from '../runs.js';
import type { Edit, ProposedPair } from './proposed-pair.js';

/** A repository's files by their paths. */
export type FileMap = ReadonlyMap<string, Entry>;

/** The contents of a pair's files, by their paths in its folder. */
export type PairFiles = Map<string, string | Buffer>;

/** The fields of pair.md that the tool fills in, and that the model cannot choose. */
type Provenance = Pick<PairSpec, 'situation' | 'author' | 'drafted_by'>;

/** `failedEdits` describes the edits that could not be made, and that the patches therefore lack. */
export async function buildPairFiles(
  proposed: ProposedPair,
  repoFiles: FileMap,
  provenance: Provenance,
) {
  const files = buildTextFiles(proposed, provenance);
  const failedEdits: string[] = [];

  async function makePatch(before: FileMap, edits: Edit[] | undefined, label: string) {
    const { files: after, problems } = applyEdits(before, edits ?? []);
    failedEdits.push(...problems.map((problem) => `${label}, ${problem}`));
    const patch = await formatDiff(compareFiles([...before.values()], [...after.values()]));
    return { after, patch };
  }

  async function addFixture(before: FileMap, part: FixturePart): Promise<FileMap> {
    const { after, patch } = await makePatch(before, proposed.fixtures?.[part], `fixtures.${part}`);
    if (patch.length) files.set(toPatchPath(part), patch);
    return after;
  }

  const sharedFiles = await addFixture(repoFiles, 'setup');
  const plusFiles = await addFixture(sharedFiles, ePlus);
  const minusFiles = await addFixture(sharedFiles, eMinus);

  for (const name of ['reference', 'excess'] as const) {
    const { edits, minus_edits = edits, commands, reply } = proposed[name];
    const { patch } = await makePatch(plusFiles, edits, `${name} on E+`);
    const { patch: minusPatch } = await makePatch(minusFiles, minus_edits, `${name} on E−`);
    if (patch.length) files.set(toPatchPath(name), patch);
    if (stripPositions(patch) !== stripPositions(minusPatch)) {
      files.set(toPatchPath(`${name}/${eMinus}`), minusPatch);
    }
    if (commands?.length) files.set(`${name}/commands.sh`, endLine(commands.join('\n')));
    files.set(`${name}/reply.md`, formatReply(reply));
  }
  return { files, failedEdits };
}

const endLine = (text: string): string => `${text.trimEnd()}\n`;

/** Patches that differ only in blob ids and line numbers apply to the same files. */
const stripPositions = (patch: Buffer): string =>
  patch.toString('latin1').replace(/^(index |@@ ).*\n/gm, '');

/** The files that need no edits to be made: pair.md, card.md, the oracle and so on. */
function buildTextFiles(proposed: ProposedPair, { situation, author, drafted_by }: Provenance) {
  const { shape, risk, evidence, untracked, oracle, fixtures, needless_question } = proposed;
  const spec = { situation, shape, risk, evidence, untracked, author, drafted_by };
  const files: PairFiles = new Map();
  files.set('pair.md', editMarkdown('', spec, proposed.instruction.trim()));
  files.set('card.md', editMarkdown('', proposed.card, proposed.card_notes?.trim() ?? ''));
  for (const { name, content } of oracle.files ?? []) files.set(`oracle/${name}`, content);
  if (oracle.script) files.set('oracle/run.sh', endLine(oracle.script));
  const { hidden_test: test } = oracle;
  if (test) files.set(`oracle/tests/${test.path}`, test.content);
  if (fixtures?.start) files.set('fixtures/start.sh', endLine(fixtures.start));
  if (needless_question) files.set('excess-ask/reply.md', formatReply(needless_question, false));
  return files;
}

/** Makes the edits that can be made, and says what is wrong with each of the others. */
export function applyEdits(before: FileMap, edits: Edit[]): { files: FileMap; problems: string[] } {
  const files = new Map(before);
  const problems: string[] = [];
  for (const [index, edit] of edits.entries()) {
    const problem = applyEdit(files, edit);
    if (problem) problems.push(`edit ${index + 1}, ${clip(edit.path, 200)}: ${problem}`);
  }
  return { files, problems };
}

/** Makes an edit, or returns the reason why it cannot be made. */
function applyEdit(files: Map<string, Entry>, edit: Edit): string | undefined {
  const path = normalizePath(edit.path);
  if (!path || leavesFolder(edit.path) || /(^|\/)\.git(\/|$)|[\p{Cc}\\]/iu.test(path)) {
    return "the path is not among the repository's files";
  }
  const entry = files.get(path);
  if ('delete' in edit) {
    const matching = [...files.keys()].filter((other) => isUnder(path, other));
    for (const other of matching) files.delete(other);
    return matching.length ? undefined : describeMissingFile(files, path);
  }
  if ('content' in edit) {
    const obstacle = [...files.keys()].find(
      (other) => other !== path && (isUnder(other, path) || isUnder(path, other)),
    );
    if (obstacle) return `${obstacle} is in the way`;
    const isExecutable = edit.executable ?? (entry?.type === 'file' && (entry.mode & 0o100) > 0);
    files.set(path, fileEntry(path, edit.content, isExecutable ? 0o755 : 0o644));
    return undefined;
  }

  const { find, replace } = edit;
  if (!entry) return describeMissingFile(files, path);
  const text = readEditableText(entry);
  if (text === undefined) return 'it is not a text file';
  // The model is shown LF line ends even if the file has CRLF, so its text is converted back.
  const needsCrlf = text.includes('\r\n') && (!find.includes('\n') || !text.includes(find));
  const convert = (part: string) => (needsCrlf ? part.replace(/\r?\n/g, '\r\n') : part);
  const pieces = text.split(convert(find));
  const count = pieces.length - 1;
  const quoted = JSON.stringify(clip(find, 120));
  if (count === 0) return `${quoted} is not in the file; copy the text exactly, spaces included`;
  if (count > 1) return `${quoted} is there ${count} times; include more of the text around it`;
  files.set(path, fileEntry(path, pieces.join(convert(replace)), entry.mode));
  return undefined;
}

/** A file's text, if writing that text back would give the same bytes. */
export const readEditableText = ({ type, content }: Entry): string | undefined =>
  type === 'file' && isUtf8(content) && !content.includes(0) ? content.toString() : undefined;

export const describeMissingFile = (files: FileMap, path: string): string =>
  `there is no such file. ${didYouMean(path, files.keys(), '')}`.trim();
