// Finds secrets that a sentence gives away, such as "the password for staging is walrus".
import {
  canBePassword,
  genericAccounts,
  isCommonWord,
  isEverydayWord,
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
  wordStart,
  type TextValue,
} from '../syntax.js';

const subject = String.raw`(?:(?:(?: is| was| has been)? [a-z]{2,12}ed)? (?:for|of|on|to|in|at|from)(?: [\w.@/'-]{1,40}){1,5}?)?`;
const verb = String.raw`(?: (?:is|was|are|ist|es|é|(?:should|will|must|would) be|(?:is|was|has been) (?:now|still|just|set to|changed to|reset to))|['’]s(?: (?:now|still|just))?|(?: (?:set|changed|reset))? to|(?<!\w) ?[:=]|(?<= \S{1,40}):| [-–—]):? `;
const statement = sticky(subject + verb, 'i');
const clauseEnd =
  /[.,;!?)](?!\w)| (?:and|but|so|if|then|for|on|please|now|btw|fyi|tho|though|i|I|lol|thanks|thx|again|instead|too|can|could|last|we|you|it|which|right|[-–—(])(?!\w)|["\\]/y;
const afterUser = sticky(
  String.raw`(?<=${wordStart}(?:user(?:name)?|login|as):? \S{1,60},? (?:and |with |\/ )?(?:the )?)`,
);
const valueBefore =
  /(?<=(?:^|[\s:→]|\\n)[+-]?(\S{4,80}?) (as|is|for) (?:the|my|our|your|an?|its)(?: [\w-]{1,20}){0,2} )/dy;
const afterChange = sticky(
  String.raw`(?<=${wordStart}(?:set|chang|updat|reset|rotat|switch)\w{0,3} (?:[\w'-]{1,20} ){0,4})`,
  'i',
);
const afterUse = sticky(
  String.raw`(?<=${wordStart}(?:use|using|try|enter|type|put) ["'\x60]?)`,
  'i',
);
const wordGap = /,? (?=\S)/y;
const maxWordsAhead = 8;

const endsClause = (text: string, { end }: TextValue): boolean =>
  isLineEnd(text, end) || !!matchAt(clauseEnd, text, end);

const isGeneratedSecret = (value: TextValue, { secretType }: SecretName) =>
  (secretType === 'pin' || looksGenerated(value.text)) && isSecretValue(value.text, secretType);

/** Reads "the password for staging is walrus". A plain word counts only if it ends its clause. */
function readStatedValue(text: string, name: SecretName): TextValue | undefined {
  const gap =
    matchAt(statement, text, name.end)?.[0] ??
    (text[name.end] === ' ' && matchAt(afterUser, text, name.start) && ' ');
  const value = gap ? readWord(text, name.end + gap.length) : undefined;
  if (!value || isGeneratedSecret(value, name)) return value;
  const isPassword =
    /pass[wpc]|pw/i.test(name.text) ||
    !!(name.text === 'pass' && matchAt(afterUser, text, name.start));
  if (!(isPassword || name.secretType === 'password') || !canBePassword(value.text))
    return undefined;
  // "Send the token to staging" names a place, and "set the token to walrus" names a value.
  const namesPlace = /^ to $/.test(gap || '') && !matchAt(afterChange, text, name.start);
  if (!isPassword && (namesPlace || /^pass$/i.test(name.text) || /^ ?[:=]/.test(gap || '')))
    return undefined;
  if (value.isQuoted) return value;
  return endsClause(text, value) && /^[\p{L}\d]+$/u.test(value.text) ? value : undefined;
}

const afterWith = sticky(
  String.raw`(?<=${wordStart}(?:with|use|using|try|enter) (?:the )?(?:api |access |auth )?)`,
  'i',
);

/** Reads "try again with token walrus". In "use token buckets", the two words are one term. */
function readAdjoiningWord(text: string, name: SecretName): TextValue | undefined {
  const isNamed = name.secretType === 'password' && /^(?:password|token|key)$/i.test(name.text);
  if (!isNamed || text[name.end] !== ' ' || !matchAt(afterWith, text, name.start)) return undefined;
  const value = readWord(text, name.end + 1);
  if (!value || !/^[a-z]+$/.test(value.text) || isCommonWord(value.text)) return undefined;
  if (/[^s]s$|(?:tion|ment)$/.test(value.text)) return undefined;
  return endsClause(text, value) || text.startsWith(' to ', value.end) ? value : undefined;
}

/** Reads "use walrus as the password". */
function readEarlierWord(text: string, name: SecretName): TextValue | undefined {
  const match = matchAt(valueBefore, text, name.start);
  const value = match ? readWord(text, match.indices?.[1]?.[0] ?? 0) : undefined;
  if (!value || isGeneratedSecret(value, name)) return value;
  const isNamed =
    /^(?:password|token|key|secret)$/i.test(name.text) && name.secretType === 'password';
  const isGiven =
    match?.[2] !== 'is' &&
    (matchAt(afterUse, text, value.start) ??
      (match?.[2] === 'as' && /^password$/i.test(name.text)));
  return isNamed && isGiven && canBePassword(value.text) && !isCommonWord(value.text)
    ? value
    : undefined;
}

const linesBetween = sticky(
  String.raw`${subject}(?: \([^()\n\0]{1,80}\))?(?: is)?:(?:${nextLine}(?:\x60{3}\w{0,12})?){1,3}`,
  'i',
);

const afterArticle = sticky(
  String.raw`(?<=${wordStart}(?:the|my|our|your) (?:[\w-]{1,20} ){0,2})`,
  'i',
);

/** Reads a line or a code block with a single word that follows "Here is the key:". */
function readValueBelow(text: string, name: SecretName): TextValue | undefined {
  const value = readAfter(linesBetween, text, name.end, readWord);
  const isAlone = value && isLineEnd(text, value.end) && text[value.end - 1] !== ':';
  if (!isAlone) return undefined;
  const isWord =
    name.secretType === 'password' && /^[a-z]+$/.test(value.text) && canBePassword(value.text);
  const isAnnounced = matchAt(afterArticle, text, name.start);
  return (isWord && isAnnounced) || isGeneratedSecret(value, name) ? value : undefined;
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
    readAdjoiningWord(text, name) ??
    readEarlierWord(text, name) ??
    readValueBelow(text, name) ??
    readLaterWord(text, name)
  );
}

const loginWord = String.raw`(?:cred(?:ential)?s?|log(?:ged)? ?[io]n|sign(?:ed)? ?in|account|user(?:name)? ?[/:] ?pass(?:word)?|u\/p)`;
const userName = String.raw`(?:${quote})?([\w.@-]{2,60})(?:${quote})?`;
const userAfterLoginWord = new RegExp(
  String.raw`${loginWord}(?<!${wordStart}(?:add|implement|build|fix) login(?= with))((?:['’]s)?(?: [a-z]{1,12}){0,5}?(?:\*\*)?(?::(?:\*\*)?| [-=])? \(?)${userName}( \/ |[:/]|, | with | and (?=${quote}))`,
  'gi',
);
const introducesLogin = /(?:[:=(*-]|['’]s|\b(?:with|as|using|is|are|use|try)) ?$/i;
const userBeforeLoginWord = new RegExp(
  String.raw`(?:(?<![\w./@\\])|(?<=\\n))${userName}( \/ |[:/])(?=\S{3,60} (?:(?:to log|to sign) ?in|as (?:the |your )?${loginWord}|(?:should |will )?gets? you in))`,
  'gi',
);
/** These pair up beside "login" without being one: "sign in with Google/GitHub", "login: src/auth". */
const notUser =
  /^(?:google|github|apple|facebook|microsoft|oauth2?|sso|sudo|ssh|mfa|saml|ldap|https?|file|src|lib|api|app|pages|components|e-?mail|phone|username|id|login|logout|signup|register|get|post|read|error|warning)$/i;

function isLogin(text: string, user: string, separator: string, value: TextValue): boolean {
  if (!/^\p{L}+$/u.test(value.text) || !isSecretValue(value.text, 'password')) return false;
  if (notUser.test(user) || notUser.test(value.text) || isEverydayWord(value.text)) return false;
  const isAccount = genericAccounts.has(user) || user.includes('@');
  if (/^[,\w]/.test(separator.trim())) return isAccount && endsClause(text, value);
  return isAccount || !isEverydayWord(user);
}

/** Finds the password in "log in as admin / walrus" and "try admin:walrus to log in". */
export function* findLogins(text: string): Generator<Span> {
  for (const pattern of [userAfterLoginWord, userBeforeLoginWord]) {
    for (const match of findMatches(pattern, text)) {
      const [user = '', separator = ''] = match.slice(-2);
      const value = readWord(text, match.index + match[0].length);
      if (!value || value.text.includes('/')) continue;
      const isIntroduced = pattern === userBeforeLoginWord || introducesLogin.test(match[1] ?? '');
      const isGenerated = looksGenerated(value.text) && isSecretValue(value.text, 'password');
      const isPair = /[:/]/.test(separator) || (isIntroduced && genericAccounts.has(user));
      if (isGenerated ? isPair : isIntroduced && isLogin(text, user, separator, value))
        yield toSecretSpan(value);
    }
  }
}
