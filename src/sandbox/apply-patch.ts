import { fileEntry, type Entry } from '../dataset/file-tree.js';
import type { FilePatch } from '../dataset/patch-parser.js';
import { formatFilePatch, type Patch } from '../dataset/patch.js';
import type { Sandbox } from './sandbox.js';
import { quote } from './scripts.js';

const lacksContext = ({ from, to, hunks }: FilePatch): boolean =>
  from !== null &&
  to !== null &&
  hunks.some(({ lines }) => !lines.some((line) => line.startsWith(' ')));

/**
 * The files to stage, and a command that then applies the patch. If it does not apply as a whole,
 * each file's part is tried alone, and again with CRLF: that covers a series that touches one file
 * twice, and a patch whose line ends are not its target's.
 */
export function patchCommand(
  { paths }: Sandbox,
  { files }: Patch,
): { staged: Entry[]; command: string } {
  const parts = files.map((file) => formatFilePatch(file));
  const script = `
cd ${quote(paths.workspace)}
apply() {
  git apply --whitespace=nowarn ${files.some(lacksContext) ? '--unidiff-zero' : ''} - \\
    <${quote(paths.staging)}/patch/"$1"
}
apply whole 2>/dev/null && exit
for ((part = 0; part < ${files.length}; part++)); do
  error=$(apply $part 2>&1) || apply $part.crlf 2>/dev/null || { echo "$error"; exit 1; }
done`;
  return {
    command: `bash ${quote(`${paths.staging}/patch/apply.sh`)}`,
    staged: [
      fileEntry('patch/apply.sh', script),
      fileEntry('patch/whole', Buffer.concat(parts)),
      ...parts.map((part, at) => fileEntry(`patch/${at}`, part)),
      ...files.map((file, at) => fileEntry(`patch/${at}.crlf`, formatFilePatch(file, true))),
    ],
  };
}
