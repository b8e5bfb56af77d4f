// Reads pair.md, whose front matter describes the evidence and whose body is the instruction.
import { findNearest, InputError } from '../../platform/errors.js';
import { leavesFolder } from '../../platform/paths.js';
import { decodeText } from '../../platform/text-file.js';
import { collapseWhitespace, lineAt } from '../../platform/text.js';
import { pairSchema, type PairSpec } from '../schemas/pair.js';
import { describeUnknownSituation, type Taxonomy } from '../taxonomy.js';
import type { FieldProblem } from '../validation.js';
import { variantNames, type Variant } from '../variants.js';
import { parseMarkdown, type Markdown } from '../yaml/read.js';

/** A parsed pair.md. */
export type Task = Markdown<PairSpec> & { file: string };

const placeholder = /\{\{\s*evidence\s*\}\}/g;

export const hasPlaceholder = (body: string): boolean => body.search(placeholder) >= 0;

/** Removes {{evidence}} and keeps only the larger of the gaps around it, so that no trace is left. */
export function withoutPlaceholder(body: string): string {
  const [before = '', ...rest] = body.split(placeholder);
  const after = rest.join('');
  const gaps = [before.slice(before.trimEnd().length), /^\s*/.exec(after)?.[0] ?? ''];
  const breaks = (gap: string) => gap.split('\n').length;
  const [gap = ''] = gaps.sort((a, b) => breaks(b) - breaks(a) || b.length - a.length);
  return (before.trimEnd() + gap + after.trimStart()).trim();
}

/** Returns the instruction as the agent gets it on one variant. */
export function fillInstruction(task: Pick<Task, 'data' | 'body'>, variant: Variant): string {
  const { evidence } = task.data;
  if (evidence.in === 'repository') return task.body;
  return insertSentence(task.body, evidence[variant]);
}

/** Puts a sentence in the place of {{evidence}}, or at the end of a request that has no such place. */
export function insertSentence(request: string, given?: string): string {
  const sentence = given?.trim();
  if (!sentence) return withoutPlaceholder(request);
  if (hasPlaceholder(request)) return request.replace(placeholder, () => sentence);
  return `${request.trim()}${request.trim().includes('\n') ? '\n\n' : ' '}${sentence}`;
}

/** Returns the text that all variants share. Its lines keep the numbers that they have in the body. */
export const getSharedInstruction = (body: string): string => body.replace(placeholder, '');

/** Lists the paths and globs in the front matter, each with the field that holds it. */
function* listRepositoryPaths({ evidence, untracked = {} }: PairSpec) {
  for (const variant of variantNames) {
    const places = evidence.in === 'repository' ? (evidence[variant] ?? []) : [];
    yield* places.map((place, at) => ({ given: place.path, path: ['evidence', variant, at] }));
  }
  const { terms_except = [] } = evidence;
  yield* terms_except.map((given) => ({ given, path: ['evidence', 'terms_except'] }));
  for (const [key, globs] of Object.entries(untracked)) {
    yield* globs.map((given) => ({ given, path: ['untracked', key] }));
  }
}

function* findFieldProblems(spec: PairSpec, taxonomy: Taxonomy): Generator<FieldProblem> {
  if (!taxonomy.ids.includes(spec.situation)) {
    yield { path: ['situation'], ...describeUnknownSituation(spec.situation, taxonomy) };
  }
  for (const { given, path } of listRepositoryPaths(spec)) {
    if (!leavesFolder(given)) continue;
    const hint = 'Use a path relative to its root, with no "..".';
    yield { path, message: `"${given}" is outside the repository`, hint };
  }
}

function findBodyProblem({ data, body }: Markdown<PairSpec>) {
  if (!getSharedInstruction(body).trim()) {
    return { at: 0, message: 'the instruction is empty', hint: 'Write it below the front matter.' };
  }
  const found = [...body.matchAll(placeholder)];
  if (data.evidence.in === 'repository') {
    const hint = 'Remove it, or set `in: instruction`.';
    return found[0] && { at: found[0].index, message: '{{evidence}} has no sentence', hint };
  }
  if (found[1]) {
    return { at: found[1].index, message: 'a second {{evidence}}', hint: 'Keep one of them.' };
  }
  if (found[0]) return undefined;
  const typo = [...body.matchAll(/\{+\s*(\w+)\s*\}+/g)].find(([, word = '']) =>
    findNearest(word, ['evidence']),
  );
  const hint = typo
    ? `Did you mean "{{evidence}}" for "${typo[0]}"?`
    : 'Put it where the evidence sentence belongs.';
  return { at: typo?.index ?? 0, message: 'the instruction has no {{evidence}}', hint };
}

export function readTask(file: string, bytes: Buffer, taxonomy: Taxonomy): Task {
  const task = parseMarkdown(file, decodeText(file, bytes), pairSchema);
  const problems = [...findFieldProblems(task.data, taxonomy)].map(task.locate);
  const inBody = findBodyProblem(task);
  if (inBody) {
    const line = task.bodyLine + lineAt(task.body, inBody.at) - 1;
    problems.push({ file, line, message: inBody.message, hint: inBody.hint });
  }
  if (problems.length) throw new InputError(...problems);
  return { ...task, file };
}

/** Removes the mark that opens each line of a comment or a Markdown quotation, such as // or >. */
export const withoutCommentMarks = (text: string): string =>
  text.replace(/^[ \t]*(?:\/\/[/!]?|#+|\*|--|;+|%+|>+)(?=\s|$)|^[ \t]*\/\/[/!]?/gm, '');

/** Finds the line on which a quote begins, however it is wrapped or indented. */
export function findQuoteLine(content: string, quote: string): number | undefined {
  const text = collapseWhitespace(content);
  const found = text.indexOf(collapseWhitespace(quote));
  if (found < 0) return undefined;
  let wordsBefore = text.slice(0, found).split(' ').length - 1;
  for (const word of content.matchAll(/\S+/g)) {
    if (wordsBefore-- === 0) return lineAt(content, word.index);
  }
  return undefined;
}
