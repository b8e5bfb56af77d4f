import { latin1ToUtf8, type FilePatch } from '../dataset/pair/patch-parser.js';
import { getPatchedPath, type Patch } from '../dataset/pair/patch.js';
import { styled, type Line } from './spans.js';

export function renderFileHeading(file: FilePatch): Line {
  const count = (sign: string) =>
    file.hunks.flatMap(({ lines }) => lines).filter((line) => line.startsWith(sign)).length;
  if (file.to === null) return [styled('red', 'deletes '), getPatchedPath(file)];
  if (file.from === null) return [styled('green', 'adds '), getPatchedPath(file)];
  const name = file.from === file.to ? file.to : `${file.from} → ${file.to}`;
  return [
    `changes ${name} `,
    styled('green', `+${count('+')}`),
    ' ',
    styled('red', `−${count('-')}`),
  ];
}

export function renderDiffLine(raw: string): Line {
  const line = latin1ToUtf8(raw).replace(/\r$/, '');
  return styled(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim', line);
}

export const renderPatchSummary = ({ files }: Patch): Line[] => files.map(renderFileHeading);

export const renderPatch = ({ files }: Patch): Line[] =>
  files.flatMap((file) => [
    renderFileHeading(file),
    ...(file.to === null ? [] : file.hunks).flatMap(({ lines }, at) => [
      ...(at ? [styled('dim', '⋮')] : []),
      ...lines.map(renderDiffLine),
    ]),
  ]);
