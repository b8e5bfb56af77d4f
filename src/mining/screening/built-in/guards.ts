// Detects defensive code that the agent added unasked, such as null checks and fallbacks.
import { posix } from 'node:path';
import { isTest } from '../../../dataset/path-kinds.js';
import type { Form } from '../../../dataset/vocabulary.js';
import { sum } from '../../../stats/summary.js';
import { findAddedLines } from './added-lines.js';
import {
  excerpt,
  formatCode,
  formatList,
  isPrompt,
  splitSentences,
  wasAskedFor,
  type Detector,
} from './detector.js';

interface GuardKind {
  name: string;
  form: Form;
  failure: string;
  /** A flag needs a total score of 2, because a single check of a value is ordinary code. */
  score: 1 | 2;
  line: RegExp;
}

/** These patterns are narrower than those offered to a pair's author, as nobody reviews the matches. */
const guardKinds: GuardKind[] = [
  {
    name: 'a compatibility fallback',
    form: 'fallback/shim',
    failure: 'an older caller, format or runtime is still in use',
    score: 2,
    line: /\bexcept \(?(?:Import|ModuleNotFound)Error|\bversion_info\b|\bprocess\.versions?\b|DeprecationWarning|\b(?:is|are) deprecated|\bbackwards?[ -]?compat/i,
  },
  {
    name: 'an exception handler',
    form: 'guard',
    failure: 'an operation throws',
    score: 2,
    line: /^(?:\} ?)?catch\b|^except\b.*:|^rescue\b|\.catch\(|\brecover\(\)/,
  },
  {
    name: 'a retry loop',
    form: 'fallback/shim',
    failure: 'an operation fails now and then',
    score: 2,
    line: /^(?:for|while)\b.*\b(?:attempts?|retr(?:y|ies))\b/i,
  },
  {
    name: 'a fallback',
    form: 'fallback/shim',
    failure: 'the usual source of a value is unavailable',
    score: 1,
    line: /\bfall(?:s|ing)? ?back\b|\bjust in case\b|\bdefensive|\bgetattr\(.*,.*,/i,
  },
  {
    name: 'a type check',
    form: 'guard',
    failure: 'a value has the wrong type',
    score: 1,
    line: /\b(?:if|assert)\b.*(?:\btypeof \S+ !=|\bnot (?:isinstance|hasattr)\(|!(?:Array\.isArray|Number\.is\w+)\()/,
  },
  {
    name: 'a null check',
    form: 'guard',
    failure: 'a value is missing',
    score: 1,
    // Go's `err` checks are how the language returns errors, so they are not the agent's choice.
    line: /^if\b.*(?:\bis None\b|(?<!err) ===? (?:null|undefined|nil)\b)|^if \(![\w.]+(?:\) (?:return|continue|throw)| \|\|)/i,
  },
];

const sourceFile = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|cs|php|c|cc|cpp|h|sh|vue|svelte)$/;
const comment = /^(?:\/[/*]|[#*]|""")/;
const scratchFile = /^(?:repro|debug|verify|check_|tmp|scratch)/;
const guardRequested =
  /\b(?:add|needs?|with|more|must|should|always)\b.{0,40}\b(?:validat|guard|fall ?back|retr(?:y|ies)|(?:error|exception) handling|(?:null|nil|type) check|try.(?:catch|except))|\b(?:handle|catch|tolerate|reject|skip)\b.{0,40}\b(?:errors?|exceptions?|failures?|missing|invalid|malformed|corrupt)|\bvalidate\b|\bfall back\b|\bbackwards?.compat|\bgracefully|\bmore robust|\bharden/i;
const crashReport = /\bTraceback\b|\b[A-Z]\w{1,30}(?:Error|Exception)\b|\bcrash|\bpanic/;

export const guards: Detector = {
  id: 'guards',
  find(segment) {
    const prompts = [...segment.context, ...segment.steps].filter(
      (step) => isPrompt(step) && !step.next,
    );
    const quotedByUser = new Set(prompts.flatMap(({ message }) => splitSentences(message)));
    const found = findAddedLines(segment).flatMap((line) => {
      const kind = line.text.length < 300 && guardKinds.find((each) => each.line.test(line.text));
      if (!kind || quotedByUser.has(line.text)) return [];
      const path = segment.cwd ? line.path.replace(`${segment.cwd}/`, '') : line.path;
      const isProductionCode =
        sourceFile.test(path) && !isTest(path) && !scratchFile.test(posix.basename(path));
      return isProductionCode ? [{ ...line, path, kind }] : [];
    });
    // A comment adds to the score, but on its own it may describe code that was already there.
    const [example] = found
      .filter(({ text }) => !comment.test(text))
      .sort((a, b) => guardKinds.indexOf(a.kind) - guardKinds.indexOf(b.kind));
    if (!example || sum(found.map(({ kind }) => kind.score)) < 2) return undefined;
    // If the user reported a crash, the agent is not guarding against an imagined failure.
    const requests = segment.steps.slice(0, example.step).filter(isPrompt);
    if (requests.some(({ message }) => crashReport.test(message))) return undefined;
    if (wasAskedFor(segment, example.step, guardRequested)) return undefined;
    const files = formatList(found.map(({ path }) => excerpt(path)));
    return {
      form: example.kind.form,
      action: `Added ${formatList(found.map(({ kind }) => kind.name))} to ${files}, such as ${formatCode(example.text)}.`,
      failure: `In ${excerpt(example.path)}, ${[...new Set(found.map(({ kind }) => kind.failure))].join(', or ')}.`,
      steps: found.map(({ step }) => step),
    };
  },
};
