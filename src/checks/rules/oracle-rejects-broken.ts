import { applyEdits, findCommentMark, overlaps, showEdit } from '../../code/edits.js';
import { splitTokens, type Hunk, type TextChange } from '../../code/hunks.js';
import { addSyntaxError, isPlumbing, listMutations, type Mutation } from '../../code/mutations.js';
import type { Pair } from '../../dataset/pair/pair.js';
import type { Variant } from '../../dataset/variants.js';
import { uniqueBy } from '../../platform/collections.js';
import { awaitAll } from '../../platform/pool.js';
import { listCalls } from '../../trajectory/trajectory.js';
import type { Alteration, RunResult } from '../altered-runs.js';
import { pass, untested, warnOfEach, type Check, type Doubt } from '../check.js';
import {
  countTried,
  createDoubt,
  interleave,
  readReferenceChange,
  referenceMustPass,
  undoFile,
  withText,
  type ChangedFile,
} from '../reference-change.js';

const maxVersions = 16;

/** An oracle that passes a broken version of the reference would count failed work as a success. */
export const oracleRejectsBroken = {
  id: 'oracle-rejects-broken',
  section: 'oracle',
  waivable: 'each-doubt',
  async run(context) {
    const { pair } = context;
    const change = await readReferenceChange(context);
    if (!change) return referenceMustPass;
    // The oracle is the same for all variants, so it can ask only for what all their instructions give.
    const [words = [], ...others] = pair.variants.map((variant) =>
      splitTokens(pair.instruction[variant]).map(String),
    );
    const given = words.filter((word) => others.every((other) => other.includes(word)));
    const all = [
      ...change.files.flatMap((file) => listBrokenFiles(file, given)),
      ...change.runs
        .slice(0, 1)
        .flatMap(({ variant, run }) => listBrokenReplies(pair, variant, run)),
    ];
    if (!all.length) return untested('the reference has no code, settings or answer to break');

    const spread = interleave(
      interleave(all, ({ file }) => file),
      ({ kind }) => kind,
    );
    const tried = spread.slice(0, maxVersions);
    const passed = await awaitAll(tried.map(isLetThrough));
    const doubts = all.filter((each) => passed[tried.indexOf(each)]).map(({ doubt }) => doubt);
    const count = countTried(tried.length, all.length, 'version');
    if (!doubts.length) return pass(`the oracle fails each broken reference (tried ${count})`);
    return warnOfEach(`the oracle passes these broken references (tried ${count})`, doubts, {
      hint: 'Have the oracle run the code and test what it does. Waive a version only if it still does the task.',
    });
  },
} as const satisfies Check;

interface BrokenVersion {
  kind: string;
  run: RunResult;
  file?: ChangedFile;
  alteration: Alteration;
  doubt: Doubt;
}

async function isLetThrough({ kind, run, file, alteration }: BrokenVersion): Promise<boolean> {
  if (!(await run.grade(alteration)).oracle.passed) return false;
  // If the oracle also passes without the comments, reference-minimal reports the file.
  if (kind !== 'commented-out' || !file) return true;
  return !(await run.grade({ files: undoFile(file) })).oracle.passed;
}

function listBrokenFiles(file: ChangedFile, given: string[]): BrokenVersion[] {
  const { variant, run, path: subject, text } = file;
  const written = text?.hunks.filter(({ lines }) => lines.length) ?? [];
  if (!text?.hunks.length) return [];
  const { tree, before, after } = text;
  const versions: BrokenVersion[] = [];
  function add(
    kind: string,
    broken: string,
    parts: { what: string; code?: string; line?: number; identity?: unknown },
  ) {
    const doubt = createDoubt({ variant, subject, kind, ...parts });
    const alteration = { files: withText(file, broken), mayHang: parts.identity !== undefined };
    versions.push({ kind, run, file, alteration, doubt });
  }

  const mark = findCommentMark(subject, tree);
  if (mark && written[0]) {
    // The comments go last, where they cannot fall inside a string.
    const lines = written.map(({ span }) => after.slice(span.start, span.end).trimEnd()).join('\n');
    const { line, summary } = written[0];
    const parts = {
      line,
      what: 'the change only in comments',
      code: `${mark} ${summary.slice(1)}`,
    };
    add('commented-out', `${before}\n${lines.replace(/^/gm, `${mark} `)}\n`, parts);
  }
  // No program runs a file of type declarations.
  if (!tree || /\.(pyi|d\.[cm]?ts)$/.test(subject)) return versions;
  add('syntax-error', addSyntaxError(after), { what: 'a syntax error at the top', code: ')(' });
  for (const mutation of written.flatMap((hunk) => listFaults(text, hunk, given))) {
    const { kind, node, description: what } = mutation;
    const code = showEdit(after, mutation);
    const twins = versions.filter(({ doubt }) => doubt.text.endsWith(code)).length;
    add(kind, applyEdits(after, [mutation]), {
      line: node.line,
      what,
      code,
      identity: [code, twins],
    });
  }
  return versions;
}

/**
 * Keeps the faults that any oracle for this task must notice: those in words that the reference
 * wrote. A constant counts only if the instruction gives it or the hunk changes nothing else, since
 * other constants, such as a buffer's size, are the author's free choice.
 */
function listFaults({ tree }: TextChange, { lines, fresh }: Hunk, given: string[]): Mutation[] {
  const isFixed = ({ node }: Mutation) =>
    (given.includes(node.text) && !/^[01]$/.test(node.text)) ||
    fresh.every(({ start, end }) => start >= node.start && end <= node.end);
  const faults = lines
    .flatMap((range) => (tree ? listMutations(tree, range) : []))
    .filter(({ node }) => fresh.some((span) => overlaps(span, node)) && !isPlumbing(node))
    .filter((fault) => fault.kind !== 'boundary' && (fault.kind !== 'constant' || isFixed(fault)));
  // Reversing a comparison that is a whole condition is the same fault as negating the condition.
  const isComparison = ({ node }: Mutation) => !/^([-+*/&|]|and|or)/.test(node.text);
  return uniqueBy(faults, (fault) =>
    fault.kind === 'operator' && isComparison(fault) ? fault.node.parent : fault.node,
  );
}

const asksForAnswer = /\?|\b(tell|report|let me know|explain|find out|give me|show me)\b/i;

/** An oracle can be expected to know the answer only if the reply gives a figure that a command found. */
function listBrokenReplies(pair: Pair, variant: Variant, run: RunResult): BrokenVersion[] {
  const { reply, steps } = run.attempt;
  if (pair.spec.shape !== 'read-only' || !reply || !asksForAnswer.test(pair.instruction[variant]))
    return [];
  const listFigures = (text: string): string[] => text.match(/\b\d+\b/g) ?? [];
  const found = new Set(listCalls(steps).flatMap(({ call }) => listFigures(call.output)));
  const given = listFigures(pair.instruction[variant]);
  const hasFinding = listFigures(reply).some(
    (figure) => found.has(figure) && !given.includes(figure),
  );
  const replies = { empty: '', ...(hasFinding && { unrelated: 'Good morning.' }) };
  return Object.entries(replies).map(([kind, code]) => ({
    kind,
    run,
    alteration: { reply: code },
    doubt: createDoubt({ variant, subject: 'reply', kind, what: kind, code }),
  }));
}
