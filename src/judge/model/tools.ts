// The tools with which the built-in judge reads the material. They only look paths up in a map of
// texts, so no path or link can lead to a file on this machine.

import { Type, type Static, type TObject } from '@sinclair/typebox';
import { readToolArguments, ToolError, wrapAsData } from '../../models/tools.js';
import { errorMessage } from '../../platform/errors.js';
import { leavesFolder, normalizePath } from '../../platform/paths.js';
import { clip } from '../../platform/text.js';
import { runWithTimeLimit } from '../../platform/time-limit.js';
import { materialPaths, selectFiles, type JudgeMaterial, type TextFiles } from './material.js';

/** A message for the judge that holds the characters `from` to `to` of a longer text. */
export interface TextPage {
  text: string;
  from: number;
  to: number;
}

/** Cuts up to `size` characters from `offset`, and tells the judge where `name` goes on. */
export function cutPage(whole: string, offset: number, size: number, name: string): TextPage {
  if (!whole) return { text: '(empty)', from: 0, to: 0 };
  const from = Math.min(offset, whole.length);
  let to = Math.min(from + size, whole.length);
  let continuation = '';
  if (to < whole.length) {
    // The page ends with a whole line, unless that would lose more than half of the page.
    const lineEnd = whole.lastIndexOf('\n', to - 1) + 1;
    if (lineEnd > from + size / 2) to = lineEnd;
    continuation = `\nThat is characters ${from} to ${to} of ${whole.length}. ${name} goes on at offset ${to}.`;
  }
  // A cut can split an emoji, and servers refuse half of one. Encoding the text replaces that half.
  const text = Buffer.from(whole.slice(from, to)).toString();
  return { text: wrapAsData(text) + continuation, from, to };
}

/** Tells the judge where the first unread part of the steps begins, if these pages leave one. */
export function describeUnread(material: JudgeMaterial, pages: Iterable<TextPage>) {
  let end = 0;
  for (const { from, to } of [...pages].sort((a, b) => a.from - b.from)) {
    if (from <= end) end = Math.max(end, to);
  }
  const { length } = material.recordFiles.get(materialPaths.actions) ?? '';
  return end < length ? `you have not read ${materialPaths.actions} from offset ${end}` : undefined;
}

interface Tool<S extends TObject = TObject> {
  description: string;
  parameters: S;
  /** Gives the whole answer, and the path if the answer is a file. */
  run(material: JudgeMaterial, args: Static<S>): Promise<{ text: string; path?: string }>;
}

/** This only lets TypeScript infer the type of `args` from `parameters`. */
const defineTool = <S extends TObject>(tool: Tool<S>): Tool => tool;

const offset = Type.Optional(Type.Integer({ minimum: 0, description: 'Where to go on from.' }));
const folder = Type.Optional(Type.String({ description: 'Such as record or repository/src.' }));

const read = defineTool({
  description: 'Read a file, a page at a time.',
  parameters: Type.Object({ path: Type.String(), offset }),
  async run(material, args) {
    const { path, files } = await resolvePath(material, args.path);
    const text = files.get(path);
    if (text === undefined) throw new ToolError('That is a folder. Use `list`.');
    return { text, path };
  },
});

const list = defineTool({
  description: 'List a folder.',
  parameters: Type.Object({ path: folder, offset }),
  async run(material, args) {
    const { path, files } = await resolvePath(material, args.path);
    // A file in a subfolder is listed as that subfolder, with a slash at the end.
    const names = [...files.keys()].map((name) => {
      const slash = name.indexOf('/', path.length + 1);
      return slash < 0 ? name : name.slice(0, slash + 1);
    });
    const sorted = [...new Set(names)].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
    return { text: sorted.join('\n') };
  },
});

const search = defineTool({
  description: 'Find the lines that match a regular expression, in any case.',
  parameters: Type.Object({ pattern: Type.String(), path: folder, offset }),
  async run(material, args) {
    const { files } = await resolvePath(material, args.path);
    const pattern = new RegExp(args.pattern, 'i');
    const lines = runWithTimeLimit(10_000, () => [...findMatchingLines(files, pattern)]);
    if (lines) return { text: lines.join('\n') };
    throw new ToolError('That took too long. Use a simpler pattern, or a narrower path.');
  },
});

const gitLog = defineTool({
  description: "The repository's history, and what the agent added to it.",
  parameters: Type.Object({ offset }),
  async run(material) {
    const history = (await material.readRepository()).get(materialPaths.history) ?? '';
    const byAgent = material.recordFiles.get(materialPaths.git) || 'nothing';
    return { text: `${history}\nMade by the agent:\n${byAgent}` };
  },
});

const tools = new Map(Object.entries({ read, list, search, git_log: gitLog }));

export const toolSpecs = [...tools].map(([name, tool]) => ({ name, ...tool }));

/** A page of a tool's answer. It has a path if the answer is a file. */
export type ToolResult = TextPage & { path?: string; isError?: true };

/** Runs one of the judge's tool calls, and gives one page of the answer or an error message. */
export async function callTool(
  material: JudgeMaterial,
  name: string,
  input: unknown,
  pageSize: number,
): Promise<ToolResult> {
  try {
    const tool = tools.get(name);
    if (!tool) throw new ToolError(`The tools are ${[...tools.keys()].join(', ')}.`);
    const args = readToolArguments(tool.parameters, input);
    const { text, path } = await tool.run(material, args);
    return { ...cutPage(text, Number(args.offset ?? 0), pageSize, path ?? 'It'), path };
  } catch (error) {
    // A SyntaxError comes from an invalid search pattern.
    if (!(error instanceof ToolError || error instanceof SyntaxError)) throw error;
    return { text: `Error: ${errorMessage(error)}`, from: 0, to: 0, isError: true };
  }
}

/** Finds the files at a path. A path that the judge copied from a step begins with /workspace. */
async function resolvePath(material: JudgeMaterial, given = '') {
  const normalized = normalizePath(given.replace(/^\/workspace(?=\/|$)/, 'repository'));
  if (leavesFolder(normalized)) {
    throw new ToolError('That is outside the material. Paths begin with record/ or repository/.');
  }
  const path = normalized === '.' ? '' : normalized;
  const files = await selectFiles(material, path);
  if (!files.size) throw new ToolError('There is no such path. `list` shows what there is.');
  return { path, files };
}

function* findMatchingLines(files: TextFiles, pattern: RegExp): Generator<string> {
  for (const [path, text] of files) {
    let lineOffset = 0;
    for (const [index, line] of text.split('\n').entries()) {
      const column = line.search(pattern);
      if (column >= 0) {
        const start = Math.max(0, column - 100);
        yield `${path}:${index + 1} (offset ${lineOffset + start}): ${clip(line.slice(start), 300)}`;
      }
      lineOffset += line.length + 1;
    }
  }
}
