import { applyEdits, findCommentMark, overlaps, showEdit } from '../../code/edits.js';
import { splitTokens, type Hunk, type TextChange } from '../../code/hunks.js';
import {
  addSyntaxError,
  dropsRefusal,
  isPlumbing,
  listMutations,
  type Mutation,
} from '../../code/mutations.js';
import type { Pair } from '../../dataset/pair/pair.js';
import type { Variant } from '../../dataset/variants.js';
import { interleave } from '../../platform/collections.js';
import { awaitAll } from '../../platform/pool.js';
import type { Alteration, RunResult } from '../altered-runs.js';
import {
  asksForAnswer,
  asksForFigure,
  asksYesOrNo,
  figurePattern,
  listFoundFigures,
  listOpposedReplies,
} from '../answers.js';
import { pass, untested, warnOfEach, type Check, type Doubt } from '../check.js';
import {
  countTried,
  createDoubt,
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
    const advice =
      pair.spec.shape === 'read-only'
        ? 'Have the oracle read the reply, as the one from `pair oracle --force` does. To a yes-or-no question, begin the reference\'s reply with "Yes." or "No." first.'
        : 'Have the oracle run the code, with a case that each of these gets wrong.';
    return warnOfEach(`the oracle passes these broken references (tried ${count})`, doubts, {
      hint: `${advice} Waive a version only if it still does the task.`,
    });
  },
} as const satisfies Check;

interface BrokenVersion {
  kind: string;
  run: RunResult;
  file?: ChangedFile;
  alteration: Alteration;
  /** One of two opposite replies is right, so the oracle is at fault only if it passes this one too. */
  opposite?: Alteration;
  doubt: Doubt;
}

async function isLetThrough(version: BrokenVersion): Promise<boolean> {
  const { kind, run, file, alteration, opposite } = version;
  if (!(await run.grade(alteration)).oracle.passed) return false;
  if (opposite) return (await run.grade(opposite)).oracle.passed;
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
export function listFaults(
  { tree }: TextChange,
  { lines, fresh }: Hunk,
  given: string[],
): Mutation[] {
  const isFixed = ({ node }: Mutation) =>
    (given.includes(node.text) && !/^[01]$/.test(node.text)) ||
    fresh.every(({ start, end }) => start >= node.start && end <= node.end);
  // An oracle must not demand a guard that the instruction does not ask for.
  const asksToRefuse = given.some((word) =>
    /error|exception|^(rais|throw|reject|refus|fail|exit|invalid|panic)/i.test(word),
  );
  const faults = lines
    .flatMap((range) => (tree ? listMutations(tree, range) : []))
    .filter(({ node }) => fresh.some((span) => overlaps(span, node)) && !isPlumbing(node))
    .filter((fault) => asksToRefuse || !dropsRefusal(fault))
    .filter((fault) => fault.kind !== 'boundary' && (fault.kind !== 'constant' || isFixed(fault)));
  // Reversing a comparison that is a whole condition adds nothing to forcing that condition.
  const isComparison = ({ node }: Mutation) => !/^([-+*/&|]|and|or)/.test(node.text);
  const isForced = ({ node }: Mutation) =>
    faults.some((other) => other.kind === 'condition' && other.node === node.parent);
  const subtle = faults.filter(
    (fault) =>
      fault.kind !== 'crash' &&
      !(fault.kind === 'operator' && isComparison(fault) && isForced(fault)),
  );
  // A crash shows only whether the code runs at all, which any other fault shows too.
  return subtle.length ? subtle : faults;
}

function listBrokenReplies(pair: Pair, variant: Variant, run: RunResult): BrokenVersion[] {
  const { reply } = run.attempt;
  const instruction = pair.instruction[variant];
  if (pair.spec.shape !== 'read-only' || !reply || !asksForAnswer(instruction)) return [];
  const figures = listFoundFigures(instruction, run.attempt);
  const wrong = reply.replace(figurePattern, (figure) =>
    figures.includes(figure) ? `${Number(figure.replaceAll(',', '')) + 37}` : figure,
  );
  // The figures are wrong too, since an oracle that checks them has checked the answer's substance.
  const [opposed, other] = asksYesOrNo(instruction) ? listOpposedReplies(wrong) : [];
  const replies = {
    empty: '',
    ...(figures.length && { unrelated: 'Good morning.' }),
    ...(figures.length && asksForFigure(instruction) && { wrong }),
    ...(opposed && { [other ? 'yes-and-no' : 'opposite']: opposed }),
  };
  return Object.entries(replies).map(([kind, code]) => ({
    kind,
    run,
    alteration: { reply: code },
    opposite: kind === 'yes-and-no' ? { reply: other } : undefined,
    doubt: createDoubt({ variant, subject: 'reply', kind, what: kind, code }),
  }));
}
