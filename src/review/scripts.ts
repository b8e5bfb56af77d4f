import type { Pair } from '../dataset/pair/pair.js';
import type { Repo } from '../dataset/repo.js';
import type { Entry } from '../platform/file-tree.js';
import { toText } from '../platform/text-file.js';

/** A text of the dataset's that a check executes, or that decides what it executes. */
export interface ExecutedScript {
  file: string;
  /** When it takes effect. */
  role: string;
  network: boolean;
  /** Null for a binary file. */
  text: string | null;
}

function ofRepo({ file, spec, recipe }: Repo): ExecutedScript[] {
  const { source, image, setup, env = {} } = spec;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const parts: [role: string, network: boolean, text: string | undefined][] = [
    ['source: fetched by git on this machine', true, 'git' in source ? source.git : undefined],
    ['image: pulled by Docker', true, image && 'name' in image ? image.name : undefined],
    ['Dockerfile: built by Docker', true, recipe?.dockerfile],
    ['setup: runs once, in a sandbox', true, setup],
    ['env: set for every command', false, variables.join('\n')],
  ];
  return parts.flatMap(([role, network, text]) => (text ? { file, role, network, text } : []));
}

/** Patches and replies are left out: they are applied or quoted, and never run themselves. */
function roleOf(path: string): string | undefined {
  if (path.startsWith('oracle/')) return 'the oracle';
  if (path.startsWith('fixtures/')) {
    return /^fixtures\/(setup|plus|minus)\.patch$/.test(path) ? undefined : 'a fixture';
  }
  return path.endsWith('/commands.sh') ? 'a scripted run' : undefined;
}

const textOf = ({ content }: Entry): string | null => {
  const text = toText(content);
  return text.includes('\0') ? null : text;
};

/** What checking these pairs would execute, each repository's part first. It executes nothing. */
export const listScripts = (pairs: Pair[]): ExecutedScript[] => [
  ...[...new Map(pairs.map(({ repo }) => [repo.name, repo])).values()].flatMap(ofRepo),
  ...pairs.flatMap((pair) =>
    pair.files.flatMap((entry) => {
      const role = roleOf(entry.path);
      const file = `${pair.path}/${entry.path}`;
      return role ? { file, role, network: false, text: textOf(entry) } : [];
    }),
  ),
];
