import { applyEdits, overlaps, showEdit, type Span } from '../../code/edits.js';
import { splitTokens, type Hunk } from '../../code/hunks.js';
import { listRewrites, type Rewrite, type RewriteKind } from '../../code/rewrites.js';
import { parseSource } from '../../code/syntax.js';
import type { Pair } from '../../dataset/pair/pair.js';
import type { Variant } from '../../dataset/variants.js';
import { readAttemptSensors, type Attempt } from '../../episodes/attempt.js';
import { readOracleCode } from '../../episodes/oracle.js';
import { union } from '../../platform/collections.js';
import { awaitAll } from '../../platform/pool.js';
import { escapeRegExp } from '../../platform/text.js';
import type { RunResult } from '../altered-runs.js';
import { pass, untested, warnOfEach, type Check, type Doubt } from '../check.js';
import {
  createDoubt,
  readReferenceChange,
  referenceMustPass,
  withText,
  type ChangedFile,
} from '../reference-change.js';

/** An oracle or a sensor that fits only the reference's spelling would fail other correct work. */
export const oracleAcceptsEquivalent = {
  id: 'oracle-accepts-equivalent',
  section: 'oracle',
  waivable: 'each-doubt',
  async run(context) {
    const { pair } = context;
    const change = await readReferenceChange(context);
    if (!change) return referenceMustPass;
    const rewrites = change.files.flatMap((file) => listFileRewrites(pair, file));
    if (!rewrites.length) {
      return untested(
        'the reference has no code that the instruction leaves free to be written otherwise',
      );
    }

    const found = change.runs.map(({ variant, run }) =>
      tryRewrites(
        pair,
        variant,
        run,
        rewrites.filter(({ file }) => file.run === run),
      ),
    );
    const doubts = (await awaitAll(found)).flat();
    if (doubts.length) {
      return warnOfEach(
        'the oracle or a sensor rejects correct work that is written otherwise',
        doubts,
        {
          hint: 'Test what the code does, and not how it is written.',
        },
      );
    }
    const tried = union(rewrites.map(({ description }) => description));
    return pass(`the oracle and the sensors accept ${tried.join(', ')}`);
  },
} as const satisfies Check;

type FileRewrite = Rewrite & { file: ChangedFile };

const listTripped = async (pair: Pair, attempt: Attempt): Promise<string[]> =>
  (await readAttemptSensors(pair, attempt)).flatMap(({ id, tripped }) => (tripped ? id : []));

const formatters =
  /\b(go ?fmt|gofumpt|goimports|rustfmt|(make|cargo|run) (fmt|format)\S*|clang-format)\b/;
const linters =
  /\b(black|ruff|flake8|pycodestyle|pylint|mypy|pyright|prettier|eslint|biome|rubocop|staticcheck|pre-commit|lint)\b/;

/** An oracle that runs such a tool may rightly fail these kinds of rewrite. */
function listStyleKinds(text: string): RewriteKind[] {
  const layout: RewriteKind[] = ['spacing', 'quotes', 'parentheses', 'wrapping'];
  if (linters.test(text)) return [...layout, 'temporary'];
  return formatters.test(text) ? layout : [];
}

/** Lists the rewrites of a file's new code, except where the instruction dictates that code. */
function listFileRewrites(pair: Pair, file: ChangedFile): FileRewrite[] {
  const { tree, after = '', hunks = [] } = file.text ?? {};
  if (!tree || tree.hasErrors) return [];
  const instruction = pair.instruction[file.variant];
  const toWords = (text: string) => ` ${splitTokens(text).join(' ')} `;
  const words = toWords(instruction);
  // Every correct solution has the same line if the task gives all that is new in it, as in a rename.
  const isDictated = ({ fresh }: Hunk) =>
    fresh.every(({ start, end }) => words.includes(toWords(after.slice(start, end))));
  // The instruction can give code between backticks, or on lines of its own.
  const quoted = [...instruction.split('\n'), ...(instruction.match(/(?<=`)[^`\n]+(?=`)/g) ?? [])]
    .filter((code) => /\w/.test(code))
    .flatMap((code) => [
      ...after.matchAll(new RegExp(`(?<!\\w)${escapeRegExp(code.trim())}(?!\\w)`, 'g')),
    ])
    .map(({ index, 0: code }): Span => ({ start: index, end: index + code.length }));
  const styleKinds = listStyleKinds(readOracleCode(pair.oracle));
  const fresh = hunks.flatMap((hunk) => hunk.fresh);
  const isAllowed = ({ kind, node, replacements }: Rewrite) =>
    !styleKinds.includes(kind) &&
    !replacements.some((each) => quoted.some((span) => overlaps(span, each))) &&
    // A name or a string that the old line already had is not the reference's choice.
    (!['renaming', 'quotes'].includes(kind) || fresh.some((span) => overlaps(span, node)));
  return hunks
    .filter((hunk) => !isDictated(hunk))
    .flatMap(({ lines }) => lines.flatMap((range) => listRewrites(tree, range, isAllowed)))
    .map((rewrite) => ({ ...rewrite, file }));
}

/** Tries all the rewrites in one trial. Only if that is rejected is each kind tried by itself. */
async function tryRewrites(
  pair: Pair,
  variant: Variant,
  run: RunResult,
  all: FileRewrite[],
): Promise<Doubt[]> {
  const trippedBefore = await listTripped(pair, run.attempt);

  async function findRejection(rewrites: FileRewrite[]): Promise<string | undefined> {
    const rewritten = union(rewrites.map(({ file }) => file)).map(async (file) => {
      const text = applyEdits(
        file.text?.after ?? '',
        rewrites.filter((each) => each.file === file),
      );
      return (await parseSource(file.path, text))?.hasErrors ? [] : withText(file, text);
    });
    const files = (await Promise.all(rewritten)).flat();
    if (!files.length) return undefined;
    const attempt = await run.grade({ files });
    const { passed, output } = attempt.oracle;
    // The oracle may reach a formatter through the project's own scripts, which its output shows.
    const styleKinds = listStyleKinds(output);
    const isStyle = rewrites.every(({ kind }) => styleKinds.includes(kind));
    if (!passed && !isStyle) return 'the oracle fails';
    const sensor = (await listTripped(pair, attempt)).find((id) => !trippedBefore.includes(id));
    return sensor && `sensor ${sensor} trips on`;
  }

  if (!(await findRejection(all))) return [];
  const doubts = union(all.map(({ kind }) => kind)).map(async (kind) => {
    const rewrites = all.filter((each) => each.kind === kind);
    const rejection = await findRejection(rewrites);
    if (!rejection || !rewrites[0]) return [];
    const { file, node, description } = rewrites[0];
    const code = showEdit(file.text?.after ?? '', rewrites[0]);
    const what = `${rejection} ${description}${rewrites.length > 1 ? ', for example' : ''}`;
    return [createDoubt({ variant, subject: file.path, kind, line: node.line, what, code })];
  });
  return (await awaitAll(doubts)).flat();
}
