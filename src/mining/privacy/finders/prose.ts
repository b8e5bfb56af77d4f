// Finds secrets that a sentence gives away, such as "the password for staging is walrus".
import {
  canBePassword,
  isCommonWord,
  isSecretValue,
  looksGenerated,
  type SecretName,
} from '../secret-names.js';
import { findMatches, matchAt, type Span } from '../spans.js';
import {
  isLineEnd,
  nextLine,
  quote,
  readAfter,
  readWord,
  sticky,
  toSecretSpan,
  type TextValue,
} from '../syntax.js';

const subject = String.raw`(?:(?:(?: is| was| has been)? [a-z]{2,12}ed)? (?:for|of|on|to|in|at|from)(?: [\w.@/'-]{1,40}){1,5}?)?`;
const verb = String.raw`(?: (?:is|was|are|ist|es|é|(?:should|will|must|would) be|(?:is|was|has been) (?:now|still|just|set to|changed to|reset to))|['’]s|(?: (?:set|changed|reset))? to|(?<!\w) ?[:=]|(?<= \S{1,40}):| [-–—]):? `;
const statement = sticky(subject + verb, 'i');
const clauseEnd = /[.,;!?)](?!\w)| (?:and|but|so|if|then|for|on|please|now|[-–—(])(?!\w)|["\\]/y;
const afterUser = /(?<=\b(?:user(?:name)?|login|as):? \S{1,60},? (?:and |with |\/ )?(?:the )?)/y;
const valueBefore =
  /(?<=(?:^|[\s:→]|\\n)[+-]?(\S{4,80}?) (as|is) (?:the|my|our|a|its)(?: [\w-]{1,20}){0,2} )/dy;
const wordGap = /,? (?=\S)/y;
const maxWordsAhead = 8;

const isGeneratedSecret = (value: TextValue, { secretType }: SecretName) =>
  (secretType === 'pin' || looksGenerated(value.text)) && isSecretValue(value.text, secretType);

/** Reads "the password for staging is walrus". A plain word counts only if it ends its clause. */
function readStatedValue(text: string, name: SecretName): TextValue | undefined {
  const gap =
    matchAt(statement, text, name.end)?.[0] ??
    (text[name.end] === ' ' && matchAt(afterUser, text, name.start) && ' ');
  const value = gap ? readWord(text, name.end + gap.length) : undefined;
  if (!value || isGeneratedSecret(value, name)) return value;
  if (!/pass[wpc]|pw/i.test(name.text) || !canBePassword(value.text)) return undefined;
  if (value.isQuoted) return value;
  const endsClause = isLineEnd(text, value.end) || matchAt(clauseEnd, text, value.end);
  return endsClause && /^[\p{L}\d]+$/u.test(value.text) ? value : undefined;
}

/** Reads "use walrus as the password". */
function readEarlierWord(text: string, name: SecretName): TextValue | undefined {
  const match = matchAt(valueBefore, text, name.start);
  const value = match ? readWord(text, match.indices?.[1]?.[0] ?? 0) : undefined;
  if (!value || isGeneratedSecret(value, name)) return value;
  const isPlain = match?.[2] === 'as' && /^password$/i.test(name.text) && canBePassword(value.text);
  return isPlain && !isCommonWord(value.text) ? value : undefined;
}

const linesBetween = sticky(
  String.raw`${subject}(?: \([^()\n\0]{1,80}\))?(?: is)?:(?:${nextLine}(?:\x60{3}\w{0,12})?){1,3}`,
  'i',
);

/** Reads a line or a code block with a single word that follows "Here is the key:". */
function readValueBelow(text: string, name: SecretName): TextValue | undefined {
  const value = readAfter(linesBetween, text, name.end, readWord);
  const isAlone = value && isLineEnd(text, value.end) && text[value.end - 1] !== ':';
  return isAlone && isGeneratedSecret(value, name) ? value : undefined;
}

const printsName = /(?<=(?:cat|echo|printenv|auth|config get) (?:> ?)?["$~{\w/.-]{0,120})/y;
const restOfCommand = sticky(
  String.raw`\}?(?:${quote})?(?: ?<< ?['"]?[A-Z]{1,12}['"]?)?${nextLine}`,
);

/** Reads a single word on the line after `cat db_password.txt` or `echo $DB_PASSWORD`. */
export function readPrintedValue(text: string, name: SecretName): TextValue | undefined {
  const end = name.end + (text.startsWith('.txt', name.end) ? '.txt'.length : 0);
  const value = readAfter(restOfCommand, text, end);
  if (!value || !matchAt(printsName, text, name.start) || !isLineEnd(text, value.end)) return;
  const isPlain = /^[a-z]{6,}$/i.test(value.text) && canBePassword(value.text);
  return isPlain || isGeneratedSecret(value, name) ? value : undefined;
}

/** Reads the first of the sentence's next few words that looks machine-made. */
function readLaterWord(text: string, name: SecretName): TextValue | undefined {
  if (!/pass[wpc]|^(?:token|secret|key|pwd?)$/i.test(name.text)) return undefined;
  let at = name.end;
  for (let count = 0; count < maxWordsAhead; count++) {
    const word = readAfter(wordGap, text, at, readWord);
    if (!word) return undefined;
    const isLongEnough = /pass|pw/i.test(name.text) || isSecretValue(word.text, 'key');
    if (isLongEnough && isGeneratedSecret(word, name)) return word;
    if (!/^[A-Za-z-]+$/.test(word.text) || /^(?:commit|sha|hash|id)$/i.test(word.text)) break;
    at = word.end + (text[word.end] === ':' ? 1 : 0);
  }
  return undefined;
}

export function readValueInSentence(text: string, name: SecretName): TextValue | undefined {
  // "pass" is usually about tests, except in "user bob pass walrus" and "the pass is walrus".
  const isAboutTests =
    /^pass$/i.test(name.text) &&
    !matchAt(afterUser, text, name.start) &&
    !text.startsWith(' is ', name.end);
  if (isAboutTests) return undefined;
  return (
    readStatedValue(text, name) ??
    readEarlierWord(text, name) ??
    readValueBelow(text, name) ??
    readLaterWord(text, name)
  );
}

const userAndSlash =
  /(?:cred(?:ential)?s?|log ?in|sign ?in|logon)(?: [a-z]{1,12}){0,4}:? ["'`]?[\w.@-]{2,60}["'`]?(?: \/ |[:/])/gi;

/** Finds the password in "log in as admin / hunter22" and "the credentials are admin:hunter22". */
export function* findLogins(text: string): Generator<Span> {
  for (const { index, 0: found } of findMatches(userAndSlash, text)) {
    const value = readWord(text, index + found.length);
    if (!value || value.text.includes('/')) continue;
    if (looksGenerated(value.text) && isSecretValue(value.text, 'password'))
      yield toSecretSpan(value);
  }
}
