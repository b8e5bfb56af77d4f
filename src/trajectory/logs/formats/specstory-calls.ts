import { completeCall, createCall, isKnownShell, meaningOf } from '../../tool-calls.js';
import type { ToolCall } from '../../trajectory.js';

const entities = new Map([
  ['&#96;', '`'],
  ['&lt;', '<'],
  ['&gt;', '>'],
  ['&quot;', '"'],
  ['&amp;', '&'],
]);
const unescaped = (text: string) => text.replace(/&#?\w{2,4};/g, (all) => entities.get(all) ?? all);

const closingTags = /^(?:<\/details>)?(?:<\/tool-use>)?\s*$/;
const isFence = (line: string) => line.startsWith('```');
const codeSpan = (line = '') => /^`(.+)`$/.exec(line.trim())?.[1];

/** From the first fence to the last, since an output may hold fences of its own. */
function fenced(lines: string[]): string | undefined {
  const [start, end] = [lines.findIndex(isFence), lines.findLastIndex(isFence)];
  return start < 0 ? undefined : lines.slice(start + 1, end > start ? end : undefined).join('\n');
}

/** A command is in a shell block that comes first, in the summary, or on a line of its own. */
function commandAndOutput(summary: string, body: string[]): [string | undefined, string[]] {
  const start = body.findIndex(isFence);
  const end = body.findIndex((line, at) => at > start && isFence(line));
  if (/^```(?:bash|sh|shell)$/.test(body[start] ?? '') && end > start)
    return [body.slice(start + 1, end).join('\n'), body.slice(end + 1)];
  const spans = [summary, ...(start < 0 ? body : body.slice(0, start))].map(codeSpan);
  return [/^• Run command: (.+)/s.exec(summary)?.[1] ?? spans.find(Boolean), body];
}

function pathsIn(summary: string, body: string[]): string[] {
  const patched = body.flatMap(
    (line) => /^\*\*(?:Add|Update|Modify|Delete): `(.+)`\*\*$/.exec(line)?.[1] ?? [],
  );
  const path =
    /^• \w+ file: (.+)/.exec(summary)?.[1] ??
    codeSpan(summary) ??
    codeSpan(body.find((line) => line.trim()));
  return patched.length || !path ? patched : [path];
}

/** The call in a `<tool-use>` block, or in the bare "Tool use:" passage of a resumed session. */
export function callIn(lines: string[]): ToolCall {
  const text = lines.join('\n');
  const title = /Tool use: \*\*([^*\n]{1,200})\*\*/.exec(text);
  const tool = /data-tool-name="([^"]*)"/.exec(lines[0] ?? '')?.[1] ?? title?.[1] ?? '';
  const rest = text.slice(title ? title.index + title[0].length : lines[0]?.length);
  const isBlock = text.startsWith('<tool-use');
  const [heading = ''] = rest.split(
    isBlock && rest.includes('</summary>') ? '</summary>' : '\n',
    1,
  );
  const summary = unescaped(heading.trim());
  const below = rest.slice(heading.length).split('\n').slice(1);
  const body = below.slice(0, below.findLastIndex((line) => !closingTags.test(line)) + 1);
  if (isKnownShell(tool)) {
    const [command, output] = commandAndOutput(summary, body);
    const call = createCall('', tool, { command: command && unescaped(command) });
    completeCall(call, fenced(output) ?? '');
    return call;
  }
  const call = createCall('', tool, summary ? { summary } : {});
  const paths = pathsIn(summary, body);
  const meaning = meaningOf(tool);
  if (paths.length && (meaning === 'read' || meaning === 'wrote')) call[meaning] = paths;
  completeCall(call, body.join('\n').trim().replaceAll('&#96;', '`'));
  return call;
}
