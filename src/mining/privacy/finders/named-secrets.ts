// Finds secrets by a name near them, such as the value in `DB_PASSWORD=value`. The search looks for
// names first, and then tries each way in which a value can belong to a name.
import {
  canBePassword,
  classifySecretName,
  isCredentialName,
  isEverydayWord,
  isMarkedWord,
  isExpression,
  isSecretValue,
  isStandIn,
  looksGenerated,
  secretNameParts,
  type SecretName,
} from '../secret-names.js';
import {
  createSpan,
  findMatches,
  matchAt,
  toTrailingSecret,
  trimEscapeTail,
  type Span,
} from '../spans.js';
import {
  blank,
  isLineEnd,
  isLineStart,
  linePrefix,
  nextLine,
  quote,
  readAfter,
  readValue,
  sticky,
  toSecretSpan,
  wordStart,
  type TextValue,
} from '../syntax.js';
import { readPrintedValue, readValueInSentence } from './prose.js';
import { readPairedValue, readTableColumn } from './records.js';

/** "pw" is too short to mean much, so it counts only as "pwd" or before a separator. */
const nameStarts = secretNameParts.map((part) =>
  part === 'pw' ? String.raw`pw(?=[=: "'\x60\\\]}<|@$])` : part,
);
const anySecretName = new RegExp(`(?:${nameStarts.join('|')}|cookie|bearer)[\\wñ-]{0,40}`, 'gi');
/** In a sentence, "API key" is one name. */
const kindOfKey = sticky(
  String.raw`(?<=${wordStart}((?:api|access|auth|bot|licen[cs]e|secret|signing|encryption|master|recovery|admin|app) ))(?=(?:key|token)\b)`,
  'i',
);
const service = String.raw`(?:api|wi-?fi|wpa2?|vpn|stripe|openai|anthropic|aws|github|gitlab|slack|sendgrid|twilio|mailgun|maps|webhook|staging|prod|production|server|service|account)`;
/** A bare "key" is a credential in "the Stripe key" and "the key for the weather API". */
const keyOfService = sticky(
  String.raw`(?<=${wordStart}${service} )key\b|(?<!\w)key (?:\w{1,40} )?(?:for|to) (?:[\w-]{1,20} ){0,3}${service}\b`,
  'i',
);
const nameBefore = /(?<=([\w.-]{0,80}))/y;

const nameCloser = String.raw`(?:${quote})?(?:\]|\[\d{0,4}\]|\*\*)?`;
const typeAnnotation = String.raw`(?:(?:\??: ?| )[&\w[\]|' ]{0,20}?[Ss]tr(?:ing)?[\]?]?(?= ?=))?`;
const operator = sticky(
  String.raw`${nameCloser}(?: \d(?=:))?${typeAnnotation}${blank}{0,40}(?::=|=>|<-|:-(?! )|[:：](?![:/])(?:\*\*(?= ))?|\??=(?![=~]))${blank}{0,40}`,
);
const blockScalar = sticky(String.raw`[|>][+-]?${nextLine}`);
/** A comparison, a default, an argument or a bare space. After these, only a quoted value counts. */
const beforeLiteral = sticky(
  String.raw`(?:${nameCloser}\)? ?(?:[!=]==?|\|\||\?\?|\?:| or ) ?|(?:(?:${quote})?\]?${quote}\))?(?:\.(?:fill|type|send_?[Kk]eys|equals))?\(|${blank}{1,20})(?=[NE]?${quote})`,
);
const secondArgument = sticky(String.raw`${quote}, ?(?:default ?= ?)?(?=${quote})`);
const opensCall = sticky(String.raw`(?<=\w\(${quote}[#\w.-]{0,20})`);
const space = sticky(String.raw`${blank}{1,40}(?:\\{1,2}${nextLine})?(?!-)`);
const declaration = /(?<=\b(?:const|let|var|val|final|String) )/y;
const setting = /(?<=(?:^|\W|\\n)(?:login \S{1,60}|ENV|ARG|setx?|setenv|config|SET|--global) )/y;
const inCondition = sticky(String.raw`(?<= \? ${quote})`);
const connectionString = /(?<=[;?&])/y;
const moreWords = /(?: [a-z]{2,20}){1,23}/y;
const uuid = /[\da-f]{8}(?:-[\da-f]{4}){3}-/;
const getter = /(?:^|\.)(?:get|read|fetch|load|ask|prompt|find|has|delete|require|use)[^.]*$/i;

function isPassphrase(phrase: string): boolean {
  const words = phrase.split(' ');
  return /^[a-z]/.test(phrase) && words.filter(isEverydayWord).length <= words.length / 4;
}

/** Decides whether an unquoted value is a password. A passphrase is extended to its last word. */
function readUnquotedPassword(text: string, name: SecretName, gap: string, value: TextValue) {
  if (/^[A-Z0-9_]+$/.test(name.text) && /^(?:=|:-)$/.test(gap))
    return /^[\w.]+[([]/.test(value.text) ? undefined : value;
  if (isExpression(value.text)) return undefined;
  if (/\d/.test(value.text)) return value;
  const words = gap.includes(':') ? (matchAt(moreWords, text, value.end)?.[0] ?? '') : '';
  if (words && isLineEnd(text, value.end + words.length) && isPassphrase(value.text + words))
    return { ...value, text: value.text + words };
  if (isEverydayWord(value.text) || /^(?:self|this)\./.test(name.text)) return undefined;
  if (matchAt(declaration, text, name.start) || name.text === 'pass') return undefined;
  if (isLineEnd(text, value.end)) return value;
  const next = text.charAt(value.end);
  if (gap === '=') {
    const isArgument = /[,;)]/.test(next) && !matchAt(connectionString, text, name.start);
    return isArgument && !/^,\w/.test(text.slice(value.end, value.end + 2)) ? undefined : value;
  }
  if (/["'`\\<]/.test(next)) return value;
  if (!words || !/^[a-z]+$/.test(value.text)) return undefined;
  // A line that starts with the name and continues in words is documentation of a parameter.
  return isLineStart(text, name.start) ? undefined : value;
}

/** Reads the value in `NAME=value`, `name: value` and the assignments of other languages. */
function readAssignedValue(text: string, name: SecretName): TextValue | undefined {
  const gap = matchAt(operator, text, name.end)?.[0];
  // `PASS: name` is the result of a test.
  if (!gap || (name.text === 'PASS' && gap !== '=')) return undefined;
  if (matchAt(inCondition, text, name.start)) return undefined;
  const at = name.end + gap.length;
  const value = readValue(text, at + (matchAt(blockScalar, text, at)?.[0].length ?? 0));
  if (!value || value.isQuoted) return value;
  if (name.secretType === 'password') return readUnquotedPassword(text, name, gap, value);
  const isVariable = /^[A-Z0-9_]+$/.test(name.text) && gap === '=';
  const token = value.text.replace(/[&;,)].*/, '');
  const isCode = isExpression(token) && (!isVariable || /[([]/.test(token));
  return isCode ? undefined : { ...value, text: token };
}

/** Reads the value in `setPassword("value")`, `getenv("PASSWORD", "value")` or `PASSWORD 'value'`. */
function readLiteralValue(text: string, name: SecretName): TextValue | undefined {
  const gap =
    matchAt(beforeLiteral, text, name.end)?.[0] ??
    (matchAt(opensCall, text, name.start) && matchAt(secondArgument, text, name.end)?.[0]);
  if (!gap || (gap === '(' && getter.test(name.text))) return undefined;
  const value = readValue(text, name.end + gap.length);
  if (!value?.isQuoted || classifySecretName(value.text)) return undefined;
  // In a sentence, the word is usually followed by a secret's name: `secret "shop-tls" not found`.
  return /^secret$/i.test(name.text) && !looksGenerated(value.text) ? undefined : value;
}

/** Reads the value in `--password value`, and in the `name value` of netrc, redis.conf or a Dockerfile. */
function readSpacedValue(text: string, name: SecretName): TextValue | undefined {
  const value = readAfter(space, text, name.end);
  if (!value || isExpression(value.text)) return undefined;
  if (name.secretType !== 'password' || looksGenerated(value.text)) return value;
  if (/^[A-Z_]+$|^\W|\.$/.test(value.text) || !canBePassword(value.text)) return undefined;
  const isFlag = /^--?\w/.test(name.text) && !isLineStart(text, name.start);
  if ((isFlag && !/-secret$/.test(name.text)) || matchAt(setting, text, name.start)) return value;
  const opensLine = isLineStart(text, name.start) && !/^-?[A-Z][a-z]/.test(name.text);
  return opensLine && isLineEnd(text, value.end) ? value : undefined;
}

const authorizationValue = sticky(
  String.raw`(?:${quote})?(?:(?:Bearer|Basic|Token|Bot|ApiKey|Api-Key|Key|SSWS|OAuth|Splunk|Negotiate|NTLM) )?([\w.~+/=:-]{4,4000})`,
  'i',
);
const cookieValue = /(?:\\{0,3}["'])?([\w.-]{1,80}=[^\n"'\\\0]{16,4000})/y;
const headerGap = sticky(`${operator.source}|${quote}, ?`);

function findHeaderCredential(text: string, at: number, header: string): Span | undefined {
  const match = matchAt(header === 'cookie' ? cookieValue : authorizationValue, text, at);
  if (!match || text[match.index + match[0].length] === '(') return undefined;
  const [whole, value = ''] = match;
  const isAlwaysSecret = header === 'cookie' || (/basic /i.test(whole) && value.length >= 8);
  const hasScheme =
    header === 'bearer'
      ? /["'`]/.test(text.charAt(at - 'bearer '.length - 1))
      : whole.includes(' ');
  const isMarked =
    hasScheme && /^\w+$/.test(value) && canBePassword(value) && !/^[A-Z_]+$/.test(value);
  if (isAlwaysSecret || isMarked ? isStandIn(value) : !isSecretValue(value, 'token'))
    return undefined;
  return toTrailingSecret(match, value);
}

const nextItem = sticky(
  String.raw`${quote},(?:${nextLine}| ?)(?=${quote})|(?:${quote})?${nextLine}- `,
);
const firstItem = sticky(String.raw`${nameCloser} ?[:=] ?\[(?=${quote})`);

/** Reads the item after a flag in a list of arguments, or the first item of `api_keys = ["value"]`. */
function readListedValue(text: string, name: SecretName): TextValue | undefined {
  const isFlag = /^--\w/.test(name.text) && !isLineStart(text, name.start);
  const value = readAfter(isFlag ? nextItem : firstItem, text, name.end);
  return value && looksGenerated(value.text) ? value : undefined;
}

const afterFirstName = sticky(String.raw`(?<=(?:^|\n|\\n)${linePrefix}\w{1,40}, )`);
const firstValue = sticky(String.raw` = \(?${quote}[\w.@-]{1,80}${quote}, (?=${quote})`);

/** Reads the second value of `user, password = "app", "value"`. */
function readUnpackedValue(text: string, name: SecretName): TextValue | undefined {
  const value = readAfter(firstValue, text, name.end);
  return value && matchAt(afterFirstName, text, name.start) ? value : undefined;
}

/** `pass` alone is nearly always about tests, except where it is assigned or is a flag. */
const isBarePass = ({ text }: SecretName): boolean => /^pass$/i.test(text);

/** The ways to read the value that belongs to a name, in the order in which they are tried. */
const valueReaders = [
  readUnpackedValue,
  readAssignedValue,
  readLiteralValue,
  readPairedValue,
  readSpacedValue,
  readListedValue,
  readPrintedValue,
  readValueInSentence,
];
const barePassReaders = [readUnpackedValue, readAssignedValue, readValueInSentence];

function findValueForName(text: string, name: SecretName): Span | undefined {
  for (const read of isBarePass(name) ? barePassReaders : valueReaders) {
    const value = read(text, name);
    if (!value || !isSecretValue(value.text, name.secretType)) continue;
    // Agents identify their own sessions by UUIDs, which give access to nothing.
    const isSessionKey = /session/i.test(name.text) && name.secretType === 'key';
    return isSessionKey && uuid.test(value.text) ? undefined : toSecretSpan(value);
  }
  return findMarkedWord(text, name);
}

/** Only an environment variable or a quoted value counts after `=`, because code assigns variables. */
function readAssignedWord(text: string, name: SecretName): TextValue | undefined {
  const value = readAssignedValue(text, name);
  if (!value || value.isQuoted || name.isCredential) return value;
  const gap = text.slice(name.end, value.start);
  const isCode = /^[,;)]/.test(text.charAt(value.end)) || (gap.includes('=') && gap !== '=');
  return isCode ? undefined : value;
}

/** `--token word` is a flag, and `apikey word` is a line of a settings file. */
const readSpacedWord = (text: string, name: SecretName) =>
  name.isCredential || name.text.startsWith('-') ? readSpacedValue(text, name) : undefined;

/** `getenv("API_KEY", "word")` gives a default, whereas `token("word")` is usually a parser's call. */
const readLiteralWord = (text: string, name: SecretName) =>
  name.isCredential || /^ [\\"'`]/.test(text.slice(name.end, name.end + 2))
    ? readLiteralValue(text, name)
    : undefined;

const wordReaders = [
  readAssignedWord,
  readLiteralWord,
  readPairedValue,
  readSpacedWord,
  readPrintedValue,
  readValueInSentence,
];

/** Finds a plain word that is given as a token or a key. The word is read as a password would be. */
function findMarkedWord(text: string, name: SecretName): Span | undefined {
  if (name.secretType !== 'token' && !name.isCredential) return undefined;
  for (const read of wordReaders) {
    const value = read(text, { ...name, secretType: 'password' });
    if (value && isMarkedWord(text, name, value.text)) return toSecretSpan(value);
  }
  return undefined;
}

/** A plan or a summary of changes shows `password = "old" -> "new"`. */
const changesTo = sticky(`${quote} (?:->|=>|→) (?=${quote})`);

/** Finds the secrets in assignments, fields, flags, HTTP headers, table columns and sentences. */
export function* findNamedSecrets(text: string): Generator<Span> {
  // A name in a table's body is not a heading. Remembering the body avoids reading the table again.
  let table = { body: 0, end: 0 };
  for (const match of findMatches(anySecretName, text)) {
    const end = match.index + match[0].length;
    const word = (matchAt(nameBefore, text, match.index)?.[1] ?? '') + match[0];
    const written = trimEscapeTail(text, word, end);
    const start = end - written.length;
    const header = /(?:authorization|cookie|bearer)$/i.exec(written)?.[0].toLowerCase();
    let span: Span | undefined;
    if (header) {
      const gap = matchAt(header === 'bearer' ? space : headerGap, text, end)?.[0];
      if (gap) span = findHeaderCredential(text, end + gap.length, header);
    } else {
      const fullName = (matchAt(kindOfKey, text, start)?.[1] ?? '') + written;
      const secretType = classifySecretName(fullName);
      if (!secretType) continue;
      const isCredential =
        (secretType === 'token' && isCredentialName(fullName)) ||
        !!matchAt(keyOfService, text, start);
      const name = { text: written, start, end, secretType, isCredential };
      const canBeHeading = !isBarePass(name) && (end > table.end || end < table.body);
      const column = canBeHeading ? readTableColumn(text, name) : undefined;
      if (column?.end) table = column;
      if (column?.spans.length) yield* column.spans;
      else span = findValueForName(text, name);
    }
    if (!span) continue;
    yield span;
    const newValue = readAfter(changesTo, text, span.end);
    if (newValue && !isStandIn(newValue.text)) yield toSecretSpan(newValue);
    anySecretName.lastIndex = Math.max(end, span.end);
  }
}

const foreignName =
  /(?:密码|密碼|口令|パスワード|비밀번호|[Пп]ароль|[Mm]ot de passe(?= ?:| est )(?: est)?) ?(?:[:：=是为為は는]|—)? ?/g;

/** Finds the value after the word for "password" in other languages. */
export function* findForeignPasswords(text: string): Generator<Span> {
  for (const { index, 0: found } of findMatches(foreignName, text)) {
    if (!/[!-~]/.test(text.charAt(index + found.length))) continue;
    const value = readValue(text, index + found.length);
    const password = /^[!-~]+/.exec(value?.text ?? '')?.[0] ?? '';
    foreignName.lastIndex = Math.max(foreignName.lastIndex, (value?.start ?? 0) + password.length);
    if (value && isSecretValue(password, 'password') && canBePassword(password))
      yield createSpan(value.start, password, 'secret');
  }
}

/** Finds the secret in a field of an object, such as an argument of a tool call. */
export function findSecretInField(name: string, value: string): Span | undefined {
  if (/^(?:proxy-)?authorization$/i.test(name))
    return findHeaderCredential(value, 0, 'authorization');
  if (/^(?:set-)?cookie$/i.test(name)) return findHeaderCredential(value, 0, 'cookie');
  const secretType = classifySecretName(name);
  if (!secretType) return undefined;
  const isCredential = isCredentialName(name);
  const asName = { text: name, start: 0, end: name.length, secretType, isCredential };
  const isSecret =
    isSecretValue(value, secretType) ||
    (secretType === 'token' && isMarkedWord(name, asName, value));
  return isSecret ? createSpan(0, value, 'secret') : undefined;
}
