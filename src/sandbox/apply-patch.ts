import { formatFilePatch, lacksContext, pathOf, type Patch } from '../dataset/patch.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { indent, tail } from '../platform/text.js';
import { groupBy } from '../stats/summary.js';
import type { Sandbox } from './sandbox.js';
import { quote } from './scripts.js';

/**
 * The files to stage, and a command that then applies the patch. A series goes commit by commit,
 * since within one patch git renames a file as it was before any edit. Where a commit does not
 * apply, each file's part is tried alone and again with CRLF, in case that is how its target ends.
 */
export function patchCommand(
  { paths }: { paths: Pick<Sandbox['paths'], 'workspace' | 'staging'> },
  { files }: Patch,
): { staged: Entry[]; command: string } {
  const commits = [...groupBy(files.entries(), ([, file]) => file.commit).values()];
  const script = `
cd ${quote(paths.workspace)}
apply() {
  git apply --whitespace=nowarn ${files.some(lacksContext) ? '--unidiff-zero' : ''} - \\
    <${quote(paths.staging)}/patch/"$1"
}
apply_each() {
  for part; do
    error=$(apply $part 2>&1) || apply $part.crlf 2>/dev/null || { echo "$error"; exit 1; }
  done
}
${commits.map((parts, at) => `apply commit${at} 2>/dev/null || apply_each ${parts.map(([part]) => part).join(' ')}`).join('\n')}`;
  return {
    command: `bash ${quote(`${paths.staging}/patch/apply.sh`)}`,
    staged: [
      fileEntry('patch/apply.sh', script),
      ...commits.map((parts, at) =>
        fileEntry(
          `patch/commit${at}`,
          Buffer.concat(parts.map(([, file]) => formatFilePatch(file))),
        ),
      ),
      ...files.flatMap((file, part) => [
        fileEntry(`patch/${part}`, formatFilePatch(file)),
        fileEntry(`patch/${part}.crlf`, formatFilePatch(file, true)),
      ]),
    ],
  };
}

/** A patch's failure, at the line of the hunk that git names. */
export function patchProblem(patch: Patch, where: string, output: string) {
  const start = /patch failed: .*:(\d+)/.exec(output)?.[1];
  const file = patch.files.find((part) => output.includes(` ${pathOf(part)}:`));
  const hunk = file?.hunks.find(({ oldStart }) => oldStart === Number(start));
  return {
    file: patch.file,
    line: (hunk ?? file)?.line,
    message: `does not apply to ${where}:\n${indent(tail(output))}`,
    hint: 'Make it again on top of the fixtures before it, in the studio or with `paranoia pair edit`. A run that needs another patch on E− gets it with `--part RUN/minus`.',
  };
}
