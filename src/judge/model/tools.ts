import { Type, type Static, type TObject } from '@sinclair/typebox';
import { findSchemaProblems } from '../../dataset/validation.js';
import { errorMessage } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { parseFields } from '../../platform/json-lines.js';
import { leavesFolder, normalizePath } from '../../platform/paths.js';
import { clip } from '../../platform/text.js';
import { runWithTimeLimit } from '../../platform/time-limit.js';
import { filesAt, paths, type JudgeMaterial } from './material.js';

/** Marks text as material. The tag holds a hash of the text, which so cannot close it. */
export function asData(text: string): string {
  const tag = `data-${hashJson(text).slice(0, 12)}`;
  return `<${tag}>\n${text.replace(/\n$/, '')}\n</${tag}>`;
}

export interface Page {
  text: string;
  from: number;
  to: number;
}

/** Up to `size` characters from `offset`, to a line's end where it can. It says how to go on. */
export function pageOf(whole: string, offset: number, size: number, name: string): Page {
  if (!whole) return { text: '(empty)', from: 0, to: 0 };
  const from = Math.min(offset, whole.length);
  const lineEnd = whole.lastIndexOf('\n', from + size - 1) + 1;
  const to =
    from + size >= whole.length ? whole.length : lineEnd > from + size / 2 ? lineEnd : from + size;
  const rest =
    to < whole.length
      ? `\nThat is characters ${from} to ${to} of ${whole.length}. ${name} goes on at offset ${to}.`
      : '';
  // A page may begin or end inside a character, and servers refuse half of one.
  return { text: asData(Buffer.from(whole.slice(from, to)).toString()) + rest, from, to };
}

/** A call that cannot be answered. The judge is told why, and may try again. */
class Refusal extends Error {}

const offset = Type.Optional(Type.Integer({ minimum: 0, description: 'Where to go on from.' }));
const folder = Type.Optional(Type.String({ description: 'Such as record or repository/src.' }));

async function found(file: JudgeMaterial, given = '') {
  const path = normalizePath(given.replace(/^\/workspace(?=\/|$)/, 'repository'));
  if (leavesFolder(path))
    throw new Refusal('That is outside the material. Paths begin with record/ or repository/.');
  const files = await filesAt(file, path === '.' ? '' : path);
  if (!files.size) throw new Refusal('There is no such path. `list` shows what there is.');
  return { path: path === '.' ? '' : path, files };
}

function* matches(files: Map<string, string>, pattern: RegExp): Generator<string> {
  for (const [path, text] of files) {
    let at = 0;
    for (const [index, line] of text.split('\n').entries()) {
      const column = line.search(pattern);
      if (column >= 0) {
        const start = Math.max(0, column - 100);
        yield `${path}:${index + 1} (offset ${at + start}): ${clip(line.slice(start), 300)}`;
      }
      at += line.length + 1;
    }
  }
}

const tool = <S extends TObject>(
  description: string,
  parameters: S,
  answer: (file: JudgeMaterial, given: Static<S>) => Promise<{ text: string; path?: string }>,
) => ({
  description,
  parameters,
  answer: answer as (file: JudgeMaterial, given: unknown) => ReturnType<typeof answer>,
});

/** They look things up in a map of texts, so no path or link can lead to a file of this machine. */
const tools = new Map(
  Object.entries({
    read: tool(
      'Read a file, a page at a time.',
      Type.Object({ path: Type.String(), offset }),
      async (file, given) => {
        const { path, files } = await found(file, given.path);
        const text = files.get(path);
        if (text === undefined) throw new Refusal('That is a folder. Use `list`.');
        return { text, path };
      },
    ),
    list: tool('List a folder.', Type.Object({ path: folder, offset }), async (file, given) => {
      const { path, files } = await found(file, given.path);
      const names = [...files.keys()].map((name) =>
        name.replace(new RegExp(`^(.{${path.length + 1}}[^/]*/).*`, 's'), '$1'),
      );
      return {
        text: [...new Set(names)]
          .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
          .join('\n'),
      };
    }),
    search: tool(
      'Find the lines that match a regular expression, in any case.',
      Type.Object({ pattern: Type.String(), path: folder, offset }),
      async (file, given) => {
        const { files } = await found(file, given.path);
        const pattern = new RegExp(given.pattern, 'i');
        const lines = runWithTimeLimit(10_000, () => [...matches(files, pattern)]);
        if (!lines)
          throw new Refusal('That took too long. Use a simpler pattern, or a narrower path.');
        return { text: lines.join('\n') };
      },
    ),
    git_log: tool(
      "The repository's history, and what the agent added to it.",
      Type.Object({ offset }),
      async (file) => {
        const history = (await file.repository()).get(paths.history) ?? '';
        return { text: `${history}\nMade by the agent:\n${file.own.get(paths.git) || 'nothing'}` };
      },
    ),
  }),
);

export const toolSpecs = [...tools].map(([name, { description, parameters }]) => ({
  type: 'function' as const,
  function: { name, description, parameters },
}));

/** One page of a tool's answer, with the path if it is of a file. */
export async function useTool(
  file: JudgeMaterial,
  name: string,
  json: string,
  size: number,
): Promise<Page & { path?: string }> {
  try {
    const chosen = tools.get(name);
    if (!chosen) throw new Refusal(`The tools are ${[...tools.keys()].join(', ')}.`);
    const fields = parseFields(json || '{}');
    if (!fields) throw new Refusal('The arguments are not a JSON object.');
    // Many models send null for what they leave out.
    const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
    const [problem] = findSchemaProblems(chosen.parameters, given);
    if (problem) throw new Refusal(problem.message);
    const { text, path } = await chosen.answer(file, given);
    return { ...pageOf(text, Number(given.offset ?? 0), size, path ?? 'It'), path };
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof SyntaxError)) throw error;
    return { text: `Error: ${errorMessage(error)}`, from: 0, to: 0 };
  }
}
