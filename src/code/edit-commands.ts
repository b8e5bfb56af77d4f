// Turns two versions of a file into a shell command that makes the second from the first. The command
// holds only the new words and a few names, so a pair that uses it holds none of the project's code.
import { diffArrays } from 'diff';
import { union } from '../platform/collections.js';
import { escapeRegExp, quoteWord } from '../platform/text.js';

const splitLines = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

const splitWords = (line: string): string[] => line.match(/\w+|\s+|[<>=!&|]+|./gu) ?? [];

const toPattern = (text: string): string => escapeRegExp(text).replaceAll('/', '\\/');

/** Pass no `before` for a new file, and no `after` to delete the file. It needs GNU sed. */
export function toEditCommand(path: string, before?: string, after?: string): string {
  const file = quoteWord(path.replace(/^-/, './-'));
  if (after === undefined) return `rm ${file}`;
  if (!before) {
    const folder = /.*(?=\/)/.exec(path)?.[0];
    const write = `printf '%s\\n' ${splitLines(after).map(quoteWord).join(' \\\n  ')} > ${file}`;
    return folder ? `mkdir -p -- ${quoteWord(folder)} && ${write}` : write;
  }
  const steps = listSedSteps(splitLines(before), splitLines(after));
  if (!steps.length) return ':';
  const script = steps.map((step) => `${steps.length > 1 ? '-e ' : ''}${quoteWord(step)}`);
  return `sed -i -E ${script.join(' ')} ${file}`;
}

function isSimilar(a: string, b: string): boolean {
  const [wordsA = [], wordsB = []] = [a, b].map((line) => splitWords(line.trim()));
  const shared = wordsA.filter((word) => wordsB.includes(word)).length;
  return shared * 2 >= Math.max(wordsA.length, wordsB.length);
}

function listSedSteps(before: string[], after: string[]): string[] {
  // Insertions go first, since sed takes no further step on a line that it has deleted.
  const [insertions, changes]: [string[], string[]] = [[], []];
  const newLines = after.filter((line) => !before.includes(line));
  const locate = (index: number) => findAddress(before, index, newLines);
  for (const run of listChangedRuns(before, after)) {
    let [oldAt, newAt] = [0, 0];
    const comparator = run.removed.length === run.added.length ? () => true : isSimilar;
    for (const { added, removed, count } of diffArrays(run.removed, run.added, { comparator })) {
      const at = run.start + oldAt;
      const lines = run.added.slice(newAt, newAt + count);
      if (added) {
        const text = lines.map((line) => line.replaceAll('\\', '\\\\')).join('\\\n');
        // Without a last line break, sed would drop a last line that is empty.
        const end = lines.at(-1) ? '' : '\n';
        insertions.push(`${at < before.length ? `${locate(at)}i` : '$a'}\\\n${text}${end}`);
      } else if (removed) {
        changes.push(`${locate(at)}${count > 1 ? `,+${count - 1}` : ''}d`);
      } else {
        for (const [offset, line] of lines.entries()) {
          const steps = listSubstitutions(before[at + offset] ?? '', line).join(';');
          changes.push(locate(at + offset) + (steps.includes(';') ? `{${steps}}` : steps));
        }
      }
      if (!added) oldAt += count;
      if (!removed) newAt += count;
    }
  }
  return [...insertions, ...changes];
}

/** `start` is the index of the first removed item, or of the item before which others are added. */
function listChangedRuns(before: string[], after: string[]) {
  const runs: { start: number; removed: string[]; added: string[] }[] = [];
  let start = 0;
  let run: (typeof runs)[number] | undefined;
  for (const { added, removed, value } of diffArrays(before, after)) {
    if (!added && !removed) run = undefined;
    else {
      if (!run) runs.push((run = { start, removed: [], added: [] }));
      run[added ? 'added' : 'removed'].push(...value);
    }
    if (!added) start += value.length;
  }
  return runs;
}

/**
 * Finds a line by one to three of its words if it can, and else by its number. Words still find the
 * line when a variant's fixture has added or removed lines above it.
 */
function findAddress(lines: string[], index: number, newLines: string[]): string {
  const line = lines[index] ?? '';
  const words = union(line.match(/\w+|[^\w\s]{1,3}/gu) ?? []).slice(0, 12);
  const extend = (picks: number[][]) =>
    picks.flatMap((pick) =>
      words.flatMap((_, next) => (next > (pick.at(-1) ?? -1) ? [[...pick, next]] : [])),
    );
  const singles = extend([[]]);
  const pairs = extend(singles);
  const countNames = (chosen: string[]) => chosen.filter((word) => /\w/.test(word)).length;
  // One word alone is the last choice, since a sentence that a fixture adds could have it too.
  const choices = [pairs, extend(pairs), singles].flatMap((picks) =>
    picks
      .map((pick) => pick.map((at) => words[at] ?? ''))
      .sort((a, b) => countNames(b) - countNames(a)),
  );
  const others = lines.filter((_, at) => at !== index);
  const pattern = choices
    .map((chosen) => chosen.map(toPattern).join('.*'))
    .find((source) => {
      const matcher = new RegExp(source);
      const isOwn = (other: string) => newLines.includes(other) && isSimilar(line, other);
      return (
        matcher.test(line) &&
        ![...others, ...newLines].some((other) => matcher.test(other) && !isOwn(other))
      );
    });
  return pattern ? `/${pattern}/` : `${index + 1}`;
}

/** The substitutions go from right to left, so that none moves the text that a later one looks for. */
function listSubstitutions(before: string, after: string): string[] {
  const words = splitWords(before);
  return listChangedRuns(words, splitWords(after))
    .toReversed()
    .map(({ start, removed, added }) => {
      const head = words.slice(0, start).join('');
      const old = removed.join('');
      const text = added.join('').replace(/[\\/&]/g, '\\$&');
      if (!head && !old) return `s/^/${text}/`;
      // New text with nothing to replace is put after the word before it.
      const target = old || (words[start - 1] ?? '');
      const offset = head.length - (old ? 0 : target.length);
      const places = [...before.matchAll(new RegExp(escapeRegExp(target), 'g'))];
      const place = places.findIndex(({ index }) => index === offset);
      // Sed counts bytes or characters, depending on the locale, so only ASCII is found by position.
      const isCountable = /^[\t -~]*$/.test(head + old);
      if (place < 0 || (target.length > 24 && isCountable))
        return `s/^(.{${head.length}}).{${old.length}}/\\1${text}/`;
      return `s/${toPattern(target)}/${old ? '' : '&'}${text}/${place ? place + 1 : ''}`;
    });
}
