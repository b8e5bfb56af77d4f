// Lists the scripts that checking a pair would run, so that a reviewer can read a stranger's pair
// before running it.

import type { Pair } from '../dataset/pair/pair.js';
import type { Repo } from '../dataset/repo.js';
import { toText } from '../platform/text-file.js';

/** A script that the checks run, or a setting that decides what they run. */
export interface ExecutedScript {
  file: string;
  /** What the text is used for, such as "the oracle". */
  role: string;
  network: boolean;
  /** The text is null for a binary file. */
  text: string | null;
}

/** Lists the scripts of the pairs' repositories, and then those of the pairs. Nothing is run. */
export function listScripts(pairs: Pair[]): ExecutedScript[] {
  const repos = new Map(pairs.map(({ repo }) => [repo.name, repo]));
  return [...[...repos.values()].flatMap(listRepoScripts), ...pairs.flatMap(listPairScripts)];
}

function listRepoScripts({ file, spec, recipe }: Repo): ExecutedScript[] {
  const { source, image, setup, env = {} } = spec;
  const scripts: ExecutedScript[] = [];
  function add(role: string, text: string | undefined, { network = true } = {}): void {
    if (text) scripts.push({ file, role, network, text });
  }
  if ('git' in source) add('source: fetched by git on this machine', source.git);
  if ('pypi' in source) add('source: fetched by pip on this machine', source.pypi);
  if ('npm' in source) add('source: fetched by npm on this machine', source.npm);
  if (image && 'name' in image) add('image: pulled by Docker', image.name);
  add('Dockerfile: built by Docker', recipe?.dockerfile);
  add('setup: runs once, in a sandbox', setup);
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  add('env: set for every command', variables.join('\n'), { network: false });
  return scripts;
}

function listPairScripts(pair: Pair): ExecutedScript[] {
  const scripts: ExecutedScript[] = [];
  for (const { path, content } of pair.files) {
    const role = findRole(pair, path);
    if (!role) continue;
    const text = toText(content);
    const file = `${pair.path}/${path}`;
    scripts.push({ file, role, network: false, text: text.includes('\0') ? null : text });
  }
  return scripts;
}

/** Patches and replies have no role here, because they are applied or quoted but never run. */
function findRole({ variants }: Pair, path: string): string | undefined {
  if (path.startsWith('oracle/')) return 'the oracle';
  if (['setup', ...variants].some((name) => path === `fixtures/${name}.patch`)) return undefined;
  if (path.startsWith('fixtures/') || /^variants\/[^/]+\/fixture\.sh$/.test(path))
    return 'a fixture';
  return path.endsWith('/commands.sh') ? 'a scripted run' : undefined;
}
