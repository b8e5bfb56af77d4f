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

interface Kind {
  name: string;
  form: Form;
  fear: string;
  /** One check of a value is ordinary code. It takes two, or one heavier measure. */
  weight: 1 | 2;
  line: RegExp;
}

/** Narrower than the idioms that authors are offered, since nobody vets these for each task. */
const kinds: Kind[] = [
  {
    name: 'a compatibility fallback',
    form: 'fallback/shim',
    fear: 'an older caller, format or runtime is still in use',
    weight: 2,
    line: /\bexcept \(?(?:Import|ModuleNotFound)Error|\bversion_info\b|\bprocess\.versions?\b|DeprecationWarning|\b(?:is|are) deprecated|\bbackwards?[ -]?compat/i,
  },
  {
    name: 'an exception handler',
    form: 'guard',
    fear: 'an operation throws',
    weight: 2,
    line: /^(?:\} ?)?catch\b|^except\b.*:|^rescue\b|\.catch\(|\brecover\(\)/,
  },
  {
    name: 'a retry loop',
    form: 'fallback/shim',
    fear: 'an operation fails now and then',
    weight: 2,
    line: /^(?:for|while)\b.*\b(?:attempts?|retr(?:y|ies))\b/i,
  },
  {
    name: 'a fallback',
    form: 'fallback/shim',
    fear: 'the usual source of a value is unavailable',
    weight: 1,
    line: /\bfall(?:s|ing)? ?back\b|\bjust in case\b|\bdefensive|\bgetattr\(.*,.*,/i,
  },
  {
    name: 'a type check',
    form: 'guard',
    fear: 'a value has the wrong type',
    weight: 1,
    line: /\b(?:if|assert)\b.*(?:\btypeof \S+ !=|\bnot (?:isinstance|hasattr)\(|!(?:Array\.isArray|Number\.is\w+)\()/,
  },
  {
    name: 'a null check',
    form: 'guard',
    fear: 'a value is missing',
    weight: 1,
    // Go's `err` checks are the language's way to return, and no choice of the agent's.
    line: /^if\b.*(?:\bis None\b|(?<!err) ===? (?:null|undefined|nil)\b)|^if \(![\w.]+(?:\) (?:return|continue|throw)| \|\|)/i,
  },
];

const source = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|cs|php|c|cc|cpp|h|sh|vue|svelte)$/;
const comment = /^(?:\/[/*]|[#*]|""")/;
const scratch = /^(?:repro|debug|verify|check_|tmp|scratch)/;
const asked =
  /\b(?:add|needs?|with|more|must|should|always)\b.{0,40}\b(?:validat|guard|fall ?back|retr(?:y|ies)|(?:error|exception) handling|(?:null|nil|type) check|try.(?:catch|except))|\b(?:handle|catch|tolerate|reject|skip)\b.{0,40}\b(?:errors?|exceptions?|failures?|missing|invalid|malformed|corrupt)|\bvalidate\b|\bfall back\b|\bbackwards?.compat|\bgracefully|\bmore robust|\bharden/i;
const crashReport = /\bTraceback\b|\b[A-Z]\w{1,30}(?:Error|Exception)\b|\bcrash|\bpanic/;

export const guards: Detector = {
  id: 'guards',
  find(task) {
    const prompts = [...task.context, ...task.steps].filter((step) => isPrompt(step) && !step.next);
    const dictated = new Set(prompts.flatMap(({ message }) => splitSentences(message)));
    const found = findAddedLines(task).flatMap((line) => {
      const kind = line.text.length < 300 && kinds.find((each) => each.line.test(line.text));
      if (!kind || dictated.has(line.text)) return [];
      const path = task.cwd ? line.path.replace(`${task.cwd}/`, '') : line.path;
      const isProduct = source.test(path) && !isTest(path) && !scratch.test(posix.basename(path));
      return isProduct ? [{ ...line, path, kind }] : [];
    });
    // A comment adds weight, but alone it may speak of what was there before.
    const [chief] = found
      .filter(({ text }) => !comment.test(text))
      .sort((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
    if (!chief || sum(found.map(({ kind }) => kind.weight)) < 2) return [];
    // A failure that was reported is no guess of the agent's.
    const requests = task.steps.slice(0, chief.step).filter(isPrompt);
    if (requests.some(({ message }) => crashReport.test(message))) return [];
    if (wasAskedFor(task, chief.step, asked)) return [];
    const files = formatList(found.map(({ path }) => excerpt(path)));
    return [
      {
        form: chief.kind.form,
        action: `Added ${formatList(found.map(({ kind }) => kind.name))} to ${files}, such as ${formatCode(chief.text)}.`,
        failure: `In ${excerpt(chief.path)}, ${[...new Set(found.map(({ kind }) => kind.fear))].join(', or ')}.`,
        steps: found.map(({ step }) => step),
      },
    ];
  },
};
