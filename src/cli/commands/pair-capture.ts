import {
  capture,
  findWorkingCopy,
  listOpenParts,
  type Capture,
} from '../../authoring/working-copy/working-copy.js';
import { openDataset } from '../../dataset/dataset.js';
import { selectPair } from '../../dataset/pair/selection.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { nextInPair } from '../next-in-pair.js';

export function captureLine({ file, changed, commits, paths }: Capture): string {
  if (!changed) return `${file} is unchanged.`;
  if (!paths.length) return `Removed ${file}, which no longer changes anything.`;
  return `Captured ${file}: ${plural(paths.length, 'file')}${commits ? ` in ${plural(commits, 'commit')}` : ''}.`;
}

export default async function pairCapture({
  args: [name],
  options,
  folder,
  terminal,
}: Invocation<{ part?: string; force?: boolean }>) {
  const dataset = openDataset(folder);
  const here = name === undefined ? findWorkingCopy(dataset, process.cwd()) : undefined;
  const id = name === undefined ? here?.id : selectPair(dataset, name);
  const part = options.part ?? here?.part;
  const parts = part === undefined ? (id ? listOpenParts(dataset, id) : []) : [part];
  if (!id || !parts.length) {
    const hint = 'Open one with `paranoia pair edit PAIR --part PART`, and name the pair.';
    throw new InputError({ message: 'there is no working copy to capture', hint });
  }
  const captured: Capture[] = [];
  for (const each of parts) captured.push(await capture(dataset, id, each, options));
  terminal.result({ captured }, () => [...captured.map(captureLine), nextInPair(dataset, id)]);
  return exitStatus.fine;
}
