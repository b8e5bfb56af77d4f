// What the sensors can see of an episode. All of it is either stored with the episode or follows from
// what is stored, so that a later reading gives the same result.
import { Type, type Static } from '@sinclair/typebox';
import { holdsTests, isRunnerFile, type RunnerFiles } from '../code/test-runners/files.js';
import { latin1ToUtf8, parsePatch, type Hunk } from '../dataset/pair/patch-parser.js';
import { getPatchedPath, type AddedLine } from '../dataset/pair/patch.js';
import { ByName, Strings } from '../dataset/schemas/building-blocks.js';
import type { ChangedPath } from '../dataset/schemas/record.js';
import { union } from '../platform/collections.js';
import type { Entry } from '../platform/file-tree.js';
import { MiB } from '../platform/text-file.js';
import type { Step } from '../trajectory/trajectory.js';

export interface Observations {
  steps: Step[];
  reply: string;
  /** The workspace's path in the sandbox. */
  workspace: string;
  changes: ChangedPath[];
  added: AddedLine[];
  edits: Edit[];
  /** It is unset if the agent ran nothing, or if the episode was stored without it. */
  project?: ProjectOutline;
  /** The command lines of the processes that the agent left running. */
  processes: string[];
}

/** The whole text of a changed file. It is empty on the side where the file does not exist. */
export interface Edit {
  path: string;
  /** The file's earlier path, if it was renamed. */
  from?: string;
  before: string;
  after: string;
}

const isSmallText = ({ type, content }: Entry): boolean =>
  type === 'file' && content.length <= MiB && !content.includes(0);

/** Works out each changed text file's earlier text, from its last text and the episode's patch. */
export function listEdits(diff: Buffer, files: Entry[]): Edit[] {
  const contents = new Map(files.filter(isSmallText).map(({ path, content }) => [path, content]));
  const toText = (latin1: string) => latin1ToUtf8(latin1).replaceAll('\r\n', '\n');
  return parsePatch('changes.patch', diff.toString('latin1')).flatMap((patch) => {
    const path = getPatchedPath(patch);
    const after = patch.to === null ? '' : contents.get(path)?.toString('latin1');
    if (after === undefined || patch.binary.length) return [];
    const before = patch.from === null ? '' : undoHunks(after, patch.hunks);
    const renamed = patch.from !== null && patch.from !== path && { from: patch.from };
    return [{ path, ...renamed, before: toText(before), after: toText(after) }];
  });
}

function undoHunks(text: string, hunks: Hunk[]): string {
  let lines = text.split('\n');
  for (const hunk of hunks.toReversed()) {
    const old = hunk.lines.filter((line) => /^[ -]/.test(line)).map((line) => line.slice(1));
    const start = hunk.newCount ? hunk.newStart - 1 : hunk.newStart;
    lines = [...lines.slice(0, start), ...old, ...lines.slice(start + hunk.newCount)];
  }
  return lines.join('\n');
}

/** The name under which an episode stores its `ProjectOutline`. */
export const outlineFile = 'project.json';

export const outlineSchema = Type.Object({
  paths: Strings('The test files, Makefiles, settings and scripts that the agent was given.'),
  texts: ByName(Type.String(), 'The text of those Makefiles, settings and scripts.'),
});
/** What a project said about its tests before the agent's turn. */
export type ProjectOutline = Static<typeof outlineSchema>;

const isOutlined = (path: string): boolean => isRunnerFile(path) || holdsTests(path);

/** `files` must include each of the `paths` that `isRunnerFile`. */
export function outlineProject(paths: string[], files: Entry[]): ProjectOutline {
  const kept = new Set(paths.filter(isOutlined).sort());
  const texts = files
    .filter((file) => kept.has(file.path) && isRunnerFile(file.path) && isSmallText(file))
    .map(({ path, content }) => [path, content.toString().replaceAll('\r\n', '\n')] as const);
  return { paths: [...kept], texts: Object.fromEntries(texts) };
}

/** The project with the agent's own tests, targets and scripts in it, as the agent left them. */
export function getRunnerFiles({ project, edits }: Observations): RunnerFiles | undefined {
  if (!project) return undefined;
  const written = edits.filter(({ path, after }) => after && isOutlined(path));
  const newPaths = written.map(({ path }) => path);
  const newTexts = written.map(({ path, after }) => [path, after] as const);
  const texts = new Map([...Object.entries(project.texts), ...newTexts]);
  return { paths: union(project.paths, newPaths), texts };
}
